"""Search a store's index, or a server's."""

import datetime
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jurisner.errors import UsageError
from jurisner.indexing.access import OpenIndex
from jurisner.indexing.backend import Shown
from jurisner.indexing.passages import Place, snippet_for
from jurisner.indexing.query import Order, Query

DEFAULT_LIMIT = 10
HIT_COLUMNS = ("id", "court", "date", "snippet", "source", "metadata")


@dataclass(frozen=True)
class Hit:
    id: str
    court: str | None
    date: datetime.date | None
    snippet: str
    highlights: tuple[Place, ...]
    """Offsets into `snippet`."""
    source: str | None
    metadata: Mapping[str, Any] = field(hash=False)
    title: str = ""
    """The ruling's own number; or else its id, or its first words if the id is a hash."""


@dataclass(frozen=True)
class Results:
    """Iterate once for the hits, which are fetched as they are needed."""

    total: int
    hits: Iterator[Hit]

    def __iter__(self) -> Iterator[Hit]:
        return self.hits


def search(
    query: Query | str,
    *,
    store: str | Path | None = None,
    index: str | None = None,
    limit: int | None = DEFAULT_LIMIT,
) -> Results:
    """Best matches first; newest first if there is no text, or if `limit` is None for all hits."""
    asked = Query(query) if isinstance(query, str) else query
    if limit is not None and limit < 1:
        raise UsageError(f"--limit is {limit}. It must be at least 1.")
    return find(OpenIndex.at(store, index), asked, limit=limit)


def find(
    index: OpenIndex,
    query: Query,
    *,
    limit: int | None,
    offset: int = 0,
    order: Order | None = None,
) -> Results:
    index.check(query)
    total, found = index.backend.search(query, limit, offset=offset, order=order)
    return Results(total, (_hit(shown, query) for shown in found))


def _hit(shown: Shown, query: Query) -> Hit:
    snippet = snippet_for(shown, query)
    return Hit(
        id=shown["id"],
        court=shown.get("court"),
        date=datetime.date.fromisoformat(shown["date"]) if shown.get("date") else None,
        snippet=snippet.text,
        highlights=snippet.highlights,
        source=shown.get("source"),
        metadata=shown.get("metadata", {}),
        title=shown.get("title") or shown["id"],
    )
