"""From a model's scores for each word to valid entity spans."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jurisner.errors import ModelError

Scores = NDArray[np.float32]

OUTSIDE = "O"
_OPENING_PREFIXES = ("B-", "S-", "U-")
_INSIDE_PREFIXES = ("I-", "E-", "L-")
# A word whose `O` leads by this much (log odds) is outside; only the rest is searched.
_SURELY_OUTSIDE = 6.0


class WordSpan(NamedTuple):
    first: int
    last: int
    label: str
    score: float


def bio_tags(labels: Iterable[str]) -> list[str]:
    """`O`, then `B-` and `I-` for each label: label `k` opens at `2k + 1`, goes on at `2k + 2`."""
    return [OUTSIDE, *(f"{prefix}-{label}" for label in labels for prefix in "BI")]


def label_of(tag: str) -> str:
    return tag[2:] if tag.startswith(_OPENING_PREFIXES + _INSIDE_PREFIXES) else tag


def labels_of(tags: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(label_of(tag) for tag in tags if tag != OUTSIDE))


class Decoder:
    """Finds the likeliest valid BIO sequence, for a model with BIO, BIOES or IO tags."""

    def __init__(self, tags: Sequence[str], *, open_cost: float) -> None:
        if OUTSIDE not in tags or len(tags) < 2:
            raise ModelError(
                f"The model's tags are {', '.join(tags)}. An entity model needs the tag O and "
                "tags such as B-PESSOA: fine-tune it with `jurisner train`."
            )
        self.labels = labels_of(tags)
        groups = [[tags.index(OUTSIDE)]]
        for label in self.labels:
            own = [at for at, tag in enumerate(tags) if tag != OUTSIDE and label_of(tag) == label]
            opening = [at for at in own if tags[at].startswith(_OPENING_PREFIXES)]
            inside = [at for at in own if at not in opening]
            groups += [opening or inside, inside or opening]
        self._merge = np.zeros((len(tags), len(groups)), np.float32)
        for column, group in enumerate(groups):
            self._merge[group, column] = 1
        # Never zero, so that an IO model's tie between opening and going on is settled.
        self._open_cost = max(open_cost, 1e-3)

    def probabilities(self, logits: Scores) -> Scores:
        """One column per tag of `bio_tags(self.labels)`."""
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        merged: Scores = np.einsum("wt,tc->wc", odds, self._merge)
        merged /= odds.sum(axis=1, keepdims=True)
        return merged

    def spans(self, probabilities: Scores) -> list[WordSpan]:
        path = self._best_path(np.log(probabilities + 1e-30))
        inside = (path > 0) & (path % 2 == 0)
        firsts = np.flatnonzero(path % 2 == 1)
        lasts = np.flatnonzero((path > 0) & ~np.append(inside[1:], False))
        totals = np.append(0.0, probabilities[np.arange(len(path)), path].cumsum(dtype=np.float64))
        scores = ((totals[lasts + 1] - totals[firsts]) / (lasts + 1 - firsts)).round(4)
        labels = [self.labels[tag // 2] for tag in path[firsts].tolist()]
        return list(map(WordSpan, firsts.tolist(), lasts.tolist(), labels, scores.tolist()))

    def _best_path(self, scores: Scores) -> NDArray[np.int64]:
        """Viterbi over all doubtful stretches at once, a step for each word of the longest."""
        path = np.zeros(len(scores), np.int64)
        doubtful = scores[:, 0] - scores[:, 1:].max(axis=1) < _SURELY_OUTSIDE
        edges = np.flatnonzero(np.diff(doubtful, prepend=False, append=False))
        if not len(edges):
            return path
        lengths = edges[1::2] - edges[::2]
        order = np.argsort(-lengths, kind="stable")
        starts, lengths = edges[::2][order], lengths[order]
        running = np.searchsorted(-lengths, -np.arange(lengths[0])).tolist()

        best = scores.astype(np.float64)
        best[:, 1::2] -= self._open_cost
        best[starts, 2::2] = -np.inf
        for step in range(1, len(running)):
            words = starts[: running[step]] + step
            before = best[words - 1]
            gain = np.repeat(before.max(axis=1, keepdims=True), before.shape[1], axis=1)
            gain[:, 2::2] = np.maximum(before[:, 1::2], before[:, 2::2])
            best[words] += gain

        # A word takes its best tag, unless the next word continues an entity and so binds it.
        path[doubtful] = best[doubtful].argmax(axis=1)
        for step in range(len(running) - 1, 0, -1):
            words = starts[: running[step]] + step
            tags = path[words]
            bound = (tags > 0) & (tags % 2 == 0)
            words, tags = words[bound] - 1, tags[bound]
            path[words] = tags - (best[words, tags - 1] > best[words, tags])
        return path
