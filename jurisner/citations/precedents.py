"""Read súmulas, temas, orientações and TCU rulings: precedents that a court numbers in a series."""

import re
from functools import partial

from jurisner.citations.courts import court_word, read_body, read_owner
from jurisner.citations.numbers import COUNTED, MARK, OF, ROMAN, WHOLE, digits, numbers_a_paragraph
from jurisner.citations.references import HERE, Precedent
from jurisner.sources.dates import full_year

FIRST_WORDS = (
    "sumula",
    "sumulas",
    "sum",
    "sv",
    "enunciado",
    "enunciados",
    "verbete",
    "verbetes",
    "tema",
    "temas",
    "tese",
    "decisao",
    "oj",
    "ojs",
    "orientacao",
    "orientacoes",
    "acordao",
    "acordaos",
)

_HEAD = re.compile(
    r"(?P<binding>(?:(?:enunciado|verbete) (?:d[ae] )?)?sumulas? vinculantes?|sv"
    r"|(?:enunciado|verbete)s? vinculantes?)\b"
    r"|(?P<sumula>sumulas?\b|sum\b\.?|(?:enunciado|verbete)s? (?:sumular(?:es)?"
    r"|d[ae]s? sumulas?)\b)"
    r"|(?P<administrative>enunciados? administrativos?\b)"
    r"|(?P<statement>(?:enunciado|verbete)s?\b)"
    r"|(?P<tema>(?:temas?|tese(?= (?:n.? )?[\d.]+/st))\b(?:(?P<repetitive> repetitivos?)"
    r"|(?P<general> d[ae] repercussao geral| rg\b))?)"
    r"|(?P<oj>(?:ojs?\b|orientac(?:ao|oes) jurisprudencia(?:l|is))(?P<passing> transitorias?)?)"
    r"|(?P<acordao>acordaos?\b|decisao\b)"
)
_SERIES = {
    "binding": "sumula.vinculante",
    "sumula": "sumula",
    "administrative": "enunciado.administrativo",
    "statement": "enunciado",
    "tema": "tema",
    "oj": "oj",
}
_NUMBER = re.compile(
    rf"[ .:-]{{0,3}}(?:de )?{MARK}?(?P<number>\d\.\d{{3}}|\d{{1,4}})(?:/20\d\d(?=/))?"
    r"(?!\d|[./]\d|%|º)"
    rf'(?:,? (?:(?:itens|item|incisos?) )?"?{ROMAN}\b"?(?:(?:,| e) {ROMAN}\b){{0,9}},?(?= d[oae]))?'
)
_NEXT = re.compile(r"(?:,? e|,|;)(?: d?as?)?(?= )")
_OF_THE_SUMULA = re.compile(r",? da sumula(?P<binding> vinculante)?\b")
_TEMA_SYSTEM = re.compile(
    rf"(?:,? {OF}| ?[/-] ?| )(?:(?:tabela|sistematica|ementario) d[aeo]s? )?"
    r"(?:(?P<stf>repercussao geral|rg\b)|(?:recursos )?(?:especiais )?repetitivos?)"
)
_SECTION = re.compile(
    rf"(?:,? {OF}(?:c\. )?| ?[/-] ?|,? )(?:tst[ /-])?(?:(?:sb?di|subsecao)[ -]{{0,3}}"
    r"(?P<number>ii|i|1|2)\b|(?P<sdc>sdc)\b)"
    r"(?P<passing>[ -]{1,3}t(?:ransitoria)?\b)?"
)
_TCU = r"(?:,? do tribunal de contas da uniao|,? do tcu| ?[/-] ?tcu|,? tcu)"
_RULING = re.compile(
    rf"(?P<before>{_TCU})?[ .:-]{{0,3}}{MARK}?(?P<number>{WHOLE}) ?(?:/|,? de) ?(?P<year>\d{{4}}"
    rf"|\d\d)\b(?P<after>{_TCU})?"
)
_CHAMBER = re.compile(
    rf"(?:,? (?:(?:ambos|todos) )?{OF}| ?[/-] ?|,? \(?)"
    r"(?:(?P<plenario>plenario|p(?![a-z.]))|(?P<primeira>(?:primeira|1[ºa.]{0,2}) ?"
    r"(?:camara|c\b))|(?P<segunda>(?:segunda|2[ºa.]{0,2}) ?(?:camara|c\b)))"
    rf"(?P<after>{_TCU})?"
)
_LONGEST_LIST = 40


def read_precedents(text: str, at: int, *, latest_year: int) -> list[Precedent]:
    if not (head := _HEAD.match(text, at)):
        return []
    if head["acordao"]:
        return _audit_rulings(text, at, head.end(), latest_year)
    series = next(series for name, series in _SERIES.items() if head[name])
    court = "stj" if head["repetitive"] else "stf" if head["general"] or head["binding"] else None
    position = head.end()
    owner_at = partial(_owner, text, series=series, passing=bool(head["passing"]))
    if before := owner_at(position) or court_word(read_body(text, position)):
        court, position = before
    found: list[Precedent] = []
    waiting: list[Precedent] = []  # for the court that closes their list
    while len(found) < _LONGEST_LIST and (number := _NUMBER.match(text, position)):
        start, end = number.start("number"), number.end()
        if numbers_a_paragraph(text, position, start) or (found and COUNTED.match(text, end)):
            break
        of_sumula = _OF_THE_SUMULA.match(text, end)  # as in "enunciado 7 da Súmula do STJ"
        end = of_sumula.end() if of_sumula else end
        owner = owner_at(end if of_sumula and of_sumula["binding"] else number.end())
        end = owner[1] if owner else end
        found.append(
            Precedent(start if found else at, end, series, digits(number["number"]), court)
        )
        waiting.append(found[-1])
        if owner or of_sumula:
            for each in waiting:
                each.court = owner[0] if owner else each.court
                if of_sumula:
                    each.series = "sumula.vinculante" if of_sumula["binding"] else "sumula"
            waiting = []
        if not (more := _NEXT.match(text, end)):
            break
        position = more.end()
    # After a singular head, a further number counts only if a court closes the list.
    is_plural = re.search(r"s\b", head[0])
    return found if is_plural else found[: max(1, len(found) - len(waiting))]


def _owner(text: str, at: int, series: str, *, passing: bool) -> tuple[str, int] | None:
    if series == "oj":
        if not (section := _SECTION.match(text, at)):
            return None
        name = "sdc" if section["sdc"] else "sbdi1" if section["number"] in ("i", "1") else "sbdi2"
        court = read_owner(text, section.end())
        suffix = ".transitoria" if passing or section["passing"] else ""
        return f"tst.{name}{suffix}", court[1] if court else section.end()
    if series == "tema" and (system := _TEMA_SYSTEM.match(text, at)):
        return court_word(read_owner(text, system.end())) or (
            "stf" if system["stf"] else "stj",
            system.end(),
        )
    return court_word(read_owner(text, at), any_body=series == "enunciado")


def _audit_rulings(text: str, start: int, at: int, latest_year: int) -> list[Precedent]:
    """Of audit courts. Each TCU chamber numbers its own, so one with no chamber is left out."""
    found: list[Precedent] = []
    waiting: list[Precedent] = []
    court = None
    kind = "decisao" if text.startswith("decisao", start) else "acordao"
    while len(found) + len(waiting) < _LONGEST_LIST and (ruling := _RULING.match(text, at)):
        number = f"{digits(ruling['number'])}/{full_year(ruling['year'], latest_year)}"
        begins = ruling.start("number") if found or waiting else start
        waiting.append(Precedent(begins, at := ruling.end(), kind, number))
        court = "tcu" if ruling["before"] or ruling["after"] else court
        if chamber := _CHAMBER.match(text, at):
            waiting[-1].end = at = chamber.end()
            court = "tcu" if chamber["after"] else court
            name = (
                "plenario"
                if chamber["plenario"]
                else "primeira.camara"
                if chamber["primeira"]
                else "segunda.camara"
            )
            for each in waiting:
                each.series = f"{kind}.{name}"
            found, waiting = found + waiting, []
        elif (owner := court_word(read_owner(text, at))) and owner[0].startswith(
            ("tce", "tcdf", HERE)
        ):
            court, waiting[-1].end = owner
            found += waiting
            break
        if not (more := _NEXT.match(text, at)):
            break
        at = more.end()
    for each in found:
        each.court = court
    return found
