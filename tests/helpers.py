import json
import os
import subprocess
import sys
import urllib.request

import pyarrow.parquet as pq
import pytest

from jurisner.files import make_folder
from jurisner.sample import SAMPLE

RULINGS = [json.loads(line) for line in SAMPLE.read_text(encoding="utf-8").splitlines()]


def write_jsonl(path, records):
    make_folder(path.parent)
    lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    path.write_text("".join(lines), encoding="utf-8")
    return path


def stored(store):
    """Rows by id, as any Parquet reader sees them."""
    rows = pq.read_table(store / "documents").to_pylist()
    by_id = {row["id"]: row for row in rows}
    assert len(by_id) == len(rows)
    return by_id


def counts(report):
    return report.processed, report.unchanged, report.skipped, report.failed


def cli(*arguments, **options):
    command = [sys.executable, "-m", "jurisner", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, **({"encoding": "utf-8"} | options))


def http(url, method="GET"):
    with urllib.request.urlopen(urllib.request.Request(url, method=method)) as answer:
        return json.load(answer)


def interrupt(patch, owner, name, *, after):
    real, calls = getattr(owner, name), []

    def counted(*arguments):
        calls.append(None)
        if len(calls) > after:
            raise KeyboardInterrupt
        return real(*arguments)

    patch.setattr(owner, name, counted)


def needs(what, is_there):
    """CI has everything, so there a missing tool is a failure."""
    if not is_there:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
