"""Look ids up on disk. The catalogue is a cache: delete it, and it is rebuilt from the store."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from jurisner.documents import Document
from jurisner.store.layout import Store
from jurisner.store.rows import SCHEMA, Version, documents_of, versions_of

_TABLES = """
    CREATE TABLE IF NOT EXISTS versions (
        id TEXT PRIMARY KEY, record_id, text_hash, earlier_texts, fields_hash, model, run,
        file, row_group, row
    );
    CREATE INDEX IF NOT EXISTS versions_by_record ON versions (record_id, text_hash);
    CREATE INDEX IF NOT EXISTS versions_by_file ON versions (file);
    CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS whole_files (path TEXT PRIMARY KEY, id);
    CREATE INDEX IF NOT EXISTS whole_files_by_id ON whole_files (id);
"""
_VERSION = "id, record_id, text_hash, earlier_texts, fields_hash, model, run"
_SMALL_COLUMNS = [name for name in SCHEMA.names if name not in ("text", "mentions", "pages")]
# A feed that gives every record one id must not make each look-up longer than the last.
_MAX_NAMESAKES = 8


class Catalog:
    """Changes made while planning show at once, and last only until `follow_store`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._database = sqlite3.connect(store.path / "catalog.sqlite")
        self._database.executescript(_TABLES)
        self._last_read: tuple[tuple[str, int], Any] | None = None

    def close(self) -> None:
        self._database.close()

    def discard_plans(self) -> None:
        self._database.rollback()

    def follow_store(self) -> None:
        self.discard_plans()
        execute = self._database.execute
        known = {name for (name,) in execute("SELECT name FROM files")}
        live = {file.name for file in self._store.files()}
        [(applied,)] = execute("PRAGMA user_version")
        with self._database:
            execute("BEGIN")
            for name in known - live:
                execute("DELETE FROM versions WHERE file = ?", (name,))
                execute("DELETE FROM files WHERE name = ?", (name,))
            for name in sorted(live - known):
                self._add_file(self._store.documents / name)
            for commit in self._store.commits_after(applied):
                for path, document_id in commit.whole_files.items():
                    self.plan_whole_file(path, document_id)
                execute(f"PRAGMA user_version = {commit.number:d}")

    def _add_file(self, path: Path) -> None:
        with pq.ParquetFile(path) as file:
            for group in range(file.num_row_groups):
                versions = versions_of(file.read_row_group(group, _SMALL_COLUMNS))
                self._database.executemany(
                    "INSERT OR REPLACE INTO versions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    ((*_values(v), path.name, group, row) for row, v in enumerate(versions)),
                )
        self._database.execute("INSERT INTO files VALUES (?)", (path.name,))

    def count(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM versions").fetchone()[0])

    def version(self, document_id: str) -> Version | None:
        return next(iter(self._select("id = ?", document_id)), None)

    def with_text(self, record_id: str, text_hash: str) -> Version | None:
        for column in ("id", "record_id"):
            if found := self._select(f"{column} = ? AND text_hash = ?", record_id, text_hash):
                return found[0]
        return None

    def namesakes(self, record_id: str) -> list[Version]:
        """The document with this id, then some of those that clashed with it."""
        if not (holder := self._select("id = ?", record_id)):
            return []
        clashed = f"record_id = ? AND id != record_id LIMIT {_MAX_NAMESAKES}"
        return holder + self._select(clashed, record_id)

    def document(self, document_id: str) -> Document:
        """As last committed."""
        [(file, group, row)] = self._database.execute(
            "SELECT file, row_group, row FROM versions WHERE id = ?", (document_id,)
        )
        if not self._last_read or self._last_read[0] != (file, group):
            with pq.ParquetFile(self._store.documents / file) as parquet:
                self._last_read = ((file, group), parquet.read_row_group(group))
        return next(documents_of(self._last_read[1].slice(row, 1)))

    def files_holding(self, ids: Iterable[str]) -> set[str]:
        query = "SELECT file FROM versions WHERE id = ?"
        return {file for one in ids for (file,) in self._database.execute(query, (one,))}

    def whole_file_id(self, path: str) -> str | None:
        found = self._database.execute("SELECT id FROM whole_files WHERE path = ?", (path,))
        return next((document_id for (document_id,) in found), None)

    def whole_files_with(self, document_id: str) -> list[str]:
        found = self._database.execute("SELECT path FROM whole_files WHERE id = ?", (document_id,))
        return [path for (path,) in found]

    def plan_version(self, version: Version) -> None:
        self._database.execute(
            f"INSERT INTO versions ({_VERSION}) VALUES (?, ?, ?, ?, ?, ?, ?) "
            f"ON CONFLICT (id) DO UPDATE SET ({_VERSION}) = (?, ?, ?, ?, ?, ?, ?)",
            _values(version) * 2,
        )

    def plan_deletion(self, document_id: str) -> None:
        self._database.execute("DELETE FROM versions WHERE id = ?", (document_id,))

    def plan_whole_file(self, path: str, document_id: str) -> None:
        self._database.execute("REPLACE INTO whole_files VALUES (?, ?)", (path, document_id))

    def _select(self, where: str, *values: str) -> list[Version]:
        rows = self._database.execute(f"SELECT {_VERSION} FROM versions WHERE {where}", values)
        return [
            Version(id_, record_id, text_hash, tuple(earlier.split()), *rest)
            for id_, record_id, text_hash, earlier, *rest in rows
        ]


def _values(v: Version) -> tuple[str | int, ...]:
    return v.id, v.record_id, v.text_hash, " ".join(v.earlier_texts), v.fields_hash, v.model, v.run
