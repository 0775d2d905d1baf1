"""Search a store's index, or a server's."""

import datetime
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jurisner.errors import SearchIndexError, UsageError
from jurisner.indexing.backend import IndexState, Shown, open_index
from jurisner.indexing.entry import LAYOUT
from jurisner.indexing.passages import Place, snippet_for
from jurisner.indexing.query import Query
from jurisner.indexing.terms import label_term
from jurisner.progress import log
from jurisner.store.layout import EMBEDDED, Store

DEFAULT_LIMIT = 10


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
    opened = None if store is None else Store(store)
    last_used = opened.settings().index if opened else EMBEDDED
    target = index or last_used
    backend = open_index(target, opened)
    state = backend.state()
    if state is None or state.layout != LAYOUT:
        raise SearchIndexError(
            f"The index {target} is not built. Run `jurisner run` with it first."
        )
    if opened:
        _compare(state, opened, target)
    known = set(map(label_term, state.labels))
    for label, _ in asked.entities:
        if label_term(label) not in known:
            raise UsageError(
                f"There is no label {label!r}. Write LABEL or LABEL:TEXT, "
                f"with one of: {', '.join(state.labels)}."
            )
    total, found = backend.search(asked, limit)
    return Results(total, (_hit(shown, asked) for shown in found))


def _compare(state: IndexState, store: Store, target: str) -> None:
    if state.store != store.settings().id:
        raise SearchIndexError(f"The index {target} is not of {store.path}. Leave out --store.")
    if state.commit < store.last_commit():
        log.warning("The index is behind the store. The next finished run brings it level.")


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
    )
