"""XLSX workbooks: every sheet that has a column of text."""

import datetime
import io
import re
import warnings
from collections.abc import Iterator
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from jurisner.errors import InputError
from jurisner.sources.field_names import FieldChoices
from jurisner.sources.formats.tables import Row, records_under_header
from jurisner.sources.outcomes import Failed, Found, Skipped

_ZERO_PADDED = re.compile(r"0{2,}")
_EXACT_DIGITS = 10**15
_WIDEST = 1000


def read_workbook(
    data: bytes, name: str, choices: FieldChoices
) -> Iterator[Found | Failed | Skipped]:
    warnings.simplefilter("ignore")  # about styles, which are not read
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    refusals = {}
    has_records = False
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs record a wrong size, which would hide rows
        place = f"{name}:{sheet.title}"
        try:
            for found in records_under_header(_rows(sheet, place), choices):
                has_records = True
                yield found
        except InputError as error:
            refusals[place] = str(error)
    for place, reason in refusals.items():
        yield (
            Skipped(place, "a sheet with no text column") if has_records else Failed(place, reason)
        )


def _rows(sheet: Any, place: str) -> Iterator[tuple[str, Row]]:
    width = 0
    for number, cells in enumerate(sheet.iter_rows(), 1):
        values = [_value(cell) for cell in cells[:_WIDEST]]
        width = max(width, len(values))
        yield f"{place}:{number}", values + [None] * (width - len(values))


def _value(cell: Any) -> object:
    match value := cell.value:
        case str():
            return unescape(value)
        case datetime.datetime() if value.time() == datetime.time():
            return value.date().isoformat()
        case bool():
            return value
        case int() | float() if value == int(value) and abs(value) < _EXACT_DIGITS:
            padded = _ZERO_PADDED.fullmatch(cell.number_format or "")
            return str(int(value)).zfill(len(padded[0])) if padded else int(value)
    return value
