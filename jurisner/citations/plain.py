"""Text in the one spelling that the grammar reads, with the way back to the original."""

import unicodedata
from functools import cache

import numpy as np
from numpy.typing import NDArray

_TABLE_SIZE = 0x2300
_SPACE = ord(" ")
_UNKNOWN = "?"
_LOOKALIKES = {
    "º°˚ª": "º",
    "‐‑‒–—―−": "-",
    "⁄∕": "/",
    "“”„«»‘’‚`´'": '"',
    "§": "§",
}


@cache
def _table() -> NDArray[np.uint8]:
    """Latin-1 for each code point; zero for those that are dropped."""
    alike = {character: plain for group, plain in _LOOKALIKES.items() for character in group}

    def plain(character: str) -> str:
        if character.isspace():
            return " "
        if unicodedata.category(character) in ("Mn", "Cf", "Cc"):
            return "\0"
        base = unicodedata.normalize("NFD", character)[0]
        return alike.get(character) or (base if base.isascii() else _UNKNOWN)

    characters = "".join(plain(chr(point)) for point in range(_TABLE_SIZE)) + _UNKNOWN
    return np.frombuffer(characters.encode("latin-1"), np.uint8)


class Plain:
    """No accents or invisible characters, and one space for any run of white space.

    `cased` and its lower-case twin `text` start and end with a space, so every word has two.
    """

    def __init__(self, original: str) -> None:
        self.original = original
        points = np.frombuffer(f" {original} ".encode("utf-32-le", "surrogatepass"), np.uint32)
        plain = _table().take(points, mode="clip")
        places = np.flatnonzero(plain)
        spaces = plain[places] == _SPACE
        self._places = places[np.append(True, ~(spaces[1:] & spaces[:-1]))]
        encoded = plain[self._places].tobytes()
        self.cased = encoded.decode("latin-1")
        self.text = encoded.lower().decode("latin-1")

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        return int(self._places[start]) - 1, int(self._places[end - 1])

    def positions(self, offsets: list[int]) -> list[int]:
        """Where each offset of the original falls here."""
        found: list[int] = np.searchsorted(self._places, np.add(offsets, 1)).tolist()
        return found
