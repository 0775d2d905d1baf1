"""Let the occurrences of one name in a document sway each other."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from jurisner.recognition.decoding import Scores, WordSpan
from jurisner.recognition.words import clean_word


def pooled(
    probabilities: Scores, words: Sequence[str], spans: Sequence[WordSpan], *, weight: float
) -> Scores:
    """Each occurrence of a found entity's words moves by `weight` towards their mean."""
    lowered = {word: clean_word(word).lower() for word in set(words)}
    words = list(map(lowered.__getitem__, words))
    entities = {tuple(words[span.first : span.last + 1]) for span in spans}
    lengths: defaultdict[str, set[int]] = defaultdict(set)
    for entity in entities:
        lengths[entity[0]].add(len(entity))
    longest_first = {word: sorted(found, reverse=True) for word, found in lengths.items()}

    places: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
    free = 0
    for at in [at for at, word in enumerate(words) if word in longest_first]:
        for length in longest_first[words[at]] if at >= free else ():
            if (candidate := tuple(words[at : at + length])) in entities:
                places[candidate].append(at)
                free = at + length
                break

    result = probabilities.copy()
    for entity, starts in places.items():
        if len(starts) > 1:
            rows = np.add.outer(starts, np.arange(len(entity)))
            own = probabilities[rows]
            result[rows] = own + weight * (own.mean(axis=0) - own)
    return result
