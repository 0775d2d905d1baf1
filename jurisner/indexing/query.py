"""The one query type, and the clauses that it becomes on every back end."""

import datetime
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self, TypeVar

from jurisner.errors import UsageError
from jurisner.indexing.entry import court_term, field_term, first_rank, last_rank
from jurisner.indexing.terms import NUMBER_MARK, entity_terms, label_term, text_terms
from jurisner.sources.dates import parse_date

Terms = TypeVar("Terms")
Order = Literal["relevance", "newest", "oldest"]

MAX_QUERY_TERMS = 500
_PHRASE_OR_WORD = re.compile(r'["“”]([^"“”]*)["“”]|([^\s"“”]+)')


class Entity(NamedTuple):
    """A mention with this label and, if given, these words in a row somewhere in it."""

    label: str
    text: str | None = None

    @classmethod
    def parse(cls, written: str) -> Self:
        """From `LABEL` or `LABEL:TEXT`."""
        label, colon, text = written.partition(":")
        return cls(label, text if colon else None)


class Clause(NamedTuple):
    """These terms must stand in a row in this field; with `any_of`, one of them is enough."""

    field: str
    terms: tuple[str, ...]
    any_of: bool = False

    @property
    def scores(self) -> bool:
        return self.field == "text_terms"


@dataclass(frozen=True)
class Query:
    """Every part must hold. In `text`, all words are required, and quotes make a phrase."""

    text: str = ""
    entities: Sequence[Entity] = ()
    court: str | None = None
    date_from: datetime.date | None = None
    date_to: datetime.date | None = None
    cites: Sequence[str] = ()
    """Citations as people type them, or keys. Each also finds everything below it."""
    where: Mapping[str, object] = field(default_factory=dict, hash=False)
    """Values that fields of the metadata must have. A nested field is named as `a.b`."""
    narrowed: tuple[Clause, ...] = ()

    def __post_init__(self) -> None:
        if self.date_from and self.date_to and self.date_from > self.date_to:
            raise UsageError(f"--from {self.date_from} is after --to {self.date_to}. Swap them.")
        if (count := sum(len(clause.terms) for clause in self.clauses())) > MAX_QUERY_TERMS:
            raise UsageError(f"The query has {count} words. The limit is {MAX_QUERY_TERMS}.")

    @cached_property
    def keys(self) -> list[str]:
        if not self.cites:
            return []
        from jurisner.citations.typed import cite  # other searches need not load the grammar

        citations = [self.cites] if isinstance(self.cites, str) else self.cites
        return list(dict.fromkeys(key for citation in citations for key in cite(citation)))

    def within(self, clause: Clause) -> Self:
        return replace(self, cites=self.keys, narrowed=(*self.narrowed, clause))

    def phrases(self) -> list[tuple[str, ...]]:
        """Parts joined by punctuation, such as 8.666/93, are a phrase too."""
        found = _PHRASE_OR_WORD.findall(NUMBER_MARK.sub("", self.text))
        parts = (quoted or word for quoted, word in found)
        phrases = list(dict.fromkeys(filter(None, (tuple(text_terms(part)) for part in parts))))
        return _required(phrases, self.text) if self.text.strip() else []

    def clauses(self) -> list[Clause]:
        clauses = [Clause("text_terms", phrase) for phrase in self.phrases()]
        for label, text in self.entities:
            if text is None:
                clauses.append(Clause("label_terms", (label_term(label),)))
            else:
                terms = _required(entity_terms(label, text), f"{label}:{text}")
                clauses.append(Clause("entity_terms", tuple(terms)))
        if self.court is not None:
            clauses.append(Clause("court_terms", (_required(court_term(self.court), self.court),)))
        clauses += [Clause("field_terms", (field_term(*pair),)) for pair in self.where.items()]
        return [*clauses, *(Clause("key_terms", (key,)) for key in self.keys), *self.narrowed]

    def order(self, asked: Order | None, limit: int | None) -> Order:
        """Relevance needs words to weigh, and is not worth its cost when all hits are wanted."""
        if asked in (None, "relevance"):
            return "relevance" if limit and self.phrases() else "newest"
        return asked

    def rank_range(self) -> tuple[int, int] | None:
        """Both ends included. Documents with no date are in no range."""
        if not (self.date_from or self.date_to):
            return None
        first, last = self.date_from or datetime.date.min, self.date_to or datetime.date.max
        return first_rank(first), last_rank(last)


def parse_day(option: str, written: str | None) -> datetime.date | None:
    day = None if written is None else parse_date(written)
    if written is not None and day is None:
        raise UsageError(f"{option} {written!r} is not a date. Write 2023-12-31 or 31/12/2023.")
    return day


def parse_where(conditions: Sequence[str]) -> dict[str, str]:
    where: dict[str, str] = {}
    for name, equals, value in (condition.partition("=") for condition in conditions):
        if not (name and equals) or where.setdefault(name, value) != value:
            raise UsageError(f"Write --where FIELD=VALUE, once for each field; not {name!r}.")
    return where


def _required(terms: Terms, written: str) -> Terms:
    if not terms:
        raise UsageError(f"There is nothing to search for in {written!r}. Give letters or digits.")
    return terms
