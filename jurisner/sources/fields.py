"""Map a record's fields to a document."""

import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from jurisner.documents import Document, text_hash
from jurisner.errors import InputError
from jurisner.sources import limits
from jurisner.sources.dates import parse_date
from jurisner.sources.field_names import FieldChoices, roles_of
from jurisner.sources.field_text import NULLS, text_of
from jurisner.sources.outcomes import Failed, Outcome, Read, Sealed
from jurisner.spelling import squeeze

# Search servers refuse ids over 512 bytes, and a clash adds a suffix.
MAX_ID_BYTES = 400

_NOT_SEALED = re.compile(
    r"0*|f(?:als[eo])?|n(?:ao|o|one|ull|an|a)?|public[oa]?|semsigilo.*|naosigilos[oa]|-"
)
_HALF_CHARACTER = re.compile(r"[\ud800-\udfff]")
_SHORTEST_PROSE = 1000
_NAMING = ("sigla", "nome", "name")


def read_record(record: object, source: str, choices: FieldChoices) -> Outcome:
    if not isinstance(record, dict):
        return Failed(source, "not a JSON object; a record needs named fields, such as `text`")
    sealed = not choices.include_sealed and is_sealed(record, choices)
    try:
        read = _read(record, source, choices, needs_text=not sealed)
    except InputError as error:
        return Sealed(source, "sealed") if sealed else Failed(source, str(error))
    if sealed:
        return Sealed(source, "sealed", read.document)
    return read


def no_text_among(names: Iterable[str], choices: FieldChoices) -> InputError:
    seen = json.dumps([name[:40] for name in names][:30], ensure_ascii=False)
    if choices.text_field:
        return InputError(f"no field {' or '.join(choices.text_field)} among {seen}")
    return InputError(
        f"no text of a ruling among the fields {seen}; if one holds it, give --text-field"
    )


def is_sealed(record: Mapping[str, Any], choices: FieldChoices, depth: int = 0) -> bool:
    """Also by a flag on a part of the record, such as its case."""
    flags = (str(record[name]) for name in roles_of(tuple(record), choices).sealed)
    parts = (part for part in record.values() if isinstance(part, dict) and depth < 3)
    # A mark with no letters, such as a tick, is not an empty value.
    return any(not _NOT_SEALED.fullmatch(squeeze(flag) or flag.strip()) for flag in flags) or any(
        is_sealed(part, choices, depth + 1) for part in parts
    )


def _read(record: dict[str, Any], source: str, choices: FieldChoices, *, needs_text: bool) -> Read:
    roles = roles_of(tuple(record), choices)
    if not roles.text and needs_text:
        raise no_text_among(record, choices)
    exact = len(roles.text) == 1 and roles.text[0].strip().lower() == "text"
    text, text_names = text_of(record, roles.text, exact=exact)
    unread = None if exact or choices.text_field else _longer_prose(record, roles.text, text)
    if (
        needs_text
        and not text
        and (unread or any(isinstance(record[n], dict | int) for n in roles.text))
    ):
        raise no_text_among(record, choices)
    id_name, given_id = _first_given(record, roles.id)
    court_name, court = _first_given(record, roles.court)
    dates = ((name, parse_date(_as_string(record[name]) or "")) for name in roles.date)
    date_name, date = next(((name, day) for name, day in dates if day), (None, None))

    warning = unread and f"`{unread}` is far longer than the text; if it is text, give --text-field"
    if not date and (undated := _first_given(record, roles.date)[0]):
        warning = f"`{undated}` is no date such as YYYY-MM-DD or DD/MM/YYYY, so it is only metadata"
    blank = [n for n in (*roles.id, *roles.court, *roles.date) if record[n] in (None, "")]
    used = {*text_names, id_name, court_name, date_name, *blank}
    metadata = _as_json({name: value for name, value in record.items() if name not in used}, 0)
    document_id = _within_limit(given_id) if given_id else text_hash(text)
    mapping = (
        f"text: {' + '.join(text_names or roles.text)}; id: {id_name or 'a hash of the text'}; "
        f"court: {court_name or 'none'}; date: {date_name or 'none'}"
    )
    document = Document(document_id, text, court, date, metadata, source=source)
    return Read(document, warning=warning, mapping=mapping)


def _longer_prose(record: Mapping[str, Any], text_names: Sequence[str], text: str) -> str | None:
    """A field of unknown name that looks more like the ruling than the text found."""
    for name, value in record.items():
        is_long = isinstance(value, str) and len(value) > max(_SHORTEST_PROSE, 5 * len(text))
        if is_long and name not in text_names and value.count(" ") * 20 > len(value):
            return name
    return None


def _first_given(record: Mapping[str, Any], names: Iterable[str]) -> tuple[str | None, str | None]:
    given = ((name, _as_string(record[name])) for name in names)
    return next(((name, value) for name, value in given if value), (None, None))


def _as_json(value: Any, depth: int) -> Any:
    """Only what strict JSON in UTF-8 can hold, so that no store or server refuses it later."""
    if depth > limits.MAX_NESTING:
        raise InputError(f"fields nested over {limits.MAX_NESTING} deep; flatten them")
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
    if isinstance(value, dict):  # {"sigla": "STJ"}, or MongoDB's {"$oid": "…"}
        named = [item for name, item in value.items() if name in _NAMING or len(value) == 1]
        value = named[0] if named else None
    elif isinstance(value, list):
        value = value[0] if len(value) == 1 else None
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # data frames turn a column of whole numbers with gaps into floats
    written = "" if isinstance(value, dict | list) else _as_json(str(value), 0).strip()
    return None if written.lower() in NULLS else written


def _within_limit(given_id: str) -> str:
    if len(given_id.encode()) <= MAX_ID_BYTES:
        return given_id
    return f"{given_id[:80]}~{text_hash(given_id)}"
