"""Dates as records and users write them."""

import datetime
import re

_MONTHS = ["jan", "fev", "mar", "abr", "mai", "jun", "jul", "ago", "set", "out", "nov", "dez"]
MONTH = (
    r"(?:jan(?:eiro)?|fev(?:ereiro)?|mar(?:co)?|abr(?:il)?|maio?|jun(?:ho)?|jul(?:ho)?|ago(?:sto)?"
    r"|set(?:embro)?|out(?:ubro)?|nov(?:embro)?|dez(?:embro)?)"
)
_TIME = r"(?:[T ]\s*\d{1,2}:\d\d.*)?"
_SPELLINGS = [
    re.compile(rf"(?P<year>\d{{4}})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?){_TIME}"),
    re.compile(rf"(?P<day>\d\d?)[-/.](?P<month>\d\d?)[-/.](?P<year>\d{{4}}){_TIME}"),
    re.compile(r"(?P<year>1[89]\d\d|2[01]\d\d)(?P<month>\d\d)(?P<day>\d\d)"),
]


def parse_date(value: object) -> datetime.date | None:
    """Year first, or day first as in Brazil. None if it is neither."""
    for spelling in _SPELLINGS:
        if found := spelling.fullmatch(str(value).strip()):
            try:
                return datetime.date(int(found["year"]), int(found["month"]), int(found["day"]))
            except ValueError:
                return None
    return None


def month_number(written: str) -> int:
    """From digits, or from a name that `MONTH` matches."""
    return int(written) if written.isdigit() else _MONTHS.index(written[:3]) + 1
