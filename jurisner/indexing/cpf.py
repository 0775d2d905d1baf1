"""Mask CPF numbers, digit for digit, so that offsets stay right."""

import re
from dataclasses import replace
from typing import Any

from jurisner.documents import Document
from jurisner.spelling import INVISIBLE

_GAP = rf"[\s{INVISIBLE}]{{0,3}}"
_DOT = rf"{_GAP}[.,]?{_GAP}"
_CANDIDATE = re.compile(
    rf"\d(?<!\d\d)\d\d{_DOT}\d{{3}}{_DOT}\d{{3}}{_GAP}[-\u2010-\u2015\u2212./]?{_GAP}\d\d(?!\d)"
)
_USUAL_FORM = re.compile(r"\d{3}\.\d{3}\.\d{3}-\d\d")
_NAMED = re.compile(r"c\.?p\.?f", re.IGNORECASE)
_NAME_REACH = 30
_DIGIT = re.compile(r"\d")


def mask_cpf(text: str) -> str:
    """Eleven digits are a CPF if written as one, called one, or right in their check digits."""

    def mask(found: re.Match[str]) -> str:
        number, start = found[0], found.start()
        named = _NAMED.search(text, max(0, start - _NAME_REACH), start)
        if named or _USUAL_FORM.fullmatch(number) or _checks_out(number):
            return _DIGIT.sub("*", number)
        return number

    return _CANDIDATE.sub(mask, text)


def masked(document: Document) -> Document:
    """A precedent's key would spell out a CPF that was taken for its number, so it is dropped."""
    text = mask_cpf(document.text)
    mentions = document.mentions
    if text != document.text:
        mentions = tuple(
            m
            if (shown := text[m.start : m.end]) == m.text
            else replace(
                m, text=shown, keys=tuple(k for k in m.keys if k.startswith(("pessoa:", "org:")))
            )
            for m in mentions
        )
    fields = mask_values(
        {"court": document.court, "metadata": dict(document.metadata), "source": document.source}
    )
    return replace(document, text=text, mentions=mentions, **fields)


def mask_values(value: Any, *, named: bool = False) -> Any:
    """Mask throughout JSON data. A field called CPF loses all digits, zero-padded or not."""
    match value:
        case dict():
            return {
                mask_cpf(name): mask_values(item, named=named or bool(_NAMED.search(name)))
                for name, item in value.items()
            }
        case list():
            return [mask_values(item, named=named) for item in value]
        case str() | int() | float():
            hidden = _DIGIT.sub("*", str(value)) if named else mask_cpf(str(value))
            return value if hidden == str(value) else hidden
    return value


def _checks_out(number: str) -> bool:
    digits = [int(digit) for digit in _DIGIT.findall(number)]
    return all(
        sum(digit * (place + 1 - at) for at, digit in enumerate(digits[:place])) * 10 % 11 % 10
        == digits[place]
        for place in (9, 10)
    )
