"""What the rulings under a query cite most, with exact counts of rulings."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from jurisner.citations.keys import with_ancestors
from jurisner.citations.wording import name_of
from jurisner.errors import UsageError
from jurisner.indexing.access import OpenIndex
from jurisner.indexing.entry import KEYED_LABELS, unkeyed_value
from jurisner.indexing.query import Clause, Query
from jurisner.indexing.terms import label_term
from jurisner.spelling import squeeze

MAX_RANKED = 10_000
GROUPINGS = {"year": "year", "month": "month", "court": "court_facet"}
KINDS = {
    "provisions": "legislacao",
    "articles": "articles",
    "laws": "laws",
    "precedents": "jurisprudencia",
    "people": "pessoa",
    "bodies": "organizacao",
}
_FIRST_DEPTH = 200
_LONGEST_ACRONYM = 7


@dataclass(frozen=True)
class Ranked:
    key: str
    name: str
    documents: int
    group: str | None = None
    """The year, month or court, when ranking by one; `-` for rulings that have none."""


def top(
    label: str,
    query: Query | str = "",
    *,
    store: str | Path | None = None,
    index: str | None = None,
    by: str | None = None,
    limit: int = 10,
) -> list[Ranked]:
    """`label` is an entity label or one of `KINDS`. With `by`, each group has its own `limit`."""
    asked = Query(query) if isinstance(query, str) else query
    return rank(OpenIndex.at(store, index), label, asked, by=by, limit=limit)


def rank(
    index: OpenIndex, label: str, query: Query, *, by: str | None = None, limit: int
) -> list[Ranked]:
    if not 1 <= limit <= MAX_RANKED:
        raise UsageError(f"--limit is {limit}. It must be from 1 to {MAX_RANKED:,}.")
    if by is not None and by not in GROUPINGS:
        raise UsageError(f"--by is {by!r}. Use one of: {', '.join(GROUPINGS)}.")
    index.require_keys()
    index.check(query)
    if label.lower() not in KINDS:
        index.require_label(label, f"Use {', '.join(KINDS)}, or one of")
    if by is None:
        return list(_ranked(index, label, query, limit))
    return [
        replace(row, group=group.name)
        for group in breakdown(index, query, by)
        for row in _ranked(index, label, query.within(Clause(GROUPINGS[by], (group.key,))), limit)
    ]


def breakdown(index: OpenIndex, query: Query, by: str) -> list[Ranked]:
    """The rulings of each year, month or court, in the order of those."""
    field = GROUPINGS[by]
    rows = []
    for value, count in sorted(count_values(index, query, field, MAX_RANKED)):
        name = value.upper()
        if by == "court" and len(value) > _LONGEST_ACRONYM:
            _, found = index.backend.search(Query().within(Clause(field, (value,))), 1)
            name = next((shown["court"] for shown in found), name)
        rows.append(Ranked(value, name, count))
    return rows


def _ranked(index: OpenIndex, label: str, query: Query, limit: int) -> Iterator[Ranked]:
    field, prefix = KINDS.get(label.lower(), label_term(label)), None
    if label.lower() not in KINDS and field not in KEYED_LABELS:
        field, prefix = "other_labels", f"{squeeze(label)}:"
    # What was asked for is in every ruling, and is no news.
    asked = {above for key in query.keys for above in with_ancestors(key)}
    counted = count_values(index, query, field, limit + len(asked), prefix)
    for key, count in [pair for pair in counted if pair[0] not in asked][:limit]:
        if (prefix or key.startswith(("pessoa:", "org:"))) and key not in index.spellings:
            index.spellings[key] = _spelling(index, field, key)
        yield Ranked(key, index.spellings.get(key) or name_of(key), count)


def count_values(
    index: OpenIndex, query: Query, field: str, limit: int, prefix: str | None = None
) -> list[tuple[str, int]]:
    """Each shard reports only its own commonest values, so go deeper until none can be missing."""
    depth = max(_FIRST_DEPTH, 2 * limit)
    while True:
        answer = index.backend.count(query, field, size=limit, depth=depth, prefix=prefix)
        buckets = answer["buckets"]
        counts = sorted(((b["key"], b["doc_count"]) for b in buckets), key=lambda p: (-p[1], p[0]))
        unseen = answer.get("doc_count_error_upper_bound", 0)
        listed_are_whole = all(b.get("doc_count_error_upper_bound") == 0 for b in buckets)
        if not unseen or (listed_are_whole and counts and unseen < counts[-1][1]):
            return [pair for pair in counts[:limit] if pair[0] != prefix]
        depth *= 8


def _spelling(index: OpenIndex, field: str, key: str) -> str | None:
    """As a ruling writes it, since a name's key has no accents. Known bodies have their own."""
    from jurisner.citations.knowledge import knowledge

    if key.removeprefix("org:") in knowledge().bodies:
        return None
    _, found = index.backend.search(Query().within(Clause(field, (key,))), 1)
    spellings = [
        " ".join(mention["text"].split())
        for shown in found
        for mention in shown["mentions"]
        if key in (mention["keys"] or [unkeyed_value(mention["label"], mention["text"])])
    ]
    return min(spellings, key=lambda text: (text.isupper(), len(text)), default=None)
