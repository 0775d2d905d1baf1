"""The one form in which every back end indexes a document."""

import datetime
import zlib
from dataclasses import dataclass
from typing import Any

from jurisner.documents import Document
from jurisner.indexing.cpf import mask_cpf, mask_values
from jurisner.indexing.terms import entity_terms, label_term, text_terms
from jurisner.spelling import squeeze

LAYOUT = 1
"""Raised when entries or terms change, so that the next run writes every entry again."""

TERM_FIELDS = ("text_terms", "entity_terms", "label_terms", "court_terms")
_BETWEEN_MENTIONS = " | "
_MAX_COURT = 200
_TIE_BITS = 32


@dataclass(frozen=True, slots=True)
class Entry:
    id: str
    shown: dict[str, Any]
    """The document as a search returns it."""
    terms: dict[str, str]
    """For each of `TERM_FIELDS`, its terms with spaces between."""
    rank: int
    """Orders by date; a hash of the id breaks ties alike on every back end."""


def index_entry(document: Document, *, show_cpf: bool) -> Entry:
    shown = document.to_dict()
    if not show_cpf:
        shown["text"] = text = mask_cpf(document.text)
        for mention in shown["mentions"]:
            mention["text"] = text[mention["start"] : mention["end"]]
        shown |= mask_values({name: shown[name] for name in ("court", "metadata", "source")})
    entities = dict.fromkeys((m["label"], m["text"]) for m in shown["mentions"])
    terms = {
        "text_terms": " ".join(text_terms(shown["text"])),
        "entity_terms": _BETWEEN_MENTIONS.join(" ".join(entity_terms(*e)) for e in entities),
        "label_terms": " ".join({label_term(label): None for label, _ in entities}),
        "court_terms": court_term(shown["court"] or ""),
    }
    rank = first_rank(document.date) if document.date else 0
    return Entry(document.id, shown, terms, rank + zlib.crc32(document.id.encode()))


def court_term(court: str) -> str:
    return squeeze(court)[:_MAX_COURT]


def first_rank(day: datetime.date) -> int:
    return day.toordinal() << _TIE_BITS


def last_rank(day: datetime.date) -> int:
    return first_rank(day) + (1 << _TIE_BITS) - 1
