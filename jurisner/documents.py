"""The two records that every part shares."""

import datetime
import hashlib
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

BY_MODEL, BY_GRAMMAR = "model", "grammar"


@dataclass(frozen=True, slots=True)
class Mention:
    """An entity in a text. Offsets count code points, so `text == document.text[start:end]`."""

    start: int
    end: int
    label: str
    text: str
    score: float = 1.0
    keys: tuple[str, ...] = ()
    origin: str = BY_MODEL
    """`grammar` for a citation that the model missed."""
    edition: str | None = None
    """What chose the edition of a code: the `text`, the `document` or its `date`."""
    own: bool = False
    """It is the ruling's own number, and no citation."""
    page: int | None = None

    def with_keys(
        self, keys: tuple[str, ...], *, edition: str | None = None, own: bool = False
    ) -> "Mention":
        found = (self.start, self.end, self.label, self.text, self.score)
        return Mention(*found, keys, self.origin, edition, own, self.page)

    def to_dict(self) -> dict[str, Any]:
        return {
            "start": self.start,
            "end": self.end,
            "label": self.label,
            "text": self.text,
            "score": self.score,
            "keys": list(self.keys),
            "origin": self.origin,
            "edition": self.edition,
            "own": self.own,
            "page": self.page,
        }


@dataclass(frozen=True, slots=True)
class Document:
    """A ruling, with its text exactly as given."""

    id: str
    text: str
    court: str | None = None
    date: datetime.date | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)
    mentions: tuple[Mention, ...] = ()
    source: str | None = None
    """The file, and the line or row, that it was read from."""
    pages: tuple[int, ...] = ()
    """Where each page starts in `text`, if the file had pages."""

    def with_mentions(self, mentions: Iterable[Mention]) -> "Document":
        if self.pages:
            mentions = (replace(m, page=bisect_right(self.pages, m.start)) for m in mentions)
        return replace(self, mentions=tuple(mentions))

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "court": self.court,
            "date": self.date.isoformat() if self.date else None,
            "text": self.text,
            "mentions": [mention.to_dict() for mention in self.mentions],
            "metadata": dict(self.metadata),
            "source": self.source,
        }


def text_hash(text: str) -> str:
    """Names a text; also the id of a document that brings none."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]
