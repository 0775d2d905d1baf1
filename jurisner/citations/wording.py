"""Keys as a lawyer writes them."""

import re
from string import ascii_lowercase

from jurisner.citations.knowledge import FEDERAL, knowledge
from jurisner.citations.numbers import to_roman

_NORM = re.compile(
    r"urn:lex:br(?:;(?P<place>[^:]+))?:(?P<authority>[^:]+):(?P<kind>[^:]+)(?::(?P<year>\d+);(?P<number>\d+)(?P<issue>-\d+)?)?"
)
_PART = re.compile(r"(art|par|inc|ali|ite)(\d{1,4})(u)?(?:-([1-9]|1\d|2[0-6]))?|cpt")
_SERIES = {
    "sumula": "Súmula",
    "tema": "Tema",
    "enunciado": "Enunciado",
    "enunciado.administrativo": "Enunciado Administrativo",
}
_CHAMBERS = {"plenario": "Plenário", "primeira.camara": "1ª Câmara", "segunda.camara": "2ª Câmara"}
_LOWER_CASE = ("de", "do", "da", "dos", "das", "e")


def name_of(key: str) -> str:
    """A key that names no single thing, such as `sumula:stj`, stays as it is."""
    tables = knowledge()
    norm, _, fragment = key.partition("!")
    if found := _NORM.fullmatch(norm):
        name = _norm_name(norm, found)
        parts = fragment.replace("_cpt_", "_").split("_") if fragment else []
        return ", ".join([name, *map(_part_name, parts)])
    match key.split(":"):
        case ["sumula.vinculante", _, number]:
            return f"Súmula Vinculante {number}"
        case [series, court, number] if series in _SERIES:
            return f"{_SERIES[series]} {_dotted(number)} do {court.upper()}"
        case ["oj", section, number]:
            name = section.removeprefix("tst.").upper().replace("SBDI", "SBDI-")
            return f"OJ {number} da {name.replace('.TRANSITORIA', ' Transitória')}"
        case ["caso", "tcu", kind, number] if kind.removeprefix("acordao.") in _CHAMBERS:
            return f"Acórdão {number}-TCU-{_CHAMBERS[kind.removeprefix('acordao.')]}"
        case ["caso", court, kind, number] if kind in tables.classes:
            return f"{court.upper()}, {tables.classes[kind].names[0]} {_dotted(number)}"
        case ["cnj", number]:
            return f"Processo {number}"
        case ["data", day]:
            return "/".join(reversed(day.split("-")))
        case ["org", word] if word in tables.bodies:
            return tables.bodies[word].names[0]
        case ["pessoa" | "org", words]:
            return " ".join(w if w in _LOWER_CASE else w.title() for w in words.split("."))
    return key


def _norm_name(key: str, found: re.Match[str]) -> str:
    tables = knowledge()
    named = tables.known_norms.get(key)
    # Codes go by their names, and laws by their numbers.
    if named and not (named.name.startswith("Lei ") and key.startswith(FEDERAL)):
        return f"{named.name} de {found['year']}" if len(named.editions) > 1 else named.name
    kind = tables.kinds.get(found["kind"])
    name = kind.names[0] if kind else found["kind"].replace(".", " ").title().replace("cao", "ção")
    if found["number"] and found["kind"] != "constituicao":
        name += f" {_dotted(found['number'])}{found['issue'] or ''}/{found['year']}"
    if key.startswith(FEDERAL):
        return name
    state, _, town = (found["place"] or "").partition(";")
    if town:
        letters = next((uf for uf, s in tables.states.items() if s.place == state), state)
        return f"{name} do Município de {town.replace('.', ' ').title()}/{letters.upper()}"
    states = (f"{s.of} {s.name}" for s in tables.states.values() if s.place == found["place"])
    bodies = (
        f"do {b.word.upper()}" for b in tables.bodies.values() if b.authority == found["authority"]
    )
    return f"{name} {next(states if found['place'] else bodies, found['authority'])}"


def _part_name(part: str) -> str:
    if not (found := _PART.fullmatch(part)):
        return part
    unit, number, sole, letter = found.groups()
    if not unit or sole:
        return "parágrafo único" if sole else "caput"
    suffix = f"-{ascii_lowercase[int(letter) - 1].upper()}" if letter else ""
    if unit == "inc":
        return to_roman(int(number)) + suffix
    if unit == "ali" and 1 <= int(number) <= len(ascii_lowercase):
        return f'"{ascii_lowercase[int(number) - 1]}"'
    word = {"art": "art.", "par": "§"}.get(unit, "item")
    return f"{word} {_dotted(number)}{'º' * (unit != 'ite' and int(number) < 10)}{suffix}"


def _dotted(number: str) -> str:
    return (
        f"{int(number):,}".replace(",", ".") if number.isdecimal() and len(number) < 8 else number
    )
