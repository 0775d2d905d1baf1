"""Keys for people and bodies."""

import re
from functools import cache, lru_cache

from jurisner.citations.knowledge import knowledge
from jurisner.citations.phrases import any_of
from jurisner.spelling import fold

_CACHED_NAMES = 50_000
_LONGEST_SLUG = 200
# A CPF or CNPJ is no part of a name, and must not reach the index through its key.
_REGISTRATION = re.compile(r"\b(?:cpf|cnpj)\b.*|\d[\d\s.,/-]{9,}.*", re.DOTALL)
_ORDINAL = re.compile(r"\.?[ºª°]")
_WORD = re.compile(r"[^\W_]+")
_ACRONYM_APART = re.compile(r"\s[-–—]\s|[()]")


def slug(name: str) -> str:
    """Folded words with dots between."""
    return ".".join(
        _WORD.findall(_REGISTRATION.sub("", fold(_ORDINAL.sub("", name[: 4 * _LONGEST_SLUG]))))
    )[:_LONGEST_SLUG]


@lru_cache(_CACHED_NAMES)
def person_key(name: str) -> str | None:
    words = _trimmings()[0].sub("", slug(name))
    return f"pessoa:{words}" if words else None


@lru_cache(_CACHED_NAMES)
def body_key(name: str) -> str | None:
    """A known body's acronym, or else the name without its company suffix."""
    names = knowledge().body_names
    _, courtesy, suffixes = _trimmings()
    parts = [
        suffixes.sub("", courtesy.sub("", slug(part)))
        for part in (name, *_ACRONYM_APART.split(name))
    ]
    known = [
        names.whole(part.replace(".", " ")) or names.whole(part.replace(".", ""))
        for part in parts
        if part
    ]
    if known and known[0]:
        return f"org:{known[0].word}"
    if len(set(known[1:])) == 1 and known[1]:  # the name and its acronym, side by side
        return f"org:{known[1].word}"
    return f"org:{parts[0]}" if parts[0] else None


@cache
def _trimmings() -> tuple[re.Pattern[str], ...]:
    words = knowledge().words
    suffixes = any_of(suffix.replace(" ", ".") for suffix in words["company_suffixes"])
    return (
        re.compile(rf"^(?:{any_of(words['titles'])}(?:\.a)?(?:\.|$))+"),
        re.compile(r"^(?:c|e|eg|col|colend[oa]|egregi[oa]|excels[oa])\.(?=s[tu]|t[a-z])"),
        re.compile(rf"(?:\.{suffixes}){{1,3}}$"),
    )
