"""Gather the rows that need work into bounded shard files."""

import uuid
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa

from jurisner.store.parquet_files import write_shard
from jurisner.store.rows import SCHEMA
from jurisner.store.writer import Changes

SHARD_CHARACTERS = 600_000
# What a row costs beyond its text, so that very short documents also fill a shard and a wave.
ROW_OVERHEAD = 600


@dataclass
class Wave:
    """All that one commit will change."""

    folder: Path
    shards: list[str] = field(default_factory=list)
    changes: Changes = field(default_factory=Changes)
    size: int = 0
    rows: int = 0
    _unspooled: list[dict[str, Any]] = field(default_factory=list)
    _spooled_size: int = 0

    def __bool__(self) -> bool:
        return bool(self.size)

    def add(self, row: dict[str, Any]) -> None:
        self.changes.deleted_ids.discard(row["id"])
        self._unspooled.append(row)
        self._grow(len(row["text"]) + len(row["metadata"]))
        if self.size - self._spooled_size >= SHARD_CHARACTERS:
            self.close_shard()

    def delete(self, document_id: str) -> None:
        self.changes.deleted_ids.add(document_id)
        self._grow()

    def note_whole_file(self, path: str, document_id: str) -> None:
        self.changes.whole_files[path] = document_id
        self._grow()

    def bar(self, token: str, cause: str | None) -> None:
        self.changes.bars[token] = cause
        self._grow()

    def _grow(self, characters: int = 0) -> None:
        self.size += characters + ROW_OVERHEAD
        self.rows += 1

    def close_shard(self) -> None:
        if self._unspooled:
            self.shards.append(str(self.folder / f"shard-{uuid.uuid4().hex[:12]}.parquet"))
            write_shard(pa.Table.from_pylist(self._unspooled, SCHEMA), self.shards[-1])
            self._unspooled, self._spooled_size = [], self.size
