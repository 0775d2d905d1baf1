"""Which input files have been read, and which documents each holds.

A cache like the catalogue: without it, every file is read again and found unchanged.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from enum import IntEnum

from jurisner.store.layout import Store

_TABLES = """
    CREATE TABLE IF NOT EXISTS files (
        id INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp, documents, older DEFAULT 0, skips
    );
    CREATE TABLE IF NOT EXISTS holdings (
        document TEXT, file INTEGER, state, PRIMARY KEY (document, file)
    ) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS holdings_by_file ON holdings (file);
    CREATE INDEX IF NOT EXISTS older_holdings ON holdings (file) WHERE state = 2;
    CREATE TEMP TABLE visited (file INTEGER PRIMARY KEY);
"""
OLDER_VERSION = "an older version of a stored document"


class Holding(IntEnum):
    FORMER = 0
    CURRENT = 1
    OLDER = 2
    """The file has a text that a revision replaced."""


class Ledger:
    """Save it only after the store's commit: it must never be ahead of the store."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._database = sqlite3.connect(store.caches / "inputs.sqlite")
        self._execute = self._database.execute
        self._database.executescript(_TABLES)
        [(saved_at,)] = self._execute("PRAGMA user_version")
        # The store was restored from a copy, or written from another machine.
        if saved_at != store.last_commit() and not self._follows(saved_at):
            self._execute("UPDATE files SET stamp = NULL")

    def _follows(self, saved_at: int) -> bool:
        later = self._store.commits_after(saved_at)
        return saved_at < self._store.last_commit() and not any(c.deleted_ids for c in later)

    def close(self) -> None:
        self._database.close()

    def save(self) -> None:
        self._execute(f"PRAGMA user_version = {self._store.last_commit():d}")
        self._database.commit()

    def if_unchanged(self, path: str, stamp: str) -> tuple[int, dict[str, int]] | None:
        """Its documents and its skips, if the file is as when it was last read with no failure."""
        query = "SELECT id, documents, older, skips FROM files WHERE path = ? AND stamp = ?"
        for file, documents, older, skips in self._execute(query, (path, stamp)).fetchall():
            self._execute("INSERT OR IGNORE INTO visited VALUES (?)", (file,))
            return documents - older, json.loads(skips) | ({OLDER_VERSION: older} if older else {})
        return None

    def begin(self, path: str) -> int:
        [(file,)] = self._execute(
            "INSERT INTO files (path) VALUES (?) "
            "ON CONFLICT (path) DO UPDATE SET stamp = NULL, older = 0 RETURNING id",
            (path,),
        )
        self._execute("UPDATE holdings SET state = ? WHERE file = ?", (Holding.FORMER, file))
        self._execute("INSERT OR IGNORE INTO visited VALUES (?)", (file,))
        return int(file)

    def finish(self, file: int, stamp: str, documents: int, skips: Counter[str]) -> None:
        self._execute(
            "UPDATE files SET stamp = ?, documents = ?, skips = ? WHERE id = ?",
            (stamp, documents, json.dumps(skips), file),
        )

    def hold(self, file: int, document: str) -> None:
        self._execute("REPLACE INTO holdings VALUES (?, ?, ?)", (document, file, Holding.CURRENT))

    def hold_older(self, file: int, document: str) -> None:
        self._execute("UPDATE files SET older = older + 1 WHERE id = ?", (file,))
        self._execute(
            "INSERT INTO holdings VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET state = ?3 WHERE "
            "state = 0",
            (document, file, Holding.OLDER),
        )

    def note_revision(self, document: str) -> None:
        holders = "SELECT file FROM holdings WHERE document = ? AND state = 1"
        self._execute(f"UPDATE files SET older = older + 1 WHERE id IN ({holders})", (document,))
        self._execute("UPDATE holdings SET state = 2 WHERE document = ? AND state = 1", (document,))

    def note_removal(self, document: str) -> None:
        """Files that held it are read again, to bring it back or to count it as skipped."""
        holders = "SELECT file FROM holdings WHERE document = ? AND state != 0"
        self._execute(f"UPDATE files SET stamp = NULL WHERE id IN ({holders})", (document,))
        self._execute("DELETE FROM holdings WHERE document = ?", (document,))

    def was_seen(self, document: str) -> bool:
        """Whether a file of this run, so far, holds the document as it is stored."""
        query = "SELECT 1 FROM holdings JOIN visited USING (file) WHERE document = ? AND state = 1"
        return self._execute(query, (document,)).fetchone() is not None

    def holders(self, document: str) -> list[str]:
        """The paths that hold it, or once did."""
        query = "SELECT path FROM holdings JOIN files ON id = file WHERE document = ?"
        return [path for (path,) in self._execute(query, (document,))]

    def left_with_older_versions(self) -> Iterator[str]:
        """Files of this run whose old text is wanted again, since its revision left the input."""
        query = (
            "SELECT path, document FROM holdings INDEXED BY older_holdings "
            "JOIN visited USING (file) JOIN files ON id = file WHERE state = 2 AND stamp NOT NULL"
        )
        rows = self._execute(query)
        return iter(sorted({path for path, document in rows if not self.was_seen(document)}))
