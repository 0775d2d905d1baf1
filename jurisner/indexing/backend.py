"""What every back end provides, and how `--index` chooses one."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Protocol, Self

from jurisner.errors import SearchIndexError, UsageError
from jurisner.files import is_remote
from jurisner.indexing.address import ServerAddress
from jurisner.indexing.entry import LAYOUT, Entry
from jurisner.indexing.query import Order, Query
from jurisner.store.layout import EMBEDDED, NO_INDEX, Store

Shown = dict[str, Any]


@dataclass(frozen=True)
class IndexState:
    """Kept inside the index, so that a lost index is known to need everything again."""

    store: str
    show_cpf: bool
    commit: int = 0
    labels: list[str] = field(default_factory=list)
    layout: int = LAYOUT

    @classmethod
    def from_saved(cls, saved: Mapping[str, Any]) -> Self:
        if saved["layout"] > LAYOUT:
            raise SearchIndexError("A later release wrote this index. Upgrade jurisner.")
        return cls(**{part.name: saved[part.name] for part in fields(cls)})


@dataclass(frozen=True)
class Sharding:
    """None leaves a setting as it is; a new index has one shard, and a replica if nodes allow."""

    shards: int | None = None
    replicas: int | None = None


class SearchIndex(Protocol):
    target: str
    """What `--index` would name it."""

    def state(self) -> IndexState | None:
        """None if there is no index yet."""

    def prepare(self, blank: IndexState, sharding: Sharding) -> IndexState:
        """Create the index if need be, prove that it can be written, and give its state."""

    def draft(self, blank: IndexState, sharding: Sharding) -> "SearchIndex":
        """An empty index beside this one, in the place of any earlier draft."""

    def adopt(self, draft: "SearchIndex") -> None:
        """Serve the draft from now on, in one step, and delete what was served."""

    def write(self, entries: Iterable[Entry], *, deleted: Iterable[str] = ()) -> None:
        """Delete, then add or overwrite by id."""

    def publish(self, state: IndexState) -> None:
        """Make what was written searchable, and record how far the index has got."""

    def search(
        self, query: Query, limit: int | None, *, offset: int = 0, order: Order | None = None
    ) -> tuple[int, Iterator[Shown]]:
        """The exact total, and the hits."""

    def count(self, query: Query, field: str, *, size: int, depth: int, prefix: str | None) -> Any:
        """A terms aggregation over a facet, in which each shard reports `depth` values."""


def is_url(target: str) -> bool:
    return target not in (EMBEDDED, NO_INDEX)


def check_target(target: str, sharding: Sharding, store: Store) -> str:
    """`embedded`, `none`, or a server's URL with the index's name filled in."""
    if is_url(target):
        return str(ServerAddress.parse(target))
    if target == EMBEDDED and is_remote(store.path):
        raise UsageError("The embedded index needs a store on a disk. Give --index URL, or none.")
    if sharding != Sharding():
        raise UsageError("--shards and --replicas are for a search server. Give --index URL.")
    return target


def open_index(target: str, store: Store | None) -> SearchIndex:
    # Each back end is imported only when chosen: the clients take longer to load than a search.
    if is_url(target):
        from jurisner.indexing.server import ServerIndex

        return ServerIndex(ServerAddress.parse(target))
    if store is None:
        raise UsageError("Give --store DIR, or --index with a server's URL.")
    if target == NO_INDEX:
        raise SearchIndexError(
            f"The store {store.path} was last run with no index. "
            "Run it again with --index embedded; nothing will be tagged twice."
        )
    from jurisner.indexing.embedded import EmbeddedIndex

    return EmbeddedIndex(store.embedded_index)
