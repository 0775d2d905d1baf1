"""Look ids up on disk. The catalogue is a cache: delete it, and it is rebuilt from the store."""

import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from jurisner.documents import Document
from jurisner.store.layout import Store
from jurisner.store.parquet_files import open_parquet, row_groups
from jurisner.store.rows import SCHEMA, Version, documents_of, versions_of

_TABLES = """
    CREATE TABLE IF NOT EXISTS versions (
        id TEXT PRIMARY KEY, record_id, text_hash, earlier_texts, fields_hash, model, run,
        file, row_group, row
    );
    CREATE INDEX IF NOT EXISTS versions_by_record ON versions (record_id, text_hash);
    CREATE INDEX IF NOT EXISTS versions_by_file ON versions (file);
    CREATE TABLE IF NOT EXISTS bars (token TEXT PRIMARY KEY, cause) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS whole_files (path TEXT PRIMARY KEY, id);
    CREATE INDEX IF NOT EXISTS whole_files_by_id ON whole_files (id);
"""
_VERSION = "id, record_id, text_hash, earlier_texts, fields_hash, model, run"
_SMALL_COLUMNS = [name for name in SCHEMA.names if name not in ("text", "mentions", "pages")]
# A feed that gives every record one id must not make each look-up longer than the last.
_MAX_NAMESAKES = 8
_PAGE = 1000


class Catalog:
    """Changes made while planning show at once, and last only until `follow_store`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._database = sqlite3.connect(store.caches / "catalog.sqlite")
        self._database.executescript(_TABLES)
        self.has_bars = False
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
            if applied > self._store.last_commit():  # the store was restored from an older copy
                execute("DELETE FROM bars")
                execute("DELETE FROM whole_files")
                applied = 0
            for name in known - live:
                execute("DELETE FROM versions WHERE file = ?", (name,))
                execute("DELETE FROM files WHERE name = ?", (name,))
            for name in sorted(live - known):
                self._add_file(self._store.documents / name)
            for commit in self._store.commits_after(applied):
                for path, document_id in commit.whole_files.items():
                    self.plan_whole_file(path, document_id)
                for token, cause in commit.bars.items():
                    self.plan_bar(token, cause)
                execute(f"PRAGMA user_version = {commit.number:d}")
        self.has_bars = execute("SELECT 1 FROM bars").fetchone() is not None

    def _add_file(self, path: Path) -> None:
        for group, table in enumerate(row_groups(path, _SMALL_COLUMNS)):
            self._database.executemany(
                "INSERT OR REPLACE INTO versions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                ((*_values(v), path.name, group, row) for row, v in enumerate(versions_of(table))),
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
        found = self._select(f"record_id = ? AND id != record_id LIMIT {_MAX_NAMESAKES}", record_id)
        return self._select("id = ?", record_id) + found

    def ids(self) -> Iterator[str]:
        """In pages, so that commits may come in between."""
        query = f"SELECT id FROM versions WHERE id > ? ORDER BY id LIMIT {_PAGE}"
        last = ""
        while page := self._database.execute(query, (last,)).fetchall():
            yield from (document_id for (document_id,) in page)
            (last,) = page[-1]

    def ids_with_text(self, text_hash: str) -> list[str]:
        return [version.id for version in self._select("text_hash = ?", text_hash)]

    def tagged_by_others(self, model: str) -> Iterator[Version]:
        """File by file, as they lie. Commits may come in between, and move the rest."""
        given: set[str] = set()
        while True:
            query = "SELECT DISTINCT file FROM versions WHERE model != ?"
            files = {file for (file,) in self._database.execute(query, (model,))} - given
            if not files:
                return
            for file in sorted(files):
                given.add(file)
                for version in self._select(
                    "file = ? AND model != ? ORDER BY row_group, row", file, model
                ):
                    if (
                        self._database.execute(
                            "SELECT 1 FROM files WHERE name = ?", (file,)
                        ).fetchone()
                        is None
                    ):
                        break
                    yield version

    def is_committed(self, document_id: str) -> bool:
        query = "SELECT 1 FROM versions WHERE id = ? AND file NOT NULL"
        return self._database.execute(query, (document_id,)).fetchone() is not None

    def bar(self, token: str) -> str | None:
        """Its cause, if there is such a bar."""
        found = self._database.execute("SELECT cause FROM bars WHERE token = ?", (token,))
        return next((cause for (cause,) in found), None)

    def document(self, document_id: str) -> Document:
        """As last committed."""
        [(file, group, row)] = self._database.execute(
            "SELECT file, row_group, row FROM versions WHERE id = ?", (document_id,)
        )
        if not self._last_read or self._last_read[0] != (file, group):
            with open_parquet(self._store.documents / file) as parquet:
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

    def plan_bar(self, token: str, cause: str | None) -> None:
        self.has_bars = True
        self._database.execute("REPLACE INTO bars VALUES (?, ?)", (token, cause))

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
