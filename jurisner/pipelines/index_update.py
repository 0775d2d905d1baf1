"""Bring an index level with the store's commits, or build a new one beside it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain

from jurisner.errors import SearchIndexError
from jurisner.indexing.backend import IndexState, SearchIndex, Sharding, is_url, open_index
from jurisner.indexing.entry import LAYOUT, Entry, index_entry
from jurisner.indexing.query import Query
from jurisner.pipelines.engine import Engine, Summary
from jurisner.progress import log
from jurisner.store.changes import Slice, changed_slices, deleted_ids
from jurisner.store.rows import documents_of
from jurisner.store.writer import StoreWriter

# So that one request is prepared while the server works on the others.
REQUESTS_AT_ONCE = 3


class IndexUpdater:
    def __init__(
        self,
        writer: StoreWriter,
        target: str,
        engine: Engine,
        *,
        show_cpf: bool,
        sharding: Sharding,
        anew: bool = False,
    ) -> None:
        """Creates the index if need be, and proves that it can be written."""
        self._store = store = writer.store
        self._engine = engine
        self._sharding = sharding
        self._index = open_index(target, store)
        self._blank = IndexState(store=store.settings().id, show_cpf=show_cpf)
        found = self._index.state()
        if found and (
            found.store != self._blank.store or (found.commit > store.last_commit() and not anew)
        ):
            raise SearchIndexError(
                f"The index {target} was built from another store, or a later copy of this one. "
                "Give --index another name, or delete that index."
            )
        writer.update_settings(indexes=sorted({*store.settings().indexes, target}))
        self._is_stale = found is not None and (
            anew or (found.show_cpf, found.layout) != (show_cpf, LAYOUT)
        )
        if not self._is_stale:
            self._state = self._index.prepare(self._blank, sharding)

    def catch_up(self) -> None:
        """Safe to repeat: the index's mark moves only after all before it is written."""
        if not self._is_stale:
            self._state = self._fill(self._index, self._state)
            return
        log.info("Building a new index from the store. The old one serves until it is done.")
        draft = self._index.draft(self._blank, self._sharding)
        self._state = self._fill(draft, self._blank)
        self._index.adopt(draft)
        self._is_stale = False

    def finish(self, documents: int) -> None:
        """An index that has lost or gained entries behind our back is built again."""
        self.catch_up()
        if self._index.search(Query(), 1)[0] != documents:
            self._is_stale = True
            self.catch_up()

    def _fill(self, index: SearchIndex, state: IndexState) -> IndexState:
        store = self._store
        level = replace(state, commit=store.last_commit(), labels=store.settings().labels)
        if level == state:
            return state
        slices = list(changed_slices(store.files(after_commit=state.commit), state.commit))
        deleted = deleted_ids(store, state.commit)
        step = IndexSlice(index.target, level.show_cpf)
        if is_url(index.target):
            index.write([], deleted=deleted)
            self._engine.run("Index", step, slices, at_once=lambda: REQUESTS_AT_ONCE)
        else:
            index.write(chain.from_iterable(map(step.entries, slices)), deleted=deleted)
        index.publish(level)
        return level


@dataclass(frozen=True)
class IndexSlice:
    """The Beam step that sends part of the store to a server. Credentials are the worker's own."""

    url: str
    show_cpf: bool

    def __call__(self, part: Slice) -> Summary:
        _connect_once(self.url).write(list(self.entries(part)))
        return {}

    def entries(self, part: Slice) -> Iterator[Entry]:
        return (index_entry(each, show_cpf=self.show_cpf) for each in documents_of(part.table()))


@lru_cache(maxsize=1)
def _connect_once(url: str) -> SearchIndex:
    return open_index(url, None)
