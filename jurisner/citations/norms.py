"""Read a norm: by name, by kind and number, or as "the same law"."""

import re
from functools import cache

from jurisner.citations.courts import read_body, read_owner
from jurisner.citations.knowledge import Kind, NamedNorm, knowledge
from jurisner.citations.numbers import MARK, OF, digits, numbers_a_paragraph
from jurisner.citations.phrases import any_of, words_of
from jurisner.citations.plain import Plain
from jurisner.citations.references import Norm
from jurisner.sources.dates import MONTH, full_year

_NEWER = r"nov[oa]|novel|atual|vigente|em vigor"
_OLDER = r"antig[oa]|revogad[oa]|anterior|vetust[oa]"
_AGE_BEFORE = re.compile(rf"(?:(?P<newer>{_NEWER})|{_OLDER}) ")
_AGE_AFTER = re.compile(rf" (?:(?P<newer>{_NEWER})|{_OLDER})\b")
_NATIONAL = re.compile(r" (?:brasileir[oa]|patri[oa]|nacional)\b")
_EDITION_YEAR = re.compile(
    r"(?: ?[/-] ?| de |,? \(?| ?(?=\d))(1\.?[89]\d\d|2\.?0\d\d|\d\d)(?![\dº]|[./-]\d)"
)

_SPHERE = re.compile(
    r",? (?:(?:amb|tod)[oa]s )?\(?(?:(?P<federal>federa(?:l|is)|naciona(?:l|is))"
    r"|(?P<municipal>municipa(?:l|is)|d[oe] municipio|deste municipio)"
    r"|(?P<distrital>distrita(?:l|is))|(?P<estadual>estadua(?:l|is)|d[oe] estado|deste estado)"
    r"|(?P<local>loca(?:l|is)|paulista|paulistana|mineira|gaucha|catarinense|paranaense|fluminense|carioca|baiana|goiana|capixaba|cearense|potiguar|pernambucana|alagoana))\b"
)
_OF = re.compile(f",? {OF}")
_TOWN = re.compile(
    r" (?:d[eoa]|D[EOA]) (?P<name>[A-Z][A-Za-z]++(?:[ -](?:d[aeo]s? )?[A-Z][A-Za-z]{2,}+"
    r"| D[AEO]\b){0,5})"
    r"(?: ?[/(-] ?(?P<state>[A-Z]{2})\b)?"
)
_STATE_LETTERS = re.compile(r"(?: ?/ ?|-)([a-z]{2})\b(?!\.?[a-z])")
_NUMBER = re.compile(
    rf"[ .:/-]{{0,3}}(?:de (?=n))?(?P<mark>{MARK})?(?P<number>\d{{1,3}}\. ?\d{{3}}|\d{{1,6}})"
    r"(?!\d|\.\d|,\d\d\b|%)"
    r"(?:-(?P<issue>\d\d?)(?![\d.]))?º?"
    r"(?: ?/ ?(?P<year>[12][. ]?\d{3}|\d\d)(?!\d|/\d)(?:,? de \d\d?º? de [a-z]+ de \d{4})?"
    rf"|,? de (?:\d\d?(?:\.?º|o)? ?(?:de |[./-] ?)(?:{MONTH}|\d\d?) ?(?:de |[./-] ?)"
    r"(?P<dated>[12]\.?\d{3}|\d\d)"
    rf"|(?:{MONTH} de )?(?P<of_year>[12]\.?\d{{3}}))(?!\d))?"
)
_NEXT_NUMBER = re.compile(r"(?:,? e|,|;)(?= )")
_RULES = re.compile(r"regimento interno\b|ri(?=[ /-]?(?:st|t[a-z]))")
_SAME = re.compile(
    r"(?:(?:ja )?(?:mesm|referid|citad|aludid|mencionad|supracitad|precitad|sobredit|dit)[oa] "
    r"(?P<what>lei|diploma|codigo|codex|estatuto|decreto|norma|texto|caderno|carta|resolucao|regimento)"
    r"|(?P<first>lei|diploma|codigo)(?: legal)? (?:supra)?(?:citad|referid|mencionad)[oa])"
    r"(?:[ -]lei| legal| normativo| processual| complementar)?\b"
)
FIRST_WORDS = (
    *(["novo", "nova", "atual", "antigo", "antiga", "revogado", "revogada", "regimento", "ri"]),
    "ristf",
    "ristj",
    "ritst",
    "ritse",
    "ristm",
    "ritcu",
)


def read_norms(plain: Plain, at: int, *, latest_year: int) -> list[Norm]:
    """The norm that starts at `at`, and any that share its kind: Leis 8.666/93 e 9.784/99."""
    text, tables = plain.text, knowledge()
    if same := _SAME.match(text, at):
        # "Da referida Lei 8.666" names its law after all.
        outright = (
            read_norms(plain, same.start("what"), latest_year=latest_year) if same["what"] else []
        )
        if outright and outright[0].end > same.end():
            return outright
        return [Norm(at, same.end(), special=same["what"] or same["first"], repeats=True)]
    if (rules := _RULES.match(text, at)) and (norm := _rules(text, at, rules.end())):
        return [norm]
    age = _AGE_BEFORE.match(text, at)
    start = age.end() if age else at
    named, kind = tables.norm_names.read(text, start), tables.kind_names.read(text, start)
    if kind and (not kind[0][1] or plain.cased[start].isupper()):
        numbered = _numbered(plain, start, kind[1], kind[0][0], kind[0][1], latest_year)
        if numbered and (not named or numbered[0].end > named[1]):
            return numbered
    if not named or (text[at : named[1]] in tables.states and text.endswith(("/", "-"), 0, at)):
        return []  # in Fortaleza/CE, a state and not a code
    return [_named(plain, at, named[1], *named[0], age)]


def _rules(text: str, start: int, end: int) -> Norm | None:
    """A court's standing rules: Regimento Interno do STJ, RISTJ."""
    owner = read_owner(text, end) or read_body(text, end)
    if not owner and end - start == len("ri"):
        return None
    issuer, end = owner or (None, end)
    return Norm(start, end, special="regimento.interno", issuer=issuer)


def _named(
    plain: Plain, start: int, end: int, named: NamedNorm, weak: bool, age: re.Match[str] | None
) -> Norm:
    text = plain.text
    norm = Norm(start, end, named=named, weak=weak)
    if foreign := _foreign().match(text, end):
        norm.sphere, norm.end = "foreign", foreign.end()
        return norm
    if _read_sphere(plain, norm) and norm.sphere != "federal":
        is_constitution = text.startswith(("constituicao", "carta"), age.end() if age else start)
        norm.special = "constituicao" if is_constitution else None
        norm.weak = False
        return norm
    if national := _NATIONAL.match(text, norm.end):
        norm.end = national.end()
    editions = [e for e in named.editions if not e.by_name_only]
    if year := _EDITION_YEAR.match(text, norm.end):
        written = year[1].replace(".", "")
        # A code is also called by the year in which it took effect.
        for edition in named.editions:
            if any(str(y).endswith(written) for y in (edition.year, edition.since.year)):
                norm.key, norm.end, norm.weak = edition.key, year.end(), False
        if not norm.key and len(written) == 4 and year[0].startswith((" de", "/")):
            norm.sphere, norm.end = "foreign", year.end()
    elif after := _AGE_AFTER.match(text, norm.end):
        age, norm.end = after, after.end()
    if age and len(editions) > 1 and not norm.key and not norm.sphere:
        norm.age = "newer" if age["newer"] else "older"
    return norm


def _numbered(plain: Plain, start: int, at: int, kind: Kind, weak: bool, latest: int) -> list[Norm]:
    text = plain.text
    sphere = (kind.spheres or {}).get(text[start:at])
    shared = Norm(
        start, at, kind=kind, sphere=sphere, issuer=knowledge().bodies.get(kind.issuer or "")
    )
    _read_maker(plain, shared)
    norms: list[Norm] = []
    at = shared.end
    while (number := _NUMBER.match(text, at)) and not numbers_a_paragraph(
        text, at, number.start("number")
    ):
        year = number["year"] or number["dated"] or number["of_year"]
        is_plural = text[start : shared.end].split()[0].endswith("s")
        if norms and not (year or (is_plural and (number["mark"] or "." in number["number"]))):
            break
        norm = Norm(
            norms[-1].end + 2 if norms else start,
            number.end(),
            kind=kind,
            weak=weak and not year,
            number=digits(number["number"]) + (f"-{number['issue']}" if number["issue"] else ""),
            year=full_year(year, latest) if year else None,
            sphere=shared.sphere,
            state=shared.state,
            town=shared.town,
            issuer=shared.issuer,
        )
        norms.append(norm)
        if _read_maker(plain, norm) and norm.sphere != "federal":
            for earlier in norms[:-1]:
                if earlier.sphere in (None, norm.sphere) and not (earlier.issuer or earlier.state):
                    earlier.sphere, earlier.issuer = norm.sphere, norm.issuer
                    earlier.state, earlier.town = norm.state, norm.town
            break
        if not (more := _NEXT_NUMBER.match(text, norm.end)):
            break
        at = more.end()
    return norms


def _read_maker(plain: Plain, norm: Norm) -> bool:
    text = plain.text
    if not (norm.kind and norm.kind.issued):
        return _read_sphere(plain, norm)
    if found := read_owner(text, norm.end) or read_body(text, norm.end):
        norm.issuer, norm.end = found
    return bool(found)


def _read_sphere(plain: Plain, norm: Norm) -> bool:
    """Estadual, do Município de…, do Paraná, /SP."""
    text, tables, before = plain.text, knowledge(), norm.end
    # In "condenação, pela Lei 8.429/92, do Município de X", the town is not the law's.
    if text.startswith(",", before) and _is_surely_federal(norm):
        return False
    if sphere := _SPHERE.match(text, norm.end):
        norm.sphere, norm.end = sphere.lastgroup, sphere.end()
        if norm.sphere == "distrital":
            norm.sphere, norm.state = "estadual", "df"
    if sphere and sphere[0].endswith("municipio") and (town := read_town(plain, norm.end)):
        norm.town, norm.state, norm.end = town
    if norm.sphere in (None, "estadual"):
        of, letters = _OF.match(text, norm.end), _STATE_LETTERS.match(text, norm.end)
        if of and (state := tables.state_names.read(text, of.end())):
            norm.sphere, (norm.state, norm.end) = "estadual", state
        elif letters and letters[1] in tables.states:
            norm.sphere, norm.state, norm.end = "estadual", letters[1], letters.end()
    return norm.end > before


def _is_surely_federal(norm: Norm) -> bool:
    if not (norm.kind and norm.number):
        return norm.named is not None
    return norm.year is not None and norm.year == norm.kind.year_of(int(norm.number.split("-")[0]))


def read_town(plain: Plain, at: int) -> tuple[str, str | None, int] | None:
    """What follows "Município": the town's word in a key, its state if given, and the end."""
    if not (town := _TOWN.match(plain.cased, at)):
        return None
    state = town["state"].lower() if town["state"] else None
    if state not in knowledge().states:
        # In capitals, nothing but the state shows where the name ends.
        return (
            None
            if town["name"].isupper()
            else (".".join(words_of(town["name"])), None, town.end("name"))
        )
    return ".".join(words_of(town["name"])), state, town.end()


@cache
def _foreign() -> re.Pattern[str]:
    return re.compile(rf" {any_of(knowledge().words['foreign'])}\b")
