"""Dates as records and users write them: year first, or day first as in Brazil."""

import datetime
import re

from jurisner.spelling import fold

_MONTHS = ["jan", "fev", "mar", "abr", "mai", "jun", "jul", "ago", "set", "out", "nov", "dez"]
_ENGLISH = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
MONTH = (
    r"(?:jan(?:eiro)?|fev(?:ereiro)?|mar(?:co)?|abr(?:il)?|maio?|jun(?:ho)?|jul(?:ho)?|ago(?:sto)?"
    r"|set(?:embro)?|out(?:ubro)?|nov(?:embro)?|dez(?:embro)?)"
)
_NAME = rf"(?P<month>{'|'.join(_MONTHS + _ENGLISH)})[a-z]{{0,6}}\.?"
_YEAR = r"(?P<year>1[89]\d\d|2[01]\d\d)"
_ANY_YEAR = r"(?P<year>\d{4}|\d\d)"
# Words may stand before a date, as in "DJE DATA:25/05/2022", and a time or a page after it.
_SPELLINGS = [
    re.compile(rf"(?:\D*[ :]|')?{date}(?:[t ,].*)?", re.DOTALL)
    for date in (
        rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        rf"(?P<day>\d\d?)[-/.](?P<month>\d\d?)[-/.]{_ANY_YEAR}",
        rf"{_YEAR}(?P<month>[01]\d)(?P<day>\d\d)(?:\d{{6}})?",
        rf"(?P<day>\d\d?)o?(?: de |[-/. ]){_NAME}(?: de |[-/. ]){_ANY_YEAR}",
        rf"{_NAME} (?P<day>\d\d?),? {_YEAR}",
    )
]
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")
_LAST_SHORT_YEAR = 2049
_BRASILIA = datetime.timedelta(hours=-3)
_SPREADSHEET_DAYS = range(10_000, 80_000)
_EPOCH_MILLISECONDS = range(10**11, 4 * 10**12)
_EPOCH_SECONDS = range(3 * 10**8, 4 * 10**9)


def parse_date(value: object) -> datetime.date | None:
    written = fold(str(value)[:100]).strip()
    for spelling in _SPELLINGS:
        if found := spelling.fullmatch(written):
            year = full_year(found["year"], _LAST_SHORT_YEAR)
            try:
                return datetime.date(year, month_number(found["month"]), int(found["day"]))
            except ValueError:
                return None
    return (
        _from_count(int(float(written.replace(",", ".")))) if _NUMBER.fullmatch(written) else None
    )


def _from_count(count: int) -> datetime.date | None:
    if count in _SPREADSHEET_DAYS:
        return datetime.date(1899, 12, 30) + datetime.timedelta(count)
    if count not in _EPOCH_MILLISECONDS and count not in _EPOCH_SECONDS:
        return None
    seconds = count if count in _EPOCH_SECONDS else count // 1000
    moment = datetime.datetime.fromtimestamp(seconds, datetime.UTC)
    # A bare day is stored as midnight, in UTC or in Brasília, where summer time made it 02:00 UTC.
    return (moment if seconds % 86_400 in (0, 7200) else moment + _BRASILIA).date()


def month_number(written: str) -> int:
    if written.isdigit():
        return int(written)
    return (_MONTHS + _ENGLISH).index(written[:3]) % 12 + 1


def full_year(written: str, latest: int) -> int:
    """A year of two digits is the last such one up to `latest`."""
    year = int(written.replace(".", "").replace(" ", ""))
    return year if year > 99 else latest - (latest - year) % 100
