"""Labelled texts as the model studies them: windows of pieces, with targets at first pieces."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from jurisner.recognition.pieces import Batch, PieceEncoder, Pieces
from jurisner.recognition.words import split_words
from jurisner.training.corpora import Example

_STRETCH_WORDS = 400


@dataclass(frozen=True, slots=True)
class Labelled:
    """A text and, for each word, a probability for every BIO tag."""

    text: str
    targets: NDArray[np.float16]


@dataclass(frozen=True, slots=True)
class Lesson:
    pieces: Pieces
    targets: NDArray[np.float16]


@dataclass(frozen=True, slots=True)
class Excerpt:
    lesson: Lesson
    start: int
    end: int


def gold_labels(example: Example, labels: Sequence[str]) -> Labelled:
    words = split_words(example.text)
    tags = np.zeros(len(words), np.int64)
    for span in example.spans:
        first = np.searchsorted(words.ends, span.start, side="right")
        after = np.searchsorted(words.starts, span.end)
        if first < after:
            tags[first] = 2 * labels.index(span.label) + 1
            tags[first + 1 : after] = tags[first] + 1
    return Labelled(example.text, np.eye(2 * len(labels) + 1, dtype=np.float16)[tags])


def lesson_of(
    labelled: Labelled, encoder: PieceEncoder, *, capitals: float, random: np.random.Generator
) -> Lesson:
    """`capitals` is the share of the text, in long stretches, that is put in capitals."""
    words = split_words(labelled.text)
    if capitals:
        for start in range(-int(random.integers(_STRETCH_WORDS)), len(words), _STRETCH_WORDS):
            if random.random() < capitals:
                stretch = slice(max(start, 0), start + _STRETCH_WORDS)
                words.texts[stretch] = map(str.upper, words.texts[stretch])
    return Lesson(encoder.encode(words), labelled.targets)


def cut_excerpts(
    lessons: Sequence[Lesson], *, size: int, overlap: int, random: np.random.Generator
) -> list[Excerpt]:
    """Overlapping windows over every piece, shifted anew each time so that edges fall elsewhere."""
    excerpts = []
    for lesson in lessons:
        count = len(lesson.pieces)
        shift = int(random.integers(size - overlap)) if count > size else 0
        for start in range(-shift, count, size - overlap):
            excerpts.append(Excerpt(lesson, max(start, 0), min(start + size, count)))
            if start + size >= count:
                break
    return [excerpts[at] for at in random.permutation(len(excerpts))]


def stack(excerpts: Sequence[Excerpt], encoder: PieceEncoder) -> tuple[Batch, NDArray[np.float32]]:
    """A batch and its targets, which are all zero except at each word's first piece."""
    batch = encoder.pad([e.lesson.pieces.rows[e.start : e.end] for e in excerpts])
    tag_count = excerpts[0].lesson.targets.shape[1]
    targets = np.zeros((*batch.input_ids.shape, tag_count), np.float32)
    for row, excerpt in enumerate(excerpts):
        firsts = excerpt.lesson.pieces.firsts
        words = slice(*np.searchsorted(firsts, [excerpt.start, excerpt.end]))
        columns = firsts[words] - excerpt.start + len(encoder.opening)
        targets[row, columns] = excerpt.lesson.targets[words]
    return batch, targets
