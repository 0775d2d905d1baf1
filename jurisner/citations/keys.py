"""The shape of keys: what lies above one, and how it reads."""

import re

_KEY = re.compile(
    r"urn:lex:br[:;][a-z0-9.:;-]+(?:!art[a-z0-9_-]+)?"
    r"|(?:sumula|sumula\.vinculante|enunciado|enunciado\.administrativo|tema|oj|caso|cnj|data|pessoa|org):[^\s!]*[^\s!:]"
)
_SEGMENT_END = re.compile(r"[:!_]")
_DATE_SEGMENT_END = re.compile("-")


def is_key(text: str) -> bool:
    return _KEY.fullmatch(text) is not None


def with_ancestors(key: str) -> list[str]:
    """The key and all that a search may find it by: its article and law, its month and year."""
    ends = _DATE_SEGMENT_END if key.startswith("data:") else _SEGMENT_END
    above = (key[: found.start()] for found in ends.finditer(key))
    return [*(each for each in above if ":" in each and each not in ("urn:lex", "urn:lex:br")), key]


def norm_of(key: str) -> str:
    return key.partition("!")[0]


def article_of(key: str) -> str | None:
    return key.partition("_")[0] if "!" in key else None


def is_citation(key: str) -> bool:
    """A statute's or a precedent's, and not a date's or a name's."""
    return not key.startswith(("data:", "pessoa:", "org:"))
