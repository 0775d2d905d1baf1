"""Look names up in running text, whatever their dots, hyphens and prepositions."""

import re
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

from jurisner.spelling import fold

Meaning = TypeVar("Meaning")

_WORD = re.compile(
    r"(?:\.? ?[-/] ?|\.? |\.)?((?:[a-z]\.){1,5}[a-z]\b|[a-z]+|\d+)(?:\.?º|(?<=\d)a\b)?"
)
_PREPOSITIONS = frozenset(("de", "do", "da", "dos", "das"))


def words_of(name: str) -> list[str]:
    found = (word.replace(".", "") for word in _WORD.findall(fold(name.replace("ª", ""))))
    return [word for word in found if word not in _PREPOSITIONS]


class Phrases(Generic[Meaning]):
    def __init__(self, entries: Iterable[tuple[str, Meaning]]) -> None:
        """Of two entries with one name, the first holds."""
        self._meanings: dict[str, Meaning] = {}
        self._beginnings: set[str] = set()
        for name, meaning in entries:
            phrase = ""
            for word in words_of(name):
                self._beginnings.add(phrase)
                phrase += f" {word}"
            self._meanings.setdefault(phrase, meaning)

    def first_words(self) -> Iterator[str]:
        return (phrase.split()[0] for phrase in self._meanings if phrase)

    def read(self, text: str, at: int) -> tuple[Meaning, int] | None:
        """The longest name that starts at `at` in plain text, and its end."""
        phrase, longest = "", None
        while phrase in self._beginnings and (word := _WORD.match(text, at)):
            if word[1] not in _PREPOSITIONS:
                phrase += " " + word[1].replace(".", "")
                if phrase in self._meanings:
                    longest = (self._meanings[phrase], word.end())
            elif not phrase or text.startswith(
                tuple(f"{p} " for p in _PREPOSITIONS), word.end() + 1
            ):
                break
            at = word.end()
        return longest

    def whole(self, name: str) -> Meaning | None:
        return self._meanings.get("".join(f" {word}" for word in words_of(name)))


def any_of(words: Iterable[str]) -> str:
    """A pattern for these words, nested by first letter so that a miss costs one step."""
    tails: dict[str, set[str]] = {}
    for word in words:
        tails.setdefault(word[:1], set()).add(word[1:])
    optional = tails.pop("", None) is not None
    choices = [re.escape(head) + any_of(rest) for head, rest in sorted(tails.items())]
    if len(choices) < 2 and not (optional and choices):
        return "".join(choices)
    return f"(?:{'|'.join(choices)}){'?' * optional}"
