"""Differences of spelling that carry no meaning, for the recogniser and the index alike."""

import re
import unicodedata

# Both are the insides of regular-expression character classes.
COMBINING_MARKS = r"\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe00-\ufe0f\ufe20-\ufe2f"
INVISIBLE = r"\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufeff"

LETTER_RUN = rf"[^\W_]++(?:[{INVISIBLE}]*+(?:[^\W_]|[{COMBINING_MARKS}])++)*+"
"""Letters and digits, with any separate accents and soft hyphens among them."""

_UNSPOKEN = re.compile(f"[{COMBINING_MARKS}{INVISIBLE}]+")
_NOT_LETTERS = re.compile(r"[\W_]+")


def fold(text: str) -> str:
    """Lower case, without accents or invisible characters."""
    if text.isascii():
        return text.lower()
    return _UNSPOKEN.sub("", unicodedata.normalize("NFKD", text).lower())


def squeeze(name: str) -> str:
    """Only the letters and digits, folded: TJ-SP is tjsp."""
    return _NOT_LETTERS.sub("", fold(name))
