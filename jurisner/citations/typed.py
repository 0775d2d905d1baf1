"""A citation as someone types it into a search."""

import datetime
import re

from jurisner.citations.context import Context
from jurisner.citations.dates import date_keys
from jurisner.citations.keys import is_key
from jurisner.citations.knowledge import knowledge
from jurisner.citations.plain import Plain
from jurisner.citations.references import Resolved
from jurisner.citations.resolving import resolve_text
from jurisner.errors import UsageError

MAX_CITATION_CHARACTERS = 1000
_EXAMPLES = (
    '"art. 5º, LV, da CF", "Lei 8.666/93", "Súmula 7 do STJ", "REsp 1.044.558", "STF, HC 126.292"'
)
_DATE_ALONE = re.compile(r" (?:\d[\d/.º-]*+ ?|de |[a-z]{3,9}[ /.])++ ?")


def cite(citation: str) -> list[str]:
    """The keys of a citation, a date, a court's name or a key. A code is read as in force today."""
    if len(citation) > MAX_CITATION_CHARACTERS:
        raise UsageError(f"A citation may have {MAX_CITATION_CHARACTERS:,} characters at most.")
    if is_key(written := citation.strip().lower()):
        return [written]
    plain, resolved = read_typed(citation)
    if resolved:
        _refuse_leftovers(citation, plain, resolved)
        return list(dict.fromkeys(each.key for each in resolved))
    if body := knowledge().body_names.whole(citation):
        return [f"org:{body.word}"]
    dates = date_keys(plain.text, latest_year=datetime.date.today().year)
    if (
        dates
        and "-" in dates[0]
        and _DATE_ALONE.fullmatch(plain.text)
        and len(re.findall(r"[a-z]{3}+[a-z]*", plain.text)) <= len(dates)
    ):
        return dates
    raise UsageError(
        f"{citation!r} is not a citation that can be resolved. An article needs its law, and a "
        f"súmula or an HC its court. Examples: {_EXAMPLES}."
    )


def read_typed(text: str) -> tuple[Plain, list[Resolved]]:
    # Capitals at the start of words, so that "lc 101" and "re 123" read as in a ruling.
    plain = Plain(
        text
        if any(map(str.isupper, text))
        else re.sub(r"\b[a-z]{2,3}(?= ?n?.? ?\d)", lambda w: w[0].upper(), text)
    )
    context = Context(plain, court=None, date=datetime.date.today())
    return plain, resolve_text(context, any_case=True)


def _refuse_leftovers(citation: str, plain: Plain, resolved: list[Resolved]) -> None:
    """A number that gave no key would otherwise widen the search in silence."""
    rest = plain.text
    for start, end in {each.reference for each in resolved}:
        rest = rest[:start] + " " * (end - start) + rest[end:]
    if left := re.search(
        r"\b(?:art|sumula|tema|lei|decreto|inciso|§)[a-z]*\.? ?(?:n\S* )?\d[\d./]*", rest
    ):
        raise UsageError(f"In {citation!r}, {left[0]!r} cannot be resolved. Examples: {_EXAMPLES}.")
