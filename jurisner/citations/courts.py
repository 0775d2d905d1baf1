"""Read the court or body that stands beside a citation."""

import re

from jurisner.citations.knowledge import Body, knowledge
from jurisner.citations.numbers import HONORIFIC, OF
from jurisner.citations.references import HERE

_LINK = re.compile(
    r"(?:,? (?:(?:ambas|ambos|todas|todos),? )?"
    rf"(?:da sumula (?:d[ae] jurisprudencia (?:predominante |dominante )?)?)?{OF}| ?[/-] ?|,? \(?"
    r"|\()"
)
_HONORIFIC = re.compile(HONORIFIC)
_THIS_COURT = re.compile(
    r",? (?:(?:ambas|ambos|todas|todos) )?(?:da sumula (?:d[ae] jurisprudencia )?)?d?est[ae] "
    rf"(?:(?:{HONORIFIC})(?:corte|tribunal|casa|sodalicio)"
    r"(?: superior| de justica| de contas)?\b)?"
)


_THIS_AUDIT_COURT = re.compile(r" ?[/-] ?tce?\b")


def read_body(text: str, at: int) -> tuple[Body, int] | None:
    """With or without a courtesy such as "colendo" before it."""
    names = knowledge().body_names
    return names.read(text, at) or names.read(text, next(_HONORIFIC.finditer(text, at)).end())


def read_owner(text: str, at: int) -> tuple[Body | str, int] | None:
    """What follows a citation: /STJ, do STJ, desta Corte."""
    if this := _THIS_COURT.match(text, at):
        after = this.end() if this[0].endswith(" ") else text.index("est", at) + len("esta ")
        named = read_body(text, after)
        if named and named[1] >= this.end():
            return named
        return None if this[0].endswith(" ") else (HERE, this.end())
    link = _LINK.match(text, at)
    found = read_body(text, link.end()) if link else None
    if not found and (audit := _THIS_AUDIT_COURT.match(text, at)):
        return HERE, audit.end()
    if found and link and link[0].endswith("(") and text.startswith(")", found[1]):
        return found[0], found[1] + 1
    return found


def calls_itself_local(text: str, start: int, end: int) -> bool:
    """Whether the next "this court" is "deste Tribunal de Justiça"."""
    this = _THIS_COURT.search(text, start, end)
    return bool(this and this[0].endswith("tribunal de justica"))


def court_word(
    found: tuple[Body | str, int] | None, *, any_body: bool = False
) -> tuple[str, int] | None:
    """An owner as its word in a key, or as `HERE`."""
    match found:
        case (str(here), end):
            return here, end
        case (Body() as body, end) if body.court or any_body:
            return body.word, end
    return None
