from itertools import product

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from jurisner.errors import UsageError
from jurisner.export.exporter import export
from jurisner.training.adaptation import adapt
from jurisner.training.baselines import crf
from jurisner.training.baselines.characters import gather_words
from jurisner.training.baselines.starting import new_baseline
from jurisner.training.checkpoints import load_checkpoint
from jurisner.training.evaluation import evaluate
from jurisner.training.finetune import train
from jurisner.training.options import TrainingOptions

OPTIONS = TrainingOptions(epochs=2, batch_size=2, device="cpu")


@given(st.integers(0, 99), st.integers(1, 4))
def test_the_crf_agrees_with_trying_every_path(seed, length):
    torch.manual_seed(seed)
    scores, transitions, tags = torch.randn(1, 4, 3), torch.randn(3, 3), torch.randint(3, (1, 4))
    present = torch.arange(4)[None] < length
    paths = {
        path: scores[0, range(length), path].sum() + transitions[path[:-1], path[1:]].sum()
        for path in product(range(3), repeat=length)
    }
    expected = (
        torch.stack(list(paths.values())).logsumexp(0) - paths[tuple(tags[0, :length].tolist())]
    )
    assert float(crf.negative_log_likelihood(scores, transitions, tags, present)) == pytest.approx(
        float(expected), abs=1e-4
    )
    assert tuple(crf.best_tags(scores, transitions, present)[0, :length].tolist()) == max(
        paths, key=paths.get
    )


def test_the_lstm_crf_learns_and_loads(toy, tmp_path):
    train(base="lstm-crf", train=toy.train, dev=toy.dev, out=tmp_path / "out", options=OPTIONS)
    assert evaluate(tmp_path / "out", toy.dev, device="cpu").micro.f1 > 0.9
    with pytest.raises(UsageError, match="cannot be exported"):
        export(tmp_path / "out", out=tmp_path / "model")


def test_word_vectors_reach_their_words_whatever_the_case(tmp_path):
    (tmp_path / "vectors.txt").write_text("2 3\nréu 1 2 3\n1990 4 5 6\n", encoding="utf-8")
    start = new_baseline(
        ["o caso"], elmo=False, device="cpu", word_vectors=tmp_path / "vectors.txt"
    )
    ids = [piece for word in ("RÉU", "2024") for piece in start.encoder().piece_ids(word)]
    numbers = start.model.word_numbers(gather_words(torch.tensor([ids])))
    assert start.model.words(numbers).tolist() == [[[1, 2, 3], [4, 5, 6]]]


def test_an_elmo_is_pretrained_adapted_and_then_kept_fixed_under_the_tagger(toy, tmp_path):
    first, second, tagger = (str(tmp_path / name) for name in "abc")
    before, *_, after = adapt(
        base="elmo", unlabelled=[toy.train], out=tmp_path / "a", options=OPTIONS
    ).perplexity
    assert after < 0.8 * before
    again = adapt(base=first, unlabelled=[toy.train], out=tmp_path / "b", options=OPTIONS)
    assert again.perplexity[0] == pytest.approx(after)
    assert (
        train(
            base=second, train=toy.train, dev=toy.dev, out=tmp_path / "c", options=OPTIONS
        ).best_f1
        > 0.9
    )
    kept = [load_checkpoint(name).model.elmo.projection.weight for name in (second, tagger)]
    assert torch.equal(*kept)
