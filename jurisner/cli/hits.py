"""Print search results in each of the output formats."""

import csv
import json
import sys
from collections.abc import Callable
from dataclasses import asdict
from itertools import islice
from typing import Any

import typer

from jurisner.cli import common
from jurisner.errors import UsageError
from jurisner.indexing.searching import Hit, Results

_COLUMNS = ("id", "court", "date", "snippet", "source", "metadata")
_FORMULA_STARTS = ("=", "+", "-", "@")
_PARQUET_ROWS = 10_000


def write_table(results: Results) -> None:
    shown = 0
    for hit in results:
        shown += 1
        heading = "  ".join(str(part) for part in (hit.id, hit.court, hit.date, hit.source) if part)
        typer.secho(common.one_line(heading), bold=True)
        typer.echo(f"    {_highlighted(hit)}\n")
    common.tell(f"{shown:,} of {results.total:,} matching rulings shown.")


def _highlighted(hit: Hit) -> str:
    """Brackets as well as colour, which a pipe or a file loses."""
    snippet = common.harmless(hit.snippet)
    for start, end in reversed(hit.highlights):
        marked = typer.style(f"«{snippet[start:end]}»", fg="yellow", bold=True)
        snippet = snippet[:start] + marked + snippet[end:]
    return snippet


def write_jsonl(results: Results) -> None:
    for hit in results:
        common.print_json(asdict(hit))


def write_csv(results: Results) -> None:
    sys.stdout.write("\ufeff")  # without the mark, Excel garbles accents
    writer = csv.writer(sys.stdout, lineterminator="\n", quoting=csv.QUOTE_ALL)
    writer.writerow(_COLUMNS)
    for hit in results:
        cells = (str(value or "") for value in _flat(hit).values())
        writer.writerow(f"'{c}" if c.lstrip().startswith(_FORMULA_STARTS) else c for c in cells)


def write_parquet(results: Results) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    if sys.stdout.isatty():
        raise UsageError("Parquet is not for a terminal. Add: > hits.parquet")
    schema = pa.schema(
        [(name, pa.date32() if name == "date" else pa.string()) for name in _COLUMNS]
    )
    with pq.ParquetWriter(sys.stdout.buffer, schema) as writer:
        while rows := [_flat(hit) for hit in islice(results, _PARQUET_ROWS)]:
            writer.write_table(pa.Table.from_pylist(rows, schema))


def _flat(hit: Hit) -> dict[str, Any]:
    row = {name: getattr(hit, name) for name in _COLUMNS}
    return row | {"metadata": json.dumps(hit.metadata, ensure_ascii=False)}


WRITERS: dict[str, Callable[[Results], None]] = {
    "table": write_table,
    "jsonl": write_jsonl,
    "csv": write_csv,
    "parquet": write_parquet,
}
