"""Give a document's mentions their keys, and add the references that the model missed."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from jurisner.citations.context import Context
from jurisner.citations.dates import date_keys
from jurisner.citations.finding import find_references
from jurisner.citations.names import body_key, person_key
from jurisner.citations.own_number import own_keys
from jurisner.citations.plain import Plain
from jurisner.citations.precedent_keys import resolve_precedents
from jurisner.citations.references import PRECEDENT, STATUTE, Resolved
from jurisner.citations.statute_keys import resolve_statutes
from jurisner.documents import BY_GRAMMAR, Document, Mention

CITATION_LABELS = (STATUTE, PRECEDENT)
# Dates of payment and of sentences served lie ahead of a ruling's own.
_YEARS_AHEAD = 10
_REST_OF_WORD = re.compile(r"[a-z\d]{0,8}")


def resolve(document: Document, labels: Collection[str] = CITATION_LABELS) -> Document:
    """The model's spans stay as they are. `labels` are the model's: no other label is added."""
    plain = Plain(document.text)
    context = Context(plain, court=document.court, date=document.date)
    resolved = [each for each in resolve_text(context) if each.label in labels]
    own = own_keys(resolved, document, context)

    mentions = [mention for mention in document.mentions if mention.origin != BY_GRAMMAR]
    starts = plain.positions([mention.start for mention in mentions])
    ends = plain.positions([mention.end for mention in mentions])
    given: defaultdict[int, list[Resolved]] = defaultdict(list)
    missed = []
    for (start, end), group in groupby(resolved, attrgetter("reference")):
        touched = range(bisect_right(ends, start), bisect_left(starts, end))
        hosts = [at for at in touched if mentions[at].label in CITATION_LABELS]
        parts = list(group)
        for at, part in _share_out(parts, hosts, starts, ends):
            given[at].append(part)
        if not hosts and not parts[0].needs_mention:
            missed.append((parts, touched))

    # A missed reference is added only if the document would otherwise lack one of its keys.
    found = {part.key for parts in given.values() for part in parts}
    added, taken = [], 0
    for parts, touched in missed:
        if found.issuperset(keys := [part.key for part in parts]):
            continue
        found.update(keys)
        start, end = parts[0].reference
        if gap := _free_stretch(plain.text, max(start, taken), end, starts, ends):
            first, last = plain.original_span(*gap)
            new = Mention(first, last, parts[0].label, document.text[first:last], origin=BY_GRAMMAR)
            added.append(_with_keys(new, parts, own))
            taken = gap[1]
        else:  # the model took it for something else
            for at, part in _share_out(parts, touched, starts, ends):
                given[at].append(part)

    keyed = [
        _with_keys(mention, given[at], own)
        if at in given
        else _by_itself(mention, plain.text[starts[at] : ends[at]], context)
        for at, mention in enumerate(mentions)
    ]
    return document.with_mentions(sorted(keyed + added, key=attrgetter("start")))


def resolve_text(context: Context, *, any_case: bool = False) -> list[Resolved]:
    statutes, precedents = find_references(
        context.plain, latest_year=context.latest_year, any_case=any_case
    )
    resolved = [*resolve_statutes(statutes, context), *resolve_precedents(precedents, context)]
    return sorted(resolved, key=attrgetter("reference"))


def _share_out(
    parts: Sequence[Resolved], hosts: Sequence[int], starts: Sequence[int], ends: Sequence[int]
) -> Iterator[tuple[int, Resolved]]:
    """Each key goes to the mention nearest its words, and every mention gets one."""
    if len(hosts) < 2:
        yield from ((host, part) for host in hosts for part in parts)
        return

    def distance(host: int, part: Resolved) -> int:
        return max(starts[host] - part.end, part.start - ends[host])

    nearest = [(min(hosts, key=lambda host: distance(host, part)), part) for part in parts]
    yield from nearest
    for host in set(hosts) - {host for host, _ in nearest}:
        yield host, min(parts, key=lambda part: distance(host, part))


def _free_stretch(
    text: str, start: int, end: int, starts: Sequence[int], ends: Sequence[int]
) -> tuple[int, int] | None:
    """The first part of `start:end` that is in no mention, without loose ends."""
    for at in range(bisect_right(ends, start), len(starts) + 1):
        limit = starts[at] if at < len(starts) else len(text)
        kept = text[start : min(end, limit)].strip(" ,;:-/(")
        for ending in (" do", " da", " de"):
            kept = kept.removesuffix(ending).rstrip(", ")
        if len(kept) > 1:
            first = text.index(kept, start)
            return first, next(_REST_OF_WORD.finditer(text, first + len(kept), limit)).end()
        if limit >= end:
            break
        start = ends[at]
    return None


def _with_keys(mention: Mention, parts: Sequence[Resolved], own: set[str]) -> Mention:
    keys = tuple(dict.fromkeys(part.key for part in parts))
    edition = next((part.edition for part in parts if part.edition), None)
    return mention.with_keys(keys, edition=edition, own=own.issuperset(keys))


def _by_itself(mention: Mention, plain_text: str, context: Context) -> Mention:
    keys: list[str | None] = []
    if mention.label == "TEMPO":
        keys += date_keys(plain_text, latest_year=context.latest_year + _YEARS_AHEAD)
    elif mention.label == "PESSOA":
        keys.append(person_key(mention.text))
    elif mention.label == "ORGANIZACAO":
        keys.append(body_key(mention.text))
    return mention.with_keys(tuple(dict.fromkeys(filter(None, keys))))
