"""Read cases: a class and a number, or a number that says enough by itself."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from jurisner.citations.courts import court_word, read_owner
from jurisner.citations.knowledge import CaseClass, knowledge
from jurisner.citations.numbers import COUNTED, MARK, digits, numbers_a_paragraph
from jurisner.citations.phrases import any_of
from jurisner.citations.plain import Plain
from jurisner.citations.references import Precedent

# Found from the dot before the year, which is quick to scan for.
_CNJ_TAIL = re.compile(r"\. ?((?:19|20)\d\d)\. ?(\d)\.? ?(\d\d)\. ?(\d{4})(?!\d)")
_CNJ_HEAD = re.compile(r"(?<!\d)(?<!\d\.)(\d{1,3}\.\d{3}|\d{1,7}) ?[-.]? ?(\d\d) ?$")
_CNJ_BARE = re.compile(r"[ :(-](\d{7})-?(\d\d)((?:19|20)\d\d)(\d)(\d\d)(\d{4})(?!\d)")
_CNJ_DIGITS = 20
_CNJ_GOES_ON = re.compile(r"(?:[ .-]{1,3}\d{1,4}){0,3}\. ?\d\d\. ?\d{4}(?!\d)|\. \d{4}(?!\d)")
_REGISTER = re.compile(r"/(?<=\D(?:19|20)\d\d/)\d{7}-\d(?!\d)")

_NUMBER = (
    r"(?P<number>\d{1,3}(?:\. ?\d{3}(?!\d)){1,2}+(?![./-]?\d)|\d{1,20}+(?:[./-]\d{1,8}){0,6}+)"
    r"(?![\dº%]|,\d\d\b)"
)
_NEXT = re.compile(rf"(?:,? e|,|;) (?:d?[oa] )?{MARK}?{_NUMBER}")
_IS_DATE = re.compile(r"\d\d?[./-]\d\d?[./-]\d{2,4}")
_CHECK_DIGIT = re.compile(r"(\d{1,3}(?:\.\d{3})+|\d+)-\d")
_STATE = re.compile(r"(?: ?(?P<slash>/) ?| ?- ?| )(?P<letters>[a-z]{2})\b")
_SHORTEST_NAME = 4
_LONGEST_LIST = 40
_PREFIX_REACH = 60


class _Patterns(NamedTuple):
    number: re.Pattern[str]
    incidents_after: re.Pattern[str]
    incidents_before: re.Pattern[str]


def find_bare_numbers(text: str) -> Iterator[Precedent]:
    """CNJ numbers whose check digits are right, and the STJ's registers, as in 2008/0034004-7."""
    for tail in _CNJ_TAIL.finditer(text):
        if head := _CNJ_HEAD.search(text, max(0, tail.start() - 14), tail.start()):
            yield from _checked(head.start(), tail.end(), *head.groups(), *tail.groups())
    for bare in _CNJ_BARE.finditer(text):
        yield from _checked(bare.start(1), bare.end(), *bare.groups())
    for register in _REGISTER.finditer(text):
        start, end = register.start() - 4, register.end()
        number = digits(text[start:end])
        yield Precedent(start, end, "caso", number, "stj", knowledge().classes["registro"])


def _checked(start: int, end: int, sequence: str, check: str, *rest: str) -> Iterator[Precedent]:
    sequence = digits(sequence).zfill(7)
    if int(check) == 98 - int(sequence + "".join(rest) + "00") % 97:
        yield Precedent(start, end, "cnj", f"{sequence}-{check}.{'.'.join(rest)}")


def read_cases(plain: Plain, at: int, *, any_case: bool) -> list[Precedent]:
    """`any_case` admits "re 123" for RE 123, as people type it."""
    text = plain.text
    if not (named := knowledge().class_names.read(text, at)):
        return []
    (case_class, plural), end = named
    name = plain.cased[at:end]
    is_capitalised = name.isupper() or name in (*case_class.names, *case_class.plural)
    if len(name) < _SHORTEST_NAME and not (is_capitalised or any_case):
        return []
    number = _patterns().number.match(text, end)
    if number and numbers_a_paragraph(text, end, number.start("number")):
        return []
    # After a title such as "I. Cabimento da ação direta", a first paragraph follows with no stop.
    if number and " " in name and text[end : end + 4] == " 1. ":
        return []
    found: list[Precedent] = []
    while number and len(found) < _LONGEST_LIST and _is_case_number(number, text, case_class):
        written = number["number"]
        end, has_state = _after_suffixes(plain, number.end())
        is_like_the_first = not found or len(written) > 1 or len(found[0].number) < 3
        if found and not (has_state or (plural and is_like_the_first)):
            break
        # The STF and STJ once added a check digit, which is no part of the number.
        if (checked := _CHECK_DIGIT.fullmatch(written)) and case_class.courts[0] in ("stf", "stj"):
            written = checked[1]
        # In running prose, a short bare number after a class's name is more often a page's.
        is_bare = len(written) < 3 and not has_state and number.start("number") == named[1] + 1
        weak = (
            len(name) > _SHORTEST_NAME
            and not has_state
            and (case_class.common or (is_bare and name.islower()))
        )
        start = number.start("number") if found else _with_incidents(text, at)
        found.append(Precedent(start, end, "caso", digits(written), None, case_class, weak))
        if owner := court_word(read_owner(text, end)):
            found[-1].end = end = owner[1]
            for each in found:
                each.court = each.court or owner[0]
        number = _NEXT.match(text, end)
    return found


def _is_case_number(number: re.Match[str], text: str, case_class: CaseClass) -> bool:
    written = number["number"]
    if _IS_DATE.fullmatch(written) or COUNTED.match(text, number.end()):
        return False
    # A CNJ number, even a mistyped one or one that a line break has cut, is no class's number.
    if sum(map(str.isdigit, written)) >= _CNJ_DIGITS or _CNJ_TAIL.search(written):
        return False
    if case_class.word == "cc":  # also the Código Civil: CC 2002, CC 186
        return len(digits(written)) > 4 or text.startswith("/", number.end())
    return case_class.word != "registro" and not _CNJ_GOES_ON.match(text, number.end())


def _after_suffixes(plain: Plain, end: int) -> tuple[int, bool]:
    """Past the state and the incidents, in either order; and whether a state was there."""
    has_state = False
    for _ in range(2):
        state = _STATE.match(plain.text, end)
        if (
            state
            and state["letters"] in knowledge().states
            and (state["slash"] or plain.cased[end : state.end()].isupper())
        ):
            end, has_state = state.end(), True
        elif incidents := _patterns().incidents_after.match(plain.text, end):
            end = incidents.end()
    return end, has_state


def _with_incidents(text: str, at: int) -> int:
    if not text.endswith((" no ", " na ", " nos ", " nas ", "-"), 0, at):
        return at
    found = _patterns().incidents_before.search(text, max(0, at - _PREFIX_REACH), at)
    return found.start() if found else at


@cache
def _patterns() -> _Patterns:
    incident = any_of(knowledge().words["incidents"])
    suffix = rf"(?:[ -]{{1,3}}(?!e\b){incident}\b){{1,4}}"
    return _Patterns(
        re.compile(rf'(?:{suffix})?[ .:"-]{{0,3}}(?:de (?=n))?{MARK}?{_NUMBER}'),
        re.compile(rf"{suffix}(?![ .]{{0,2}}(?:n[oa]s? |\d))"),
        re.compile(rf"\b(?:tst-)?(?:(?!e ){incident}(?:-| n[oa]s? )){{0,6}}$"),
    )
