"""Bring an index level with the store's commits."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain

from apache_beam.io.filesystems import FileSystems

from jurisner.errors import SearchIndexError
from jurisner.indexing.backend import IndexState, SearchIndex, Sharding, is_url, open_index
from jurisner.indexing.entry import Entry, index_entry
from jurisner.pipelines.engine import Engine, Summary
from jurisner.store.changes import Slice, changed_slices, deleted_ids
from jurisner.store.layout import Store


class IndexUpdater:
    def __init__(
        self, store: Store, target: str, engine: Engine, *, show_cpf: bool, sharding: Sharding
    ) -> None:
        """Creates the index if need be, and proves that it can be written."""
        self._store = store
        self._target = target
        self._engine = engine
        self._index = open_index(target, store)
        blank = IndexState(store=store.settings().id, show_cpf=show_cpf)
        self._state = self._index.prepare(blank, sharding)
        if self._state.store != blank.store or self._state.commit > store.last_commit():
            raise SearchIndexError(
                f"The index {target} was built from another store, or a later copy of this one. "
                "Give --index another name, or delete that index."
            )
        if (self._state.show_cpf, self._state.layout) != (show_cpf, blank.layout):
            # Saved first, so that a kill cannot leave a mix that passes for one or the other.
            self._state = blank
            self._index.start_over(blank)

    def catch_up(self) -> None:
        """Safe to repeat: the index's mark moves only after all before it is written."""
        done = self._state.commit
        level = replace(
            self._state, commit=self._store.last_commit(), labels=self._store.settings().labels
        )
        if level == self._state:
            return
        slices = list(changed_slices(self._store, done))
        deleted = deleted_ids(self._store, done)
        step = IndexSlice(self._target, level.show_cpf)
        if is_url(self._target):
            self._index.write([], deleted=deleted)
            self._engine.run("Index", step, slices)
        else:
            self._index.write(chain.from_iterable(map(step.entries, slices)), deleted=deleted)
        self._index.publish(level)
        self._state = level


@dataclass(frozen=True)
class IndexSlice:
    """The Beam step that sends part of the store to a server. Credentials are the worker's own."""

    url: str
    show_cpf: bool

    def __call__(self, part: Slice) -> Summary:
        _connect_once(self.url).write(list(self.entries(part)))
        return {}

    def entries(self, part: Slice) -> Iterator[Entry]:
        with FileSystems.open(part.file) as file:
            for document in part.documents(file):
                yield index_entry(document, show_cpf=self.show_cpf)


@lru_cache(maxsize=1)
def _connect_once(url: str) -> SearchIndex:
    return open_index(url, None)
