"""CSV and TSV, with a comma, a semicolon, a tab or a bar between cells."""

import csv
import io
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO, Any

from jurisner.errors import InputError
from jurisner.sources import limits
from jurisner.sources.field_names import FieldChoices
from jurisner.sources.formats.tables import HEADER_ROWS, Row, header_score, records_under_header
from jurisner.sources.outcomes import Failed, Found
from jurisner.sources.text import text_blocks

# The last is for a single column, whatever its text holds.
_SEPARATORS = ",;\t|\x1f"


def read_delimited(stream: IO[bytes], name: str, choices: FieldChoices) -> Iterator[Found | Failed]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_RECORD_BYTES))
    blocks = text_blocks(stream)
    first = next(blocks, "")
    dialects = [{"delimiter": each, "skipinitialspace": False} for each in _SEPARATORS]
    dialect = max(dialects, key=lambda each: _fitness(first, each, choices))
    header = _header(_first_rows(first, dialect), choices)
    # Spaces after separators are padding if the header has them too.
    dialect["skipinitialspace"] = any(cell.startswith(" ") for cell in header)
    return records_under_header(_rows(_lines(chain([first], blocks)), dialect, name), choices)


def _first_rows(text: str, dialect: dict[str, Any]) -> list[list[str]]:
    rows = csv.reader(io.StringIO(text, newline=""), **dialect)
    return list(islice((row for row in rows if "".join(row).strip()), HEADER_ROWS))


def _header(rows: list[list[str]], choices: FieldChoices) -> list[str]:
    return max(rows, key=lambda row: header_score(row, choices), default=[])


def _fitness(text: str, dialect: dict[str, Any], choices: FieldChoices) -> tuple[object, ...]:
    """A wrong separator can find a header inside a ruling, but not the rows to go under it."""
    rows = _first_rows(text, dialect | {"skipinitialspace": True})
    header = _header(rows, choices)
    below = rows[rows.index(header) + 1 :] if rows else []
    fitting = sum(len(row) == len(header) for row in below)
    has_text, roles, has_several, _ = header_score(header, choices)
    return has_text, has_several and 2 * fitting >= len(below), roles, has_several, fitting


def _lines(blocks: Iterable[str]) -> Iterator[str]:
    unfinished: list[str] = []
    size = 0
    for block in blocks:
        for line in io.StringIO(block, newline=""):
            unfinished.append(line)
            size += len(line)
            if size > limits.MAX_RECORD_BYTES:
                raise InputError(f"a line is over the limit of {limits.MAX_RECORD_BYTES >> 20} MB")
            if line.endswith(("\r", "\n")):
                yield "".join(unfinished)
                unfinished, size = [], 0
    yield "".join(unfinished)


def _rows(
    lines: Iterator[str], dialect: dict[str, Any], name: str
) -> Iterator[tuple[str, Row] | Failed]:
    """An unclosed quote swallows the rows after it, so they are read again."""
    taken: list[str] = []
    again: deque[str] = deque()

    def feed() -> Iterator[str]:
        while (line := again.popleft() if again else next(lines, None)) is not None:
            taken.append(line)
            yield line

    number = 1
    while True:
        try:
            for row in csv.reader(feed(), strict=True, **dialect):
                yield f"{name}:{number}", row
                number += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            yield Failed(f"{name}:{number}", f"a quote is unclosed or not doubled ({error})")
            again.extendleft(reversed(taken[1:]))
            number += 1
            taken.clear()
