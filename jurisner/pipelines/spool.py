"""Gather the rows that need work into bounded shard files."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from jurisner.store.rows import SCHEMA

SHARD_CHARACTERS = 600_000
# What a row costs beyond its text, so that very short documents also fill a shard.
_ROW_OVERHEAD = 200


@dataclass
class Wave:
    """All that one commit will change."""

    folder: Path
    shards: list[Path] = field(default_factory=list)
    deleted_ids: set[str] = field(default_factory=set)
    whole_files: dict[str, str] = field(default_factory=dict)
    size: int = 0
    _rows: list[dict[str, Any]] = field(default_factory=list)
    _spooled_size: int = 0

    def __bool__(self) -> bool:
        return bool(self.size)

    def add(self, row: dict[str, Any]) -> None:
        self.deleted_ids.discard(row["id"])
        self._rows.append(row)
        self.size += len(row["text"]) + len(row["metadata"]) + _ROW_OVERHEAD
        if self.size - self._spooled_size >= SHARD_CHARACTERS:
            self.close_shard()

    def note_whole_file(self, path: str, document_id: str) -> None:
        self.whole_files[path] = document_id
        self.size += _ROW_OVERHEAD

    def close_shard(self) -> None:
        if self._rows:
            self.shards.append(self.folder / f"shard-{len(self.shards):05d}.parquet")
            write_shard(pa.Table.from_pylist(self._rows, SCHEMA), self.shards[-1])
            self._rows, self._spooled_size = [], self.size


def write_shard(table: pa.Table, target: Any) -> None:
    pq.write_table(table, target, compression="lz4", use_dictionary=False, write_statistics=False)
