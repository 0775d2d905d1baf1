"""The one writer of a store: its lease, its commits and its recovery from a kill."""

import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from jurisner.errors import StoreError, UsageError
from jurisner.files import flush_to_disk
from jurisner.store.catalog import Catalog
from jurisner.store.layout import Commit, Store, StoreSettings
from jurisner.store.rows import SCHEMA, ids_in

_LEASE_FILE = ".lease"


@contextmanager
def open_writer(store: Store) -> Iterator["StoreWriter"]:
    """Creates the store if need be. The lease is a file lock, so it dies with its holder."""
    if not store.exists() and store.path.exists() and not _is_blank(store.path):
        raise UsageError(f"{store.path} is neither a store nor empty. Choose another --store.")
    with ExitStack() as stack:
        try:
            store.path.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(store.path / _LEASE_FILE, blocking=False))
            store.save_settings(store.settings() if store.exists() else StoreSettings())
            for folder in (store.documents, store.commits, store.runs):
                folder.mkdir(exist_ok=True)
            writer = StoreWriter(store, stack.enter_context(closing(Catalog(store))))
            writer.recover()
            yield writer
        except Timeout:
            raise StoreError(
                f"Another jurisner is writing to {store.path}. Wait for it to finish."
            ) from None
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
    def __init__(self, store: Store, catalog: Catalog) -> None:
        self.store = store
        self.catalog = catalog

    def recover(self) -> None:
        """Finish the last commit if it was cut short, and drop whatever no commit names."""
        store = self.store
        for commit in store.commits_after(max(0, store.last_commit() - 1)):
            for name in commit.added_files:
                if not (store.documents / name).exists() and (store.staging / name).exists():
                    (store.staging / name).rename(store.documents / name)
            for name in commit.removed_files:
                (store.documents / name).unlink(missing_ok=True)
        shutil.rmtree(store.staging, ignore_errors=True)
        store.staging.mkdir(exist_ok=True)
        self.catalog.follow_store()

    def commit(
        self, shards: Sequence[Path], *, deleted_ids: set[str], whole_files: Mapping[str, str]
    ) -> None:
        """The rows of `shards` replace stored ones with their ids. The last of an id wins."""
        number = self.store.last_commit() + 1
        last_places = {
            document_id: (shard, row)
            for shard in shards
            for row, document_id in enumerate(ids_in(shard))
            if document_id not in deleted_ids
        }
        outgoing = deleted_ids | last_places.keys()
        self.catalog.discard_plans()
        stale_files = sorted(self.catalog.files_holding(outgoing))

        added = [self._stage(number, _new_rows(shards, last_places, number))]
        for name in stale_files:
            added.append(self._stage(number, _rows_except(self.store.documents / name, outgoing)))
        added_files = [name for name in added if name]
        # Once this is on disk the commit has happened, and recovery is how it takes effect.
        self.store.save_commit(
            Commit(number, added_files, stale_files, sorted(deleted_ids), dict(whole_files))
        )
        self.recover()

    def rewrite(self, files: Sequence[str], tables: Iterable[pa.Table]) -> None:
        """Put one file, with the same documents, in the place of `files`."""
        number = self.store.last_commit() + 1
        added = self._stage(number, tables)
        self.store.save_commit(Commit(number, [added] if added else [], list(files), [], {}))
        self.recover()

    def _stage(self, commit: int, tables: Iterable[pa.Table]) -> str | None:
        path = self.store.staging / self.store.new_file_name(commit)
        rows = 0
        with pq.ParquetWriter(
            path, SCHEMA, compression="zstd", write_statistics=["id", "court", "date", "commit"]
        ) as file:
            for table in filter(len, tables):
                file.write_table(table)
                rows += len(table)
        flush_to_disk(path)
        return path.name if rows else None


def _new_rows(
    shards: Sequence[Path], last_places: Mapping[str, tuple[Path, int]], commit: int
) -> Iterator[pa.Table]:
    for shard in shards:
        table = pq.ParquetFile(shard).read()
        ids = table["id"].to_pylist()
        table = table.filter([last_places.get(one) == (shard, row) for row, one in enumerate(ids)])
        numbers = pa.repeat(pa.scalar(commit, pa.int64()), len(table))
        yield table.set_column(SCHEMA.get_field_index("commit"), "commit", numbers).cast(SCHEMA)


def _rows_except(path: Path, ids: set[str]) -> Iterator[pa.Table]:
    with pq.ParquetFile(path) as file:
        for group in range(file.num_row_groups):
            table = file.read_row_group(group)
            yield table.filter([one not in ids for one in table["id"].to_pylist()]).cast(SCHEMA)
