"""The two records that every part shares."""

import datetime
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Mention:
    """An entity in a text. Offsets count code points, so `text == document.text[start:end]`."""

    start: int
    end: int
    label: str
    text: str
    score: float = 1.0
    keys: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {
            "start": self.start,
            "end": self.end,
            "label": self.label,
            "text": self.text,
            "score": self.score,
            "keys": list(self.keys),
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
