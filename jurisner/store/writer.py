"""The one writer of a store: its commits, its recovery from a kill, and its housekeeping."""

import math
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import pyarrow as pa

from jurisner.errors import StoreError, UsageError
from jurisner.files import empty_folder, make_folder, move
from jurisner.store import lease
from jurisner.store.catalog import Catalog
from jurisner.store.layout import Commit, Store, StoreSettings
from jurisner.store.parquet_files import ids_in, read_table, row_groups, write_documents
from jurisner.store.rows import SCHEMA

# Both as held in memory. A revision rewrites its file, and a reader holds a row group.
FILE_BYTES = 128 * 2**20
_GROUP_BYTES = 2**20
# Files on disk below this size are merged once this many are of a like size.
_SMALL_FILE_BYTES = 4 * 2**20
MERGED_AT_ONCE = 8


@dataclass
class Changes:
    """What a commit does besides adding rows."""

    deleted_ids: set[str] = field(default_factory=set)
    whole_files: dict[str, str] = field(default_factory=dict)
    bars: dict[str, str | None] = field(default_factory=dict)


@contextmanager
def open_writer(store: Store, *, create: bool = False) -> Iterator["StoreWriter"]:
    with ExitStack() as stack:
        try:
            if not create:
                store.settings()
            elif not store.exists() and store.path.exists() and not _is_blank(store.path):
                raise UsageError(
                    f"{store.path} is neither a store nor empty. Choose another --store."
                )
            check_lease = stack.enter_context(lease.holding(store.path))
            store.save_settings(store.settings() if store.exists() else StoreSettings())
            for folder in (store.documents, store.commits, store.runs, store.staging):
                make_folder(folder)
            writer = StoreWriter(store, stack.enter_context(closing(Catalog(store))), check_lease)
            writer.recover()
            yield writer
        except (OSError, sqlite3.Error, pa.ArrowException) as error:
            raise StoreError(
                f"Cannot use the store at {store.path}: {error}. What was committed is safe; "
                "mend the cause and run again."
            ) from error


def _is_blank(folder: Path) -> bool:
    return folder.is_dir() and all(
        entry.name.startswith(".") or entry.name == "lost+found" for entry in folder.iterdir()
    )


class StoreWriter:
    def __init__(self, store: Store, catalog: Catalog, check_lease: Callable[[], None]) -> None:
        self.store = store
        self.catalog = catalog
        self._check_lease = check_lease

    def update_settings(self, **changes: Any) -> StoreSettings:
        self._check_lease()
        self.store.save_settings(settings := replace(self.store.settings(), **changes))
        return settings

    def recover(self) -> None:
        """Finish the last commit if it was cut short, and drop whatever no commit names."""
        store = self.store
        for commit in store.commits_after(max(0, store.last_commit() - 1)):
            for name in commit.added_files:
                if not (store.documents / name).exists() and (store.staging / name).exists():
                    move(store.staging / name, store.documents / name)
            for name in commit.removed_files:
                (store.documents / name).unlink(missing_ok=True)
        self._check_lease()
        empty_folder(store.staging)
        self.catalog.follow_store()

    def commit(self, shards: Sequence[str], changes: Changes) -> None:
        """The rows of `shards` replace stored ones with their ids. The last of an id wins."""
        number = self.store.last_commit() + 1
        last_places = {
            document_id: (shard, row)
            for shard in shards
            for row, document_id in enumerate(ids_in(shard))
            if document_id not in changes.deleted_ids
        }
        outgoing = changes.deleted_ids | last_places.keys()
        self.catalog.discard_plans()
        stale = sorted(self.catalog.files_holding(outgoing))
        kept = (_rows_except(self.store.documents / name, outgoing) for name in stale)
        added = self._stage(number, chain(_new_rows(shards, last_places, number), *kept))
        deleted = sorted(changes.deleted_ids)
        self._save(Commit(number, added, stale, deleted, changes.whole_files, changes.bars))

    def rewrite(self, files: Sequence[str], tables: Iterable[pa.Table]) -> None:
        """Put the same documents in the place of `files`."""
        number = self.store.last_commit() + 1
        self._save(Commit(number, self._stage(number, tables), list(files)))

    def tidy(self) -> None:
        """Merge small files of a like size, so that each row is rewritten only a few times."""
        by_size = defaultdict(list)
        for file in self.store.files():
            if (size := file.stat().st_size) < _SMALL_FILE_BYTES:
                by_size[int(math.log(size, MERGED_AT_ONCE))].append(file)
        for files in by_size.values():
            if len(files) >= MERGED_AT_ONCE:
                self.rewrite([file.name for file in files], chain(*map(row_groups, files)))
        self.store.fold_commits()

    def _save(self, commit: Commit) -> None:
        self._check_lease()
        # Once this is on disk the commit has happened, and recovery is how it takes effect.
        self.store.save_commit(commit)
        self.recover()

    def _stage(self, commit: int, tables: Iterable[pa.Table]) -> list[str]:
        names = []
        for part, members in _by_size(_row_groups(tables), FILE_BYTES):
            names.append(self.store.new_file_name(commit, part))
            write_documents(members, self.store.staging / names[-1])
        return names


def _row_groups(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    filled = (table.cast(SCHEMA) for table in tables if len(table))
    return (pa.concat_tables(members) for _, members in _by_size(filled, _GROUP_BYTES))


def _by_size(tables: Iterable[pa.Table], size: int) -> Iterator[tuple[int, Iterator[pa.Table]]]:
    before = 0

    def part(table: pa.Table) -> int:
        nonlocal before
        before += table.nbytes
        return int((before - table.nbytes) // size)

    return groupby(tables, part)


def _new_rows(
    shards: Sequence[str], last_places: Mapping[str, tuple[str, int]], commit: int
) -> Iterator[pa.Table]:
    for shard in shards:
        table = read_table(shard)
        ids = table["id"].to_pylist()
        table = table.filter([last_places.get(one) == (shard, row) for row, one in enumerate(ids)])
        numbers = pa.repeat(pa.scalar(commit, pa.int64()), len(table))
        yield table.set_column(SCHEMA.get_field_index("commit"), "commit", numbers)


def _rows_except(path: Path, ids: set[str]) -> Iterator[pa.Table]:
    for table in row_groups(path):
        yield table.filter([one not in ids for one in table["id"].to_pylist()])
