"""Turn words into the model's pieces."""

from array import array
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from jurisner.recognition.words import Words, clean_word

# A word is labelled at its first piece, so the tail of a hash or an encoded image adds only cost.
MAX_WORD_CHARACTERS = 64
MAX_WORD_PIECES = 12
_CACHED_WORDS = 100_000
_SPACE_MARKERS = ("▁", "Ġ")
_BYTES_PER_PIECE = 8


class Case(IntEnum):
    """A word's case, which a model with an uncased vocabulary receives as its token type."""

    NONE = 0
    LOWER = 1
    TITLE = 2
    UPPER = 3
    MIXED = 4


def case_of(word: str) -> Case:
    if word.islower():
        return Case.LOWER
    if word.isupper():
        return Case.UPPER
    if word.istitle():
        return Case.TITLE
    return Case.NONE if word.lower() == word else Case.MIXED


@dataclass(frozen=True, slots=True)
class Pieces:
    """`rows` holds a piece id and a token type per piece; `firsts`, each word's first row."""

    rows: NDArray[np.int32]
    firsts: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.rows)


@dataclass(frozen=True, slots=True)
class Batch:
    """Windows with their special pieces, padded on the right as fused attention requires."""

    input_ids: NDArray[np.int64]
    token_type_ids: NDArray[np.int64]
    attention_mask: NDArray[np.int64]


class PieceEncoder:
    """Encodes word by word: no piece straddles two words, and a repeated word costs a look-up."""

    def __init__(self, tokenizer: Tokenizer, *, case_types: bool) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        self._tokenizer = tokenizer
        self._case_types = case_types
        probe = tokenizer.encode("a")
        content = [at for at, special in enumerate(probe.special_tokens_mask) if not special]
        self.opening: list[int] = probe.ids[: content[0]]
        self.closing: list[int] = probe.ids[content[-1] + 1 :]
        self._stand_in = self.piece_ids("?")
        self._packed = lru_cache(_CACHED_WORDS)(self._pack)

    @property
    def special_count(self) -> int:
        return len(self.opening) + len(self.closing)

    def piece_ids(self, word: str) -> list[int]:
        encoding = self._tokenizer.encode(" " + word, add_special_tokens=False)
        ids: list[int] = encoding.ids
        return ids[1:] if len(ids) > 1 and encoding.tokens[0] in _SPACE_MARKERS else ids

    def _pack(self, word: str) -> bytes:
        word = clean_word(word)[:MAX_WORD_CHARACTERS]
        token_type = case_of(word) if self._case_types else 0
        ids = self.piece_ids(word)[:MAX_WORD_PIECES] or self._stand_in
        return array("i", [value for piece in ids for value in (piece, token_type)]).tobytes()

    def encode(self, words: Words) -> Pieces:
        packed = list(map(self._packed, words.texts))
        counts = np.fromiter(map(len, packed), np.int64, len(packed)) // _BYTES_PER_PIECE
        rows = np.frombuffer(b"".join(packed), np.int32).reshape(-1, 2)
        return Pieces(rows, firsts=counts.cumsum() - counts)

    def pad(self, windows: list[NDArray[np.int32]]) -> Batch:
        width = max(map(len, windows)) + self.special_count
        ids, types, mask = np.zeros((3, len(windows), width), np.int64)
        start = len(self.opening)
        for row, window in enumerate(windows):
            end = start + len(window)
            ids[row, :start] = self.opening
            ids[row, start:end] = window[:, 0]
            ids[row, end : end + len(self.closing)] = self.closing
            types[row, start:end] = window[:, 1]
            mask[row, : end + len(self.closing)] = 1
        return Batch(ids, types, mask)
