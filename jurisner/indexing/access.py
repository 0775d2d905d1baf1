"""Open an index for questions, and check that it can answer them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from jurisner.errors import SearchIndexError, UsageError
from jurisner.indexing.backend import IndexState, SearchIndex, open_index
from jurisner.indexing.entry import LAYOUT
from jurisner.indexing.query import Query
from jurisner.indexing.terms import label_term
from jurisner.progress import log
from jurisner.store.layout import EMBEDDED, Store


@dataclass(frozen=True)
class OpenIndex:
    target: str
    backend: SearchIndex
    state: IndexState
    spellings: dict[str, str | None] = field(default_factory=dict)
    """Names already looked up, by key."""

    @classmethod
    def at(
        cls, store: str | Path | None, index: str | None, *, reusing: Self | None = None
    ) -> Self:
        """`reusing` lends its connection, if it is to the same index."""
        opened = None if store is None else Store(store)
        settings = opened.settings() if opened else None
        target = index or (settings.index if settings else EMBEDDED)
        reusing = reusing if reusing and reusing.target == target else None
        backend = reusing.backend if reusing else open_index(target, opened)
        if (state := backend.state()) is None:
            raise SearchIndexError(
                f"The index {target} is not built. Run `jurisner run` with it first."
            )
        if opened and settings:
            if state.store != settings.id:
                raise SearchIndexError(
                    f"The index {target} is not of {opened.path}. Leave out --store."
                )
            if not reusing and state.commit < opened.last_commit():
                log.warning("The index is behind the store. The next finished run brings it level.")
        return cls(
            target, backend, state, reusing.spellings if reusing and reusing.state == state else {}
        )

    def check(self, query: Query) -> None:
        if query.cites or query.where:
            self.require_keys()
        for label, _ in query.entities:
            self.require_label(label, "Write LABEL or LABEL:TEXT, with one of")

    def require_label(self, label: str, advice: str) -> None:
        if label_term(label) not in map(label_term, self.state.labels):
            labels = ", ".join(self.state.labels)
            raise UsageError(f"There is no label {label!r}. {advice}: {labels}.")

    def require_keys(self) -> None:
        if self.state.layout != LAYOUT:
            raise SearchIndexError(
                "An earlier release built this index, without citation keys. Run `jurisner "
                "reindex`."
            )
