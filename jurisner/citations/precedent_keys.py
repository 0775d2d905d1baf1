"""Give precedents their keys. An unnamed court comes from the passage, then from the document."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from jurisner.citations.context import Context
from jurisner.citations.courts import calls_itself_local
from jurisner.citations.knowledge import Body, CaseClass, knowledge
from jurisner.citations.references import HERE, PRECEDENT, Precedent, Resolved

_REACH = 220
_REACH_BEFORE_A_CASE = 45
_SENTENCE_END = re.compile(r'(?:[a-z]{5}|[)\d"]|[A-Z]{2}(?<!MIN)(?<!REL)(?<!DES))\. (?=[A-Z"])|;')
_STJ_PANEL = re.compile(
    r"\b(?:(?:terceira|quarta|quinta|sexta|[3-6]\.?[ºa]?) turma"
    r"|(?:primeira|segunda|terceira|[1-3]\.?[ºa]?) secao|corte especial)\b"
)
_STF_PANEL = re.compile(r"\b(?:pleno|plenario)\b")
_FIRST_PANELS = re.compile(r"\b(?:primeira|segunda|[12]\.?[ºa]?) turma\b")
_STF_INCIDENT = re.compile(r"\d[ -]{1,3}(?:agr|qo|rg|ed|mc)\b|[a-z]-(?:agr|qo|rg|mc) ")
_STF_NUMBER = re.compile(r" \d{3}\.?\d{3}(?![\d.-]*\d)")
_MINISTER = re.compile(r"\bmin(?:istr[oa])?\b")
_APPEAL_JUDGE = re.compile(r"\bdes(?:embargadora?|a)?\b|\bcamara\b|\bturma (?:recursal|civel|de r)")
_HIGH_COURTS = ("stf", "stj", "tst", "tse", "stm", "tcu")
_AUDIT_RULINGS = ("acordao", "decisao")
_TEMA_CUES = {"repercussao geral": "stf", "repetitivo": "stj"}
_CRIMINAL = ("hc", "rhc")
_LONGEST_HIGH_COURT_NUMBER = 7

Bounds = tuple[int, int]
"""Where the precedent before ends, and the one after starts."""


def resolve_precedents(precedents: Sequence[Precedent], context: Context) -> Iterator[Resolved]:
    ends = [0, *(each.end for each in precedents)]
    starts = [*(each.start for each in precedents[1:]), len(context.plain.text)]
    bounds = zip(ends, starts, strict=False)
    courts = [_from_passage(*pair, context) for pair in zip(precedents, bounds, strict=False)]
    elsewhere: defaultdict[object, set[str]] = defaultdict(set)
    for precedent, court in zip(precedents, courts, strict=True):
        if court and (precedent.court or precedent.case_class):
            elsewhere[_identity(precedent)].add(court)
    for precedent, court in zip(precedents, courts, strict=True):
        if not court and not precedent.court:
            told = elsewhere[_identity(precedent)] or {_from_document(precedent, context) or ""}
            court = min(told) if len(told) == 1 else None
        if key := _key(precedent, court):
            span = (precedent.start, precedent.end)
            yield Resolved(key, PRECEDENT, *span, span, needs_mention=precedent.weak)


def _identity(precedent: Precedent) -> object:
    series = "sumula" if precedent.series == "enunciado" else precedent.series
    return series, precedent.case_class, precedent.number


def _key(precedent: Precedent, court: str | None) -> str | None:
    series, number, case_class = precedent.series, precedent.number, precedent.case_class
    if series == "cnj":
        return f"cnj:{number}"
    if not court:
        return None
    if case_class:
        word = (case_class.called or {}).get(_level(knowledge().bodies[court]), case_class.word)
        return f"caso:{court}:{word}:{number}"
    if series.startswith(_AUDIT_RULINGS):
        is_whole = "." in series if court == "tcu" else court.startswith("tc")
        return f"caso:{court}:{series}:{number}" if is_whole else None
    if series == "enunciado" and knowledge().bodies[court].court:
        series = "sumula"
    return f"{series}:{court}:{number}"


def _level(court: Body) -> str:
    return "local" if court.is_local else court.word


def _may_issue(court: Body, precedent: Precedent) -> bool:
    if precedent.case_class:
        return _level(court) in _hearing(precedent, precedent.case_class)
    if precedent.series == "tema":
        return court.word in ("stf", "stj", "tst", "tnu")
    return precedent.series not in ("oj", "enunciado")


def _hearing(case: Precedent, case_class: CaseClass) -> Sequence[str]:
    """A long number is not the STF's or the STJ's, even for an ADI."""
    if len(case.number) <= _LONGEST_HIGH_COURT_NUMBER:
        return case_class.courts
    return [court for court in case_class.courts if court not in ("stf", "stj")] or ["local"]


def _from_passage(precedent: Precedent, bounds: Bounds, context: Context) -> str | None:
    if precedent.series == "sumula.vinculante":
        return "stf" if precedent.court in (None, HERE, "stf") else None
    if precedent.court == HERE:
        # A high court quotes lower ones, whose "this court" is not the document's.
        is_local = calls_itself_local(context.plain.text, precedent.start, precedent.end + _REACH)
        here = context.court
        return here.word if here and (here.is_local or not is_local) else None
    if precedent.court or precedent.series == "cnj":
        return precedent.court
    if precedent.case_class:
        hearing = _hearing(precedent, precedent.case_class)
        if len(hearing) == 1 and hearing[0] != "local":
            return hearing[0]
    start, end = _sentence(precedent, bounds, context.plain.cased)
    if precedent.case_class:
        start = max(start, precedent.start - _REACH_BEFORE_A_CASE)
        end = next((at for at in [context.plain.text.find(")", precedent.end, end)] if at > 0), end)
    nearest = context.courts_between(start, precedent.start)[::-1]
    nearest += context.courts_between(precedent.end, end)
    named = [court.word for court in nearest if _may_issue(court, precedent)]
    if precedent.case_class:
        return (
            named[0]
            if named
            else _from_details(precedent, precedent.case_class, context.plain.text, end)
        )
    if precedent.series == "tema":
        sentence = context.plain.text[start:end]
        if "respectivamente" in sentence:
            return None
        named += [court for cue, court in _TEMA_CUES.items() if cue in sentence]
    return named[0] if len(set(named)) == 1 else None


def _from_details(case: Precedent, case_class: CaseClass, text: str, end: int) -> str | None:
    """A panel's name, or the place of an incident, can belong to one court alone."""
    details, hearing = text[case.end : end], _hearing(case, case_class)
    if _APPEAL_JUDGE.search(details) and not _MINISTER.search(details):
        return None
    if "stj" in hearing and _STJ_PANEL.search(details):
        return "stj"
    # The STJ's first two panels hear no criminal cases.
    only_stf_panels = case_class.word in _CRIMINAL or "stj" not in hearing
    if "stf" in hearing and (
        _STF_PANEL.search(details)
        or (case_class.word == "ai" and _STF_NUMBER.search(text, case.start, case.end))
        or _STF_INCIDENT.search(text, case.start, case.end)
        or (only_stf_panels and _FIRST_PANELS.search(details))
    ):
        return "stf"
    return None


def _sentence(precedent: Precedent, bounds: Bounds, cased: str) -> tuple[int, int]:
    """Short of the neighbouring precedents, whose courts are their own."""
    start = min(precedent.start, max(bounds[0], precedent.start - _REACH))
    for stop in _SENTENCE_END.finditer(cased, max(0, start - 2), precedent.start + 1):
        start = stop.end()
    end = min(bounds[1], precedent.end + _REACH)
    after = _SENTENCE_END.search(cased, precedent.end - 2, end)
    return start, after.end() if after else end


def _from_document(precedent: Precedent, context: Context) -> str | None:
    court, text = context.court, context.plain.text
    if precedent.series.startswith(_AUDIT_RULINGS) and not court:
        return "tcu" if context.names_the_tcu else None
    if not court or not _may_issue(court, precedent):
        return None
    if precedent.case_class:
        by_a_minister = _MINISTER.search(text, precedent.end, precedent.end + 40)
        return None if court.is_local and by_a_minister else court.word
    if precedent.series == "tema" and court.word != "stf" and context.speaks_of_stf_temas:
        return None
    # Lower courts cite the high courts' súmulas more often than their own.
    is_borrowed = precedent.series == "sumula" and int(precedent.number) in court.borrows
    return court.word if court.word in _HIGH_COURTS and not is_borrowed else None
