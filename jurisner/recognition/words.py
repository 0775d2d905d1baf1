"""Cut text into the words that get one label each."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from jurisner.spelling import COMBINING_MARKS, INVISIBLE, LETTER_RUN

_WORD = re.compile(
    f"({LETTER_RUN}"
    r"|\.{4,}|-{4,}|_{4,}|\*{4,}|={4,}"  # a ruled line is one word, not hundreds
    rf"|[^\s\x00-\x1f\x7f{INVISIBLE}][{COMBINING_MARKS}]*+)"
)
_HIDDEN_RUN = re.compile(f"[{INVISIBLE}]+")


@dataclass(frozen=True, slots=True)
class Words:
    """Runs of letters and digits, and single symbols, with their offsets in the text."""

    texts: list[str]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.texts)


def split_words(text: str) -> Words:
    gaps_and_words = _WORD.split(text)
    edges = np.fromiter(map(len, gaps_and_words), np.int64, len(gaps_and_words)).cumsum()
    return Words(gaps_and_words[1::2], starts=edges[:-1:2], ends=edges[1::2])


def clean_word(word: str) -> str:
    """The word as the model sees it: accents composed, invisible characters gone."""
    return word if word.isascii() else unicodedata.normalize("NFC", _HIDDEN_RUN.sub("", word))
