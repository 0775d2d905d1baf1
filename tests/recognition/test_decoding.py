from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jurisner.errors import ModelError
from jurisner.recognition.decoding import Decoder, bio_tags

TAGS = bio_tags("XY")


def decode(tags, logits, open_cost=0.0):
    decoder = Decoder(tags, open_cost=open_cost)
    spans = decoder.spans(decoder.probabilities(np.array(logits, np.float32)))
    return [span[:3] for span in spans]


def sure_of(tags, sequence):
    return [[10.0 * (tag == wanted) for tag in tags] for wanted in sequence.split()]


@given(st.integers(0, 10**6), st.integers(1, 5), st.sampled_from([0.5, 2.0]))
def test_finds_the_best_valid_sequence(seed, length, open_cost):
    logits = np.random.default_rng(seed).uniform(0, 5, (length, len(TAGS)))

    def value(path):
        for before, tag in zip((0, *path), path, strict=False):
            if TAGS[tag][0] == "I" and TAGS[before][1:] != TAGS[tag][1:]:
                return -np.inf
        return sum(logits[at, tag] - open_cost * (tag % 2) for at, tag in enumerate(path))

    path = [0] * length
    for first, last, label in decode(TAGS, logits, open_cost):
        path[first : last + 1] = [TAGS.index(f"I-{label}")] * (last + 1 - first)
        path[first] = TAGS.index(f"B-{label}")
    assert tuple(path) == max(product(range(len(TAGS)), repeat=length), key=value)


@pytest.mark.parametrize(
    ("tags", "sequence", "spans"),
    [
        (TAGS, "B-X I-X O B-Y B-Y I-Y I-Y", [(0, 1, "X"), (3, 3, "Y"), (4, 6, "Y")]),
        (TAGS, "O O", []),
        (["X", "O"], "X X O X", [(0, 1, "X"), (3, 3, "X")]),
        (["O", "I-X"], "I-X I-X", [(0, 1, "X")]),
        (["O", "B-X", "I-X", "E-X", "S-X"], "S-X B-X I-X E-X", [(0, 0, "X"), (1, 3, "X")]),
    ],
)
def test_tag_schemes(tags, sequence, spans):
    assert decode(tags, sure_of(tags, sequence)) == spans


def test_a_model_without_an_outside_tag_is_refused():
    with pytest.raises(ModelError, match="LABEL_0, LABEL_1"):
        Decoder(["LABEL_0", "LABEL_1"], open_cost=1)
