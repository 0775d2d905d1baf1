"""Unlabelled rulings as training reads them: once through, without what overlaps a test set."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from jurisner.progress import log
from jurisner.sources.field_names import FieldChoices
from jurisner.sources.outcomes import Failed, Read
from jurisner.sources.reader import Reader
from jurisner.spelling import fold
from jurisner.training.corpora import read_corpus
from jurisner.training.passages import cut_passages

_SHINGLE_WORDS = 8
_OVERLAPPING_SHARE = 0.5
_PLAIN_WORD = re.compile(r"[^\W_]+")


def unlabelled_texts(
    inputs: Sequence[str | Path], fields: FieldChoices | None = None, *, exclude: Sequence[Path]
) -> Iterator[str]:
    """Leaves out a document if half of any one passage of it is also in an `exclude` corpus."""
    barred: set[int] = set()
    for path in exclude:
        # Joined, since CoNLL cuts a ruling into sentences.
        barred.update(_shingles(" ".join(example.text for example in read_corpus(path))))
    overlapping = 0
    for outcome in Reader(inputs, fields):
        if isinstance(outcome, Failed):
            log.warning("Left out %s: %s", outcome.source, outcome.reason)
        elif isinstance(outcome, Read):
            if barred and _overlaps(cut_passages([outcome.document.text]), barred):
                overlapping += 1
            else:
                yield outcome.document.text
    if exclude:
        names = ", ".join(path.name for path in exclude)
        log.info("Documents left out for overlapping %s: %d.", names, overlapping)


def _overlaps(passages: Iterable[str], barred: set[int]) -> bool:
    return any(
        len(shingles & barred) > _OVERLAPPING_SHARE * len(shingles)
        for shingles in map(_shingles, passages)
    )


def _shingles(text: str) -> set[int]:
    """Runs of words, whatever their case, accents, punctuation and line breaks."""
    words = _PLAIN_WORD.findall(fold(text))
    return set(map(hash, zip(*(words[at:] for at in range(_SHINGLE_WORDS)), strict=False)))
