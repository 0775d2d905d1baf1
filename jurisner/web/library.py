"""What the pages and the API share: the index, the model, and the answers that both give."""

import threading
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from jurisner.annotating import tag
from jurisner.citations.keys import with_ancestors
from jurisner.citations.typed import cite
from jurisner.citations.wording import name_of
from jurisner.documents import Document
from jurisner.errors import UsageError
from jurisner.indexing.access import OpenIndex
from jurisner.indexing.cpf import mask_values, masked
from jurisner.indexing.query import Clause, Query
from jurisner.indexing.ranking import KINDS, Ranked, breakdown, count_values, rank
from jurisner.indexing.searching import Hit, find
from jurisner.indexing.terms import label_term, plain
from jurisner.recognition.recognizer import Recognizer
from jurisner.sources.field_text import checked_text
from jurisner.store.layout import Store
from jurisner.store.reports import last_reports

MAX_TAGGED_CHARACTERS = 200_000
_FACET_ROWS = 8
_SUGGESTED_FROM = 2000
_SPELLINGS_FROM = 50
_PEOPLE = ("people", "pessoa")


@dataclass(frozen=True)
class Suggestion:
    key: str
    name: str


@dataclass(frozen=True)
class Authority:
    """A provision, a precedent or a body, as the rulings cite it."""

    key: str
    name: str
    documents: int
    facets: dict[str, list[Ranked]]
    spellings: dict[str, int]
    """In the newest rulings that cite it."""
    rulings: list[Hit]
    """Stored rulings whose own number it is."""


class Library:
    def __init__(self, store: str | Path | None, index: str | None, *, people: bool) -> None:
        self.people = people
        self._store = store
        self._target = index
        self._last: OpenIndex | None = None
        self._names: tuple[object, list[tuple[str, Suggestion]]] = (None, [])
        self._naming, self._tagging = threading.Lock(), threading.Lock()

    def index(self) -> OpenIndex:
        """Its state is read for each request, so a finished run shows at once."""
        self._last = OpenIndex.at(self._store, self._target, reusing=self._last)
        self._last.require_keys()
        return self._last

    def facets(self, index: OpenIndex, query: Query) -> dict[str, list[Ranked]]:
        courts = sorted(breakdown(index, query, "court"), key=lambda row: -row.documents)
        kinds = ("laws", "precedents", "bodies", *(["people"] if self.people else []))
        ranked = {kind: rank(index, kind, query, limit=_FACET_ROWS) for kind in kinds}
        return {
            "year": breakdown(index, query, "year"),
            "court": courts[: 2 * _FACET_ROWS],
            **ranked,
        }

    def top(
        self, index: OpenIndex, label: str, query: Query, *, by: str | None, limit: int
    ) -> list[Ranked]:
        if not self.people and (label.lower() in _PEOPLE or label_term(label) in _PEOPLE):
            raise UsageError("People are not ranked here. The operator can start with --people.")
        return rank(index, label, query, by=by, limit=limit)

    def authority(self, index: OpenIndex, citation: str) -> Authority:
        key, *others = cite(citation)
        if others:
            raise UsageError(f"That names {1 + len(others)} things. Give one, or search for all.")
        query = Query(cites=[key])
        total, newest = index.backend.search(query, _SPELLINGS_FROM)
        spellings = Counter(
            " ".join(mention["text"].split())
            for shown in newest
            for mention in shown["mentions"]
            if any(own.startswith(key) and key in with_ancestors(own) for own in mention["keys"])
        )
        facets = self.facets(index, query) | {
            "articles": rank(index, "articles", query, limit=_FACET_ROWS)
        }
        itself = find(index, Query().within(Clause("own_terms", (key,))), limit=5)
        return Authority(
            key, name_of(key), total, facets, dict(spellings.most_common(12)), list(itself)
        )

    def suggest(self, typed: str) -> list[Suggestion]:
        """The citation that `typed` already is, then the most cited names that have its words."""
        try:
            found = [
                Suggestion(key, name_of(key))
                for key in cite(typed)
                if self.people or not key.startswith("pessoa:")
            ]
        except UsageError:
            found = []
        starts = [f" {plain(word)}" for word in typed.split()]
        known = (each for words, each in self._known_names() if all(s in words for s in starts))
        return (
            list(dict.fromkeys([*found, *islice(known, _FACET_ROWS)]))[:_FACET_ROWS]
            if starts
            else []
        )

    def _known_names(self) -> list[tuple[str, Suggestion]]:
        index = self.index()
        with self._naming:
            if self._names[0] != index.state:
                kinds = (k for k in KINDS if k != "provisions" and (self.people or k != "people"))
                counted = [
                    p
                    for k in kinds
                    for p in count_values(index, Query(), KINDS[k], _SUGGESTED_FROM)
                ]
                named = (
                    Suggestion(key, name_of(key)) for key, _ in sorted(counted, key=lambda p: -p[1])
                )
                self._names = index.state, [(_words_of(each), each) for each in named]
            return self._names[1]

    def tag(self, text: str) -> Document:
        if len(text) > MAX_TAGGED_CHARACTERS:
            raise UsageError(
                f"The text is over {MAX_TAGGED_CHARACTERS:,} characters. Use `jurisner tag`."
            )
        with self._tagging:  # one at a time, so that pasted texts cannot starve searches
            return masked(next(tag(checked_text(text), model=self._recognizer)))

    @cached_property
    def _recognizer(self) -> Recognizer:
        from jurisner.recognition.session import load_recognizer

        model = Store(self._store).settings().model if self._store else None
        return load_recognizer(model, device="cpu", workers=1)

    def runs(self) -> list[dict[str, Any]] | None:
        """None if only a server's index was given, which has no reports."""
        return mask_values(last_reports(Store(self._store), 20)) if self._store else None


def _words_of(suggestion: Suggestion) -> str:
    acronym = suggestion.key.removeprefix("org:") if suggestion.key.startswith("org:") else ""
    return "".join(f" {plain(word)}" for word in f"{suggestion.name} {acronym}".split())
