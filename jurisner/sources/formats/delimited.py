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

_SEPARATORS = ",;\t|"
_HEADER_CHARACTERS = 20_000


def read_delimited(stream: IO[bytes], name: str, choices: FieldChoices) -> Iterator[Found | Failed]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_RECORD_BYTES))
    blocks = text_blocks(stream)
    first = next(blocks, "")
    top = [
        line[:_HEADER_CHARACTERS]
        for line in islice(filter(str.strip, _lines([first])), HEADER_ROWS)
    ]

    def fitness(separator: str) -> tuple[bool, int, int]:
        rows = (
            next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in top
        )
        return max((header_score(row, choices) for row in rows), default=(False, 0, 0))

    separator = max(_SEPARATORS, key=fitness)
    if (
        width := fitness(separator)[2]
    ) == 1:  # one column: nothing separates, whatever its text holds
        separator = "\x1f"
    # Spaces after separators are padding if the header has them too.
    first_row = next((line for line in top if line.count(separator) + 1 == width), "")
    dialect = {"delimiter": separator, "skipinitialspace": f"{separator} " in first_row}
    return records_under_header(_rows(_lines(chain([first], blocks)), dialect, name), choices)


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
