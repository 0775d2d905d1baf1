"""Dates in rulings, as ISO."""

import datetime
import re

from jurisner.sources.dates import MONTH, full_year, month_number

_DATES = [
    re.compile(
        r"(?<![\d.])(?P<day>\d\d?)(?:\.?º|o)?(?: \([a-z ]{2,20}\))?(?: dias? do mes)?"
        rf"(?: de |[ /.-]){{1,2}}(?P<month>{MONTH})\.?(?: do ano)?(?: de |,? |[/.-])"
        r"(?P<year>\d\.?\d{3})(?!\d)"
    ),
    re.compile(
        r"(?<![\d.])(?P<day>\d\d?)(?:\.?º|o)? ?[/.-] ?(?P<month>\d\d?) ?[/.-] ?(?P<year>\d{4}"
        r"|\d\d)(?!\d)"
    ),
    re.compile(r"(?<![\d.])(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)(?!\d)"),
    re.compile(rf"\b(?P<month>{MONTH})\.?(?: do ano)?(?: de |[ /.-])(?P<year>\d{{4}})(?!\d)"),
    re.compile(r"(?<![\d./-])(?P<month>\d\d?)/(?P<year>\d{4})(?![\d/])"),
    re.compile(r"(?<![\d./-])(?P<year>(?:19|20)\d\d)(?![\d/])"),
]
_FULL_DATE = re.compile(rf"(?:/\d\d?/|\.\d\d?\.| de {MONTH} de )(?:19|20)\d\d(?![\d.]\d)")
_FIRST_YEAR, _LAST_YEAR = 1500, 2100


def date_keys(text: str, *, latest_year: int) -> list[str]:
    """The dates in some plain text, each as exact as it is written. 31/02 gives none."""
    keys = []
    for spelling in _DATES:
        for found in spelling.finditer(text):
            parts = found.groupdict()
            month = month_number(parts["month"]) if "month" in parts else 1
            try:
                day = datetime.date(
                    full_year(parts["year"], latest_year), month, int(parts.get("day", 1))
                )
            except ValueError:
                continue
            if _FIRST_YEAR <= day.year <= _LAST_YEAR:
                keys.append((found.start(), "data:" + day.isoformat()[: 1 + 3 * len(parts)]))
        text = spelling.sub(lambda found: " " * len(found[0]), text)
    return [key for _, key in sorted(keys)]


def full_dates(text: str) -> list[datetime.date]:
    """The dates of a long text that have a day and a four-digit year."""
    around = {text[max(0, found.start() - 4) : found.end()] for found in _FULL_DATE.finditer(text)}
    keys = (key for each in around for key in date_keys(each, latest_year=_LAST_YEAR))
    return [
        datetime.date.fromisoformat(key.removeprefix("data:"))
        for key in keys
        if key.count("-") == 2
    ]
