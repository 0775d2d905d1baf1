"""Unlabelled text as one long run of pieces on disk, so that its size costs no memory."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
from numpy.typing import NDArray

from jurisner.errors import InputError
from jurisner.progress import log
from jurisner.recognition.pieces import PieceEncoder
from jurisner.recognition.words import split_words
from jurisner.spelling import squeeze
from jurisner.training.passages import cut_passages

_HELD_OUT_EVERY = 50
_MOST_HELD_OUT = 100
_DIGITS = re.compile(r"\d+")

Rows = NDArray[np.int32]
"""For each piece: its id, its token type, and 1 if it opens a word."""


@dataclass(frozen=True)
class PieceStream:
    studied: Rows
    held_out: Rows
    words: int
    digest: str


def distinct_passages(texts: Iterable[str]) -> Iterator[str]:
    """Passages that differ only in numbers, case or punctuation count as one."""
    seen: set[int] = set()
    repeats = 0
    for passage in cut_passages(texts):
        key = hash(_DIGITS.sub("", squeeze(passage)))
        repeats += key in seen
        if key not in seen:
            seen.add(key)
            yield passage
    log.info("Passages: %d distinct, %d repeats left out.", len(seen), repeats)


def encode_stream(passages: Iterable[str], encoder: PieceEncoder, *, folder: Path) -> PieceStream:
    held_out: list[Rows] = []
    digest = hashlib.sha256()
    word_count = 0
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryFile(dir=folder) as file:
        for number, passage in enumerate(passages):
            pieces = encoder.encode(split_words(passage))
            rows = np.pad(pieces.rows, ((0, 0), (0, 1)))
            rows[pieces.firsts, 2] = 1
            digest.update(rows.data)
            if number % _HELD_OUT_EVERY == 1 and len(held_out) < _MOST_HELD_OUT:
                held_out.append(rows)
            else:
                file.write(rows.data)
                word_count += len(passage.split())
        if not file.tell() or not sum(map(len, held_out)):
            raise InputError(
                "The unlabelled input holds too little text to learn from and to hold some out. "
                "Give at least two different rulings, in a form that `run` reads."
            )
        file.flush()
        studied = np.memmap(file, np.int32, "r").reshape(-1, 3)
    return PieceStream(studied, np.concatenate(held_out), word_count, digest.hexdigest())
