"""Stream rows to standard output as JSON Lines, CSV or Parquet."""

import json
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from jurisner.cli import common
from jurisner.errors import UsageError
from jurisner.spreadsheets import CELL_CHARACTERS, csv_lines

Rows = Iterable[Mapping[str, Any]]

_PARQUET_CHARACTERS = 20_000_000
_PARQUET_ROWS = 50_000


def write_jsonl(rows: Rows, columns: Sequence[str]) -> None:
    for row in rows:
        common.print_json(row)


def write_csv(rows: Rows, columns: Sequence[str]) -> None:
    long_rows = 0

    def counted() -> Rows:
        nonlocal long_rows
        for row in rows:
            long_rows += len(row.get("text") or "") > CELL_CHARACTERS
            yield row

    sys.stdout.writelines(csv_lines(counted(), columns))
    if long_rows:
        common.tell(
            f"{long_rows:,} texts are longer than an Excel cell, which holds {CELL_CHARACTERS:,} "
            "characters. They are whole in the file: read it with another program."
        )


def write_parquet(rows: Rows, columns: Sequence[str]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    if sys.stdout.isatty():
        raise UsageError("Parquet is not for a terminal. Add: > rows.parquet")
    types = dict.fromkeys(("start", "end", "page", "documents"), pa.int64())
    types |= {"date": pa.date32(), "score": pa.float64(), "own": pa.bool_()}
    types["keys"] = pa.list_(pa.string())
    schema = pa.schema([(name, types.get(name, pa.string())) for name in columns])
    with pq.ParquetWriter(sys.stdout.buffer, schema, compression="zstd") as writer:
        group, size = [], 0
        for row in rows:
            group.append({**row, "metadata": json.dumps(row.get("metadata"), ensure_ascii=False)})
            size += len(row.get("text") or "")
            if size >= _PARQUET_CHARACTERS or len(group) >= _PARQUET_ROWS:
                writer.write_table(pa.Table.from_pylist(group, schema))
                group, size = [], 0
        writer.write_table(pa.Table.from_pylist(group, schema))


WRITERS: dict[str, Callable[[Rows, Sequence[str]], None]] = {
    "jsonl": write_jsonl,
    "csv": write_csv,
    "parquet": write_parquet,
}
