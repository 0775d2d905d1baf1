"""Open and write Parquet, wherever it lies."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from jurisner.files import flush_to_disk, is_remote, locate
from jurisner.store.rows import SCHEMA


@contextmanager
def open_parquet(path: str | Path) -> Iterator[pq.ParquetFile]:
    with locate(path).open("rb") if is_remote(path) else pa.OSFile(str(path)) as file:
        yield pq.ParquetFile(file)


def read_table(path: str | Path, columns: list[str] | None = None) -> pa.Table:
    with open_parquet(path) as file:
        return file.read(columns, use_threads=False)


def row_groups(path: str | Path, columns: list[str] | None = None) -> Iterator[pa.Table]:
    with open_parquet(path) as file:
        for group in range(file.num_row_groups):
            yield file.read_row_group(group, columns, use_threads=False)


def ids_in(path: str | Path) -> list[str]:
    return list(read_table(path, ["id"])[0].to_pylist())


def write_shard(table: pa.Table, path: str | Path) -> None:
    with locate(path).open("wb") as file:
        pq.write_table(table, file, compression="lz4", use_dictionary=False, write_statistics=False)


def write_documents(tables: Iterable[pa.Table], path: Path) -> None:
    with (
        path.open("wb") as file,
        pq.ParquetWriter(
            file, SCHEMA, compression="zstd", write_statistics=["id", "court", "date", "commit"]
        ) as writer,
    ):
        for table in tables:
            writer.write_table(table)
    flush_to_disk(path)
