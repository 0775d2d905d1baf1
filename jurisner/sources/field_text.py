"""A ruling's text, from the one or several fields that hold it."""

import base64
import re
from collections.abc import Mapping, Sequence
from typing import Any

from jurisner.errors import InputError
from jurisner.sources import limits
from jurisner.sources.formats.html import without_markup
from jurisner.sources.text import decode

NULLS = ("", "none", "null", "nan", "na", "n/a", "#n/a", "-")
_PLACEHOLDER = re.compile(
    r"sem (?:ementa|texto|inteiro teor)\.?|n[ãa]o (?:dispon[ií]vel|informad[oa])\.?", re.I
)
_LINK_OR_NUMBER = re.compile(r"(?:https?://|/)\S*|[\d\s./:,-]+|\S+\.(?:pdf|html?|docx?|rtf)", re.I)
_ENCODED_MARKUP = re.compile(r"P[CDGH][A-Za-z0-9+/]{60,}={0,2}")
_LONGEST_PLACEHOLDER = 2000


def text_of(
    record: Mapping[str, Any], names: Sequence[str], *, exact: bool
) -> tuple[str, list[str]]:
    """The text, and the fields that went into it. With `exact`, a string stays as it is."""
    if exact:
        text = record[names[0]]
        if not (text is None or isinstance(text, str) or may_be_text(text)):
            raise InputError(f"`{names[0]}` is of type {type(text).__name__}; it must be a string")
        return checked_text(_joined(text)), [names[0]]
    parts = {name: part for name in names if (part := _part(record[name]))}
    # A word alone, such as decisao: Provido, is a label when other fields hold prose.
    prose = {name: part for name, part in parts.items() if len(part.split(None, 1)) > 1} or parts
    return checked_text("\n\n".join(_without_repeats(list(prose.values())))), list(prose)


def may_be_text(value: object) -> bool:
    if isinstance(value, list):
        return all(isinstance(item, str) for item in value)
    return value is None or isinstance(value, str | float)


def checked_text(text: str) -> str:
    if len(text) > limits.MAX_DOCUMENT_CHARACTERS:
        raise InputError(
            f"{len(text):,} characters, over the limit of {limits.MAX_DOCUMENT_CHARACTERS:,}; "
            "split it"
        )
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"half of a surrogate pair at character {error.start} of the text; remove it"
        ) from None
    return text


def _joined(value: Any) -> str:
    return "\n".join(value) if isinstance(value, list) else value if isinstance(value, str) else ""


def _part(value: Any) -> str:
    text = _joined(value) if may_be_text(value) else ""
    if _ENCODED_MARKUP.fullmatch(text):  # some court APIs send HTML as base64
        text = decode(base64.b64decode(text[: len(text) // 4 * 4]))
    text = without_markup(text)
    bare = text.strip() if len(text) < _LONGEST_PLACEHOLDER else "prose"
    return (
        ""
        if bare.lower() in NULLS or _PLACEHOLDER.fullmatch(bare) or _LINK_OR_NUMBER.fullmatch(bare)
        else text
    )


def _without_repeats(parts: list[str]) -> list[str]:
    if len(parts) < 2:
        return parts
    plain = ["".join(part.lower().split()).rstrip(".…") for part in parts]
    return [
        part.strip()
        for at, (part, own) in enumerate(zip(parts, plain, strict=True))
        if not any(
            own in other and (own != other or before < at) for before, other in enumerate(plain)
        )
    ]
