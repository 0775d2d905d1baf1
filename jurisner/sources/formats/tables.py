"""Rows under a header, for CSV and workbooks alike."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from jurisner.sources.field_names import FieldChoices, roles_of
from jurisner.sources.fields import no_text_among
from jurisner.sources.outcomes import Failed, Found

Row = Sequence[Any]
HEADER_ROWS = 30
"""The header is among this many of the first rows that are not empty."""
_LONGEST_NAME = 200


def header_score(row: Row, choices: FieldChoices) -> tuple[bool, int, bool, bool]:
    """Titles and rows of data may hold a word such as Acórdão too, but look less like a header."""
    names = _names(row)
    if any(len(name) > _LONGEST_NAME for name in names):
        return False, 0, False, False
    roles = roles_of(names, choices)
    filled = [str(cell).strip() for cell in row if not _is_blank(cell)]
    return bool(roles.text), roles.count, len(filled) > 1, not any(c[0].isdigit() for c in filled)


def records_under_header(
    rows: Iterable[tuple[str, Row] | Failed], choices: FieldChoices
) -> Iterator[Found | Failed]:
    filled = (row for row in rows if isinstance(row, Failed) or not all(map(_is_blank, row[1])))
    first = list(islice(filled, HEADER_ROWS))
    candidates = {at: row[1] for at, row in enumerate(first) if not isinstance(row, Failed)}
    if not candidates:
        yield from (row for row in first if isinstance(row, Failed))
        return
    place = max(candidates, key=lambda at: header_score(candidates[at], choices))
    header, names = candidates[place], _names(candidates[place])
    if not roles_of(names, choices).text:
        # Not shown unless they look like names: a table with no header starts with a ruling.
        top = max(list(candidates.values())[:3], key=lambda row: header_score(row, choices)[1:])
        raise no_text_among((n if len(n) <= 40 else "…" for n in _names(top)), choices)
    width = max(at for at, cell in enumerate(header, 1) if not _is_blank(cell))
    for row in chain(first[place + 1 :], filled):
        if isinstance(row, Failed):
            yield row
            continue
        source, cells = row
        if len(cells) < width or not all(map(_is_blank, cells[len(names) :])):
            yield Failed(
                source,
                f"{len(cells)} cells under a header of {width}; put quotes round text that holds "
                "a separator or a line break",
            )
        elif list(cells[:width]) != list(header[:width]):  # joined files repeat their header
            record = {
                name: None if _is_blank(c) else c for name, c in zip(names, cells, strict=False)
            }
            unnamed = {n for n, cell in zip(names, header, strict=True) if _is_blank(cell)}
            yield Found(
                source, {n: v for n, v in record.items() if v is not None or n not in unnamed}
            )


def _is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _names(row: Row) -> tuple[str, ...]:
    seen: Counter[str] = Counter()
    names = []
    for number, cell in enumerate(row, 1):
        name = f"column {number}" if _is_blank(cell) else " ".join(str(cell).split())
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} {seen[name]}")
    return tuple(names)
