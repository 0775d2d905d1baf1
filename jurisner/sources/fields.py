"""Map a record's fields to a document."""

import json
import math
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from jurisner.documents import Document, text_hash
from jurisner.errors import InputError
from jurisner.sources.dates import parse_date
from jurisner.sources.outcomes import Failed, Outcome, Read, Skipped
from jurisner.sources.text import MAX_DOCUMENT_CHARACTERS
from jurisner.spelling import squeeze

# Search servers refuse ids over 512 bytes, and a clash adds a suffix.
MAX_ID_BYTES = 400
MAX_NESTING = 50

_ROLES = ("text", "id", "court", "date")
_SEALED_FIELD = re.compile(
    r"(?:ind|is|em|flag)?(?:sealed|(?:nivel(?:de)?)?sigilo(?:so)?|segredo(?:de)?justica)"
)
_NOT_SEALED = re.compile(r"0*|f(?:als[eo])?|n(?:ao|o|one|ull|an)?|public[oa]|semsigilo.*")
_plain_name = lru_cache(4096)(squeeze)
_HALF_CHARACTER = re.compile(r"[\ud800-\udfff]")


def read_record(record: object, source: str, *, include_sealed: bool) -> Outcome:
    if not isinstance(record, dict):
        return Failed(source, "not a JSON object; write one object with `text` on each line")
    if not include_sealed and _is_sealed(record):
        return Skipped(source, "sealed")
    try:
        return _read(dict(record), source)
    except InputError as error:
        return Failed(source, str(error))


def text_field(names: list[str]) -> str:
    if (name := _field_for("text", names)) is None:
        seen = json.dumps([name[:40] for name in names[:20]], ensure_ascii=False)
        raise InputError(f"no `text` field among {seen}; rename the field that holds the ruling")
    return name


def checked_text(text: object) -> str:
    if text is None:
        return ""
    if not isinstance(text, str):
        raise InputError(f"`text` is of type {type(text).__name__}; it must be a string")
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise InputError(
            f"{len(text):,} characters, over the limit of {MAX_DOCUMENT_CHARACTERS:,}; split it"
        )
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"half of a surrogate pair at character {error.start} of `text`; remove it"
        ) from None
    return text


def _read(fields: dict[str, Any], source: str) -> Read:
    text = checked_text(fields.pop(text_field(list(fields))))
    fields = _as_json(fields, depth=0)
    id_name, court_name, date_name = (_field_for(role, list(fields)) or "" for role in _ROLES[1:])
    given_id = _as_string(fields.pop(id_name)) if id_name else None
    court = _as_string(fields.pop(court_name)) if court_name else None
    written_date = _as_string(fields[date_name]) if date_name else None
    date = parse_date(written_date) if written_date else None
    warning = None
    if written_date and not date:
        warning = "`date` is neither YYYY-MM-DD nor DD/MM/YYYY, so it is kept only as metadata"
    elif date_name:
        del fields[date_name]
    document_id = _within_limit(given_id) if given_id else text_hash(text)
    return Read(Document(document_id, text, court, date, fields, source=source), warning=warning)


def _field_for(role: str, names: list[str]) -> str | None:
    if role in names:
        return role
    return next((name for name in names if name.strip().lower() == role), None)


def _is_sealed(record: Mapping[str, Any]) -> bool:
    return any(
        # A mark with no letters, such as a tick, is not an empty value.
        not _NOT_SEALED.fullmatch(squeeze(str(value)) or str(value).strip())
        for name, value in record.items()
        if _SEALED_FIELD.fullmatch(_plain_name(name))
    )


def _as_json(value: Any, depth: int) -> Any:
    """Only what strict JSON in UTF-8 can hold, so that no store or server refuses it later."""
    if depth > MAX_NESTING:
        raise InputError(f"fields nested over {MAX_NESTING} deep; flatten them")
    match value:
        case None | int():
            return value
        case float():
            return value if math.isfinite(value) else None
        case dict():
            return {_as_json(str(k), depth): _as_json(v, depth + 1) for k, v in value.items()}
        case list() | tuple():
            return [_as_json(item, depth + 1) for item in value]
        case _:
            return _HALF_CHARACTER.sub("\ufffd", str(value))


def _as_string(value: Any) -> str | None:
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # data frames turn a column of whole numbers with gaps into floats
    return None if value is None else str(value).strip() or None


def _within_limit(given_id: str) -> str:
    if len(given_id.encode()) <= MAX_ID_BYTES:
        return given_id
    return f"{given_id[:80]}~{text_hash(given_id)}"
