"""Find the records inside a JSON value, such as an API's reply."""

import re
from collections.abc import Iterator
from typing import Any

from jurisner.errors import InputError
from jurisner.sources import limits
from jurisner.sources.field_names import FieldChoices, roles_of
from jurisner.sources.field_text import may_be_text
from jurisner.sources.fields import is_sealed

Record = dict[str, Any]

# These parts of a reply echo the query or pieces of the text.
_ASIDES = re.compile(
    r"highlight.*|facet.*|aggregations|responseheader|params|errors?|extensions", re.I
)
_RESULT_LISTS = re.compile(
    r"items|itens|docs|hits|results?|resultados?|data|dados|content|records|registros|documentos|edges|nodes|rows",
    re.I,
)
_CASE_NUMBER = re.compile(r"processo", re.I)


def records_in(value: Any, choices: FieldChoices) -> list[Any]:
    """The value itself, unless records are nested in it. An empty reply gives none."""
    if isinstance(value, list) and all(
        isinstance(item, dict) for item in value
    ):  # pages of records
        return [record for item in value for record in records_in(item, choices)]
    if not isinstance(value, dict) or _has_text(value, choices):
        return [value]
    if found := list(_nested(value, {}, choices, 0)):
        return found
    # With no text anywhere, the likeliest records are returned so that their fields get listed.
    results = next(_result_lists(value, 0), None)
    return [value] if results is None else [_unwrapped(record) for record in results]


def _has_text(record: Record, choices: FieldChoices) -> bool:
    return any(may_be_text(record[name]) for name in roles_of(tuple(record), choices).text)


def _nested(node: Record, inherited: Record, choices: FieldChoices, depth: int) -> Iterator[Any]:
    if depth > limits.MAX_NESTING:
        raise InputError(f"JSON nested over {limits.MAX_NESTING} deep; flatten it")
    if not choices.include_sealed and is_sealed(
        node, choices, depth=0 if _has_text(node, choices) else 3
    ):
        inherited = inherited | {"sealed": True}
    if _has_text(node, choices):
        yield node | {
            name: v for name, v in inherited.items() if name not in node or name == "sealed"
        }
        return
    roles = roles_of(tuple(node), choices)
    plain = {name: value for name, value in node.items() if not isinstance(value, dict | list)}
    # What a wrapper says of itself, such as a count or a score, is not the record's.
    shared = {
        n: v for n, v in plain.items() if n in (*roles.court, *roles.date) or _CASE_NUMBER.search(n)
    }
    parts = {name: part for name, part in node.items() if not _ASIDES.fullmatch(name)}
    with_text = [p for p in parts.values() if isinstance(p, dict) and _has_text(p, choices)]
    for part in parts.values():
        if isinstance(part, dict):
            own = {n: v for n, v in plain.items() if n in roles.id or not n.startswith("_")}
            is_its_body = len(with_text) == 1 and part is with_text[0]
            yield from _nested(
                part, inherited | (own if is_its_body else shared), choices, depth + 1
            )
        elif isinstance(part, list):
            found = [
                list(_nested(item, inherited | shared, choices, depth + 1))
                if isinstance(item, dict)
                else []
                for item in part
            ]
            if any(found):
                for item, records in zip(part, found, strict=True):
                    yield from records or [_unwrapped(item)]


def _result_lists(node: Record, depth: int) -> Iterator[list[Any]]:
    for name, part in node.items():
        if isinstance(part, list) and _RESULT_LISTS.fullmatch(name):
            yield part
        elif isinstance(part, dict) and depth < limits.MAX_NESTING:
            yield from _result_lists(part, depth + 1)


def _unwrapped(item: Any) -> Any:
    return item.get("_source", item.get("node", item)) if isinstance(item, dict) else item
