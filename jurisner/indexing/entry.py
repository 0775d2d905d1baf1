"""The one form in which every back end indexes a document."""

import datetime
import re
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import starmap
from typing import Any

from jurisner.citations.keys import article_of, norm_of, with_ancestors
from jurisner.citations.names import slug
from jurisner.documents import Document, text_hash
from jurisner.indexing.cpf import masked
from jurisner.indexing.terms import entity_terms, joined_terms, label_term
from jurisner.spelling import squeeze

LAYOUT = 2
"""Raised when entries or terms change, so that the next run builds the index again."""

TERM_FIELDS = (
    "text_terms",
    "entity_terms",
    "label_terms",
    "court_terms",
    "key_terms",
    "own_terms",
    "field_terms",
)
KEYED_LABELS = ("legislacao", "jurisprudencia", "pessoa", "organizacao", "tempo")
FACET_FIELDS = (*KEYED_LABELS, "laws", "articles", "other_labels", "year", "month", "court_facet")
NOT_GIVEN = "-"
_BETWEEN_MENTIONS = " | "
_MAX_COURT = 200
_LONGEST_FIELD_TERM = 100
_IS_HASH = re.compile("[0-9a-f]{32}")
_TIE_BITS = 32
_CACHED = 20_000
_ancestors = lru_cache(_CACHED)(with_ancestors)


@dataclass(frozen=True, slots=True)
class Entry:
    id: str
    shown: dict[str, Any]
    """The document as a search returns it."""
    terms: dict[str, str]
    """For each of `TERM_FIELDS`, its terms with spaces between."""
    facets: dict[str, list[str]]
    """For each of `FACET_FIELDS`, the values by which documents are counted."""
    rank: int
    """Orders by date; a hash of the id breaks ties alike on every back end."""


def index_entry(document: Document, *, show_cpf: bool) -> Entry:
    # A search has no need of the grammar.
    from jurisner.citations.own_number import recorded_keys
    from jurisner.citations.wording import name_of

    document = document if show_cpf else masked(document)
    entities = dict.fromkeys((m.label, m.text) for m in document.mentions)
    cited = {(m.label, key) for m in document.mentions if not m.own for key in m.keys}
    own = {key for m in document.mentions if m.own for key in m.keys} | recorded_keys(document)
    terms = {
        "text_terms": joined_terms(document.text),
        "entity_terms": _BETWEEN_MENTIONS.join(starmap(_mention_terms, entities)),
        "label_terms": " ".join({label_term(label): None for label, _ in entities}),
        "court_terms": court_term(document.court or ""),
        "key_terms": " ".join({above for _, key in cited for above in _ancestors(key)}),
        "own_terms": " ".join(own),
        "field_terms": " ".join(dict.fromkeys(_field_terms(document.metadata, ""))),
    }
    facets: dict[str, set[str]] = {name: set() for name in FACET_FIELDS}
    for _, key in cited:
        facets[facet_of(key)].add(key)
    facets["laws"] = set(map(norm_of, facets["legislacao"]))
    facets["articles"] = set(filter(None, map(article_of, facets["legislacao"])))
    facets["other_labels"] = {
        unkeyed_value(label, text)
        for label, text in entities
        if label_term(label) not in KEYED_LABELS
    }
    day = document.date.isoformat() if document.date else NOT_GIVEN
    facets |= {
        "year": {day[:4]},
        "month": {day[:7]},
        "court_facet": {terms["court_terms"] or NOT_GIVEN},
    }
    rank = (first_rank(document.date) if document.date else 0) + zlib.crc32(document.id.encode())
    numbers = sorted(own, key=lambda key: (":registro:" in key, key))
    title = name_of(numbers[0]) if numbers else document.id
    if _IS_HASH.fullmatch(title):
        title = " ".join(document.text[:1000].split()[:12])[:120]
    shown = document.to_dict() | {
        "own_keys": sorted(own),
        "title": title,
    }
    return Entry(document.id, shown, terms, {n: sorted(v) for n, v in facets.items()}, rank)


@lru_cache(_CACHED)
def _mention_terms(label: str, text: str) -> str:
    return " ".join(entity_terms(label, text))


def field_term(name: str, value: object) -> str:
    """Whatever the case, accents and punctuation of either. A long one is matched by its hash."""
    term = f"{squeeze(name)}={squeeze(str(value))}"
    return term if len(term) <= _LONGEST_FIELD_TERM else text_hash(term)


def _field_terms(value: Any, name: str) -> Iterator[str]:
    if isinstance(value, Mapping):
        for inner, item in value.items():
            yield from _field_terms(item, f"{name}.{inner}")
    elif isinstance(value, list):
        for item in value:
            yield from _field_terms(item, name)
    elif value is not None:
        yield field_term(name, value)


def facet_of(key: str) -> str:
    kinds = {"urn": "legislacao", "pessoa": "pessoa", "org": "organizacao", "data": "tempo"}
    return kinds.get(key.partition(":")[0], "jurisprudencia")


def unkeyed_value(label: str, text: str) -> str:
    """What a mention of a label that has no keys is counted by."""
    return f"{squeeze(label)}:{slug(text)}"


def court_term(court: str) -> str:
    return squeeze(court)[:_MAX_COURT]


def first_rank(day: datetime.date) -> int:
    return day.toordinal() << _TIE_BITS


def last_rank(day: datetime.date) -> int:
    return first_rank(day) + (1 << _TIE_BITS) - 1
