"""Numbers as legal writing has them, in plain text."""

import re

MARK = r"(?:(?:n(?:\.? ?º|o|r|um|umero|\.º|\b|(?=\d))s?\.?s?|ns\.?|nos)[ .:]{0,3})"
"""nº in its many spellings."""
WHOLE = r"(?:\d{1,3}(?:\. ?\d{3}(?!\d)){1,2}|\d{1,7})(?!\d)"
ROMAN = r"(?:(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})(?<=[ivxl]))"
OF = r"d[aeo]s? "
HONORIFIC = (
    r"(?:(?:c|e|eg|egr|col|colendo|colenda|egregio|egregia|excelso|excelsa|extinto|proprio)"
    r"(?:\. ?| ))?"
)
COUNTED = re.compile(r" (?:dias|anos|meses|horas|de [a-z]+ de|d[oa] (?:cpc|lei|codigo|cf|clt))\b")
"""What shows that the number before it is a quantity, a day or an article."""

_NOT_DIGITS = re.compile(r"\D+")
_ITEM_NUMBER = re.compile(r"\d\d?(?:\.\d)*(?:\.|\)| -)? ")
_ROMAN_VALUES = {"i": 1, "v": 5, "x": 10, "l": 50}
_ROMAN_PARTS = ((50, "L"), (40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I"))


def digits(written: str) -> str:
    return _NOT_DIGITS.sub("", written).lstrip("0") or "0"


def numbers_a_paragraph(text: str, name_end: int, start: int) -> bool:
    """As the 6 does in "na via do habeas corpus. 6. Na espécie"."""
    ends_sentence = text[name_end:start] in (". ", ": ", '". ', '." ')
    return ends_sentence and _ITEM_NUMBER.match(text, start) is not None


def from_roman(written: str) -> int:
    values = [_ROMAN_VALUES[letter] for letter in written]
    return sum(-v if v < after else v for v, after in zip(values, [*values[1:], 0], strict=True))


def to_roman(number: int) -> str:
    written = ""
    for value, letters in _ROMAN_PARTS:
        times, number = divmod(number, value)
        written += letters * times
    return written


def from_letter(letter: str) -> int:
    return ord(letter) - ord("a") + 1
