"""Tell a ruling's own number from those that it cites."""

import re
from collections.abc import Iterator, Sequence

from jurisner.citations.context import Context
from jurisner.citations.finding import find_references
from jurisner.citations.plain import Plain
from jurisner.citations.precedent_keys import resolve_precedents
from jurisner.citations.references import Resolved
from jurisner.documents import Document
from jurisner.spelling import squeeze

_HEADING = 700
_CASE_KEYS = ("caso:", "cnj:")
_NUMBER_FIELD = re.compile(
    r"(?:numero|num|nro?|nu|no?)?(?:d[eo])?(?:processo)?(?:numero|unico|cnj|commascara|formatado)?"
    r"|npu|casenumber"
)
_PARTIES_FOLLOW = re.compile(
    r"[^:]{0,120}?\b(?:relatora?|recorrente|agravante|apelante|impetrante|embargante|requerente"
    r"|reqte|autora?|paciente)(?:\(a\)|\.\(s\))? ?:"
)
_THESE_RECORDS = re.compile(r"\b(?:estes|presentes) autos(?: de| da| do)?[^.]{0,110}$")
_PROSE = re.compile(
    r"\b(?:que|foi|nao|sao|cf|vide|conforme|precedentes?|rel|min|dje?|julgad[oa]|nos termos"
    r"|segundo|aplica)\b|[(;\"]"
)
_HAS_NUMBER = re.compile(r"[A-Z][A-Za-z]+[ _.nº°]+\d|\d{4}\.?\d\.?\d\d\.?\d{4}\b")
_LINE_BREAK = re.compile(r"[\r\n]")


def recorded_numbers(document: Document) -> Iterator[str]:
    """The id, and the fields whose names say that they hold the case's number."""
    yield document.id
    for name, value in document.metadata.items():
        if isinstance(value, str | int) and _NUMBER_FIELD.fullmatch(squeeze(name)):
            yield str(value)[:200]


def recorded_keys(document: Document) -> set[str]:
    """The numbers that a record's fields give to the ruling, which its text may not repeat."""
    written = [value for value in recorded_numbers(document) if _HAS_NUMBER.search(value)]
    if not written:
        return set()
    plain = Plain(" ; ".join(written).replace("_", " "))
    context = Context(plain, court=document.court, date=document.date)
    _, cases = find_references(plain, latest_year=context.latest_year)
    keys = (each.key for each in resolve_precedents(cases, context))
    return {key for key in keys if key.startswith(_CASE_KEYS)}


def own_keys(resolved: Sequence[Resolved], document: Document, context: Context) -> set[str]:
    cases = [each for each in resolved if each.key.startswith(_CASE_KEYS)]
    recorded = {
        re.sub(r"\D", "", run).lstrip("0")
        for value in recorded_numbers(document)
        for run in re.findall(r"\d[\d.-]*", value)
    }
    own = set()
    for case in cases:
        number = re.sub(r"\D", "", case.key.rpartition(":")[2]).lstrip("0")
        if len(number) > 4 and number in recorded:
            own.add(case.key)
    if cases and cases[0].start < _HEADING and _is_heading(cases[0], context):
        first = cases[0]
        own |= {
            case.key
            for case in cases
            if case is first
            or (
                case.key.rpartition(":")[0] != first.key.rpartition(":")[0]
                and case.start < first.end + 40
            )
        }
    text = context.plain.text
    own |= {c.key for c in cases[:3] if _THESE_RECORDS.search(text, max(0, c.start - 130), c.start)}
    return own


def _is_heading(case: Resolved, context: Context) -> bool:
    """A title line: the parties follow, or it names the case in full and stands alone."""
    text, original = context.plain.text, context.plain.original
    if (
        _PARTIES_FOLLOW.match(text, case.end)
        and "(" not in text[max(0, case.start - 30) : case.start]
    ):
        return True
    start, end = context.plain.original_span(case.start, case.end)
    before = _LINE_BREAK.split(original[:start])[-1]
    after, *rest = _LINE_BREAK.split(original[end : end + 400])
    if (
        len(before) > 90
        or len(after) > 45
        or not "".join(rest).strip()
        or after.rstrip().endswith((".", ","))
    ):
        return False
    line = text[max(0, case.start - len(before)) : case.start]
    named_in_full = (
        case.key.startswith("cnj:")
        or len(re.sub(r"[^a-z]", "", line + text[case.start : case.end])) > 11
    )
    return named_in_full and not _PROSE.search(line)
