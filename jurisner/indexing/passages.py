"""Cut the passages that show why a document was found."""

import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from jurisner.citations.keys import with_ancestors
from jurisner.indexing.query import Entity, Query
from jurisner.indexing.terms import entity_terms, label_term, located_terms

Place = tuple[int, int]

_CONTEXT = 80
_PASSAGES = 3
_PLACES_PER_PART = 8
# Once every phrase has been seen, a long ruling is read only this much further.
_LOOK_FURTHER = 5000
_SPACES = re.compile(r"\s+")
_ELLIPSIS = "…"


@dataclass(frozen=True)
class Snippet:
    text: str
    highlights: tuple[Place, ...]
    """Offsets into `text`."""


def snippet_for(shown: Mapping[str, Any], query: Query) -> Snippet:
    text = shown["text"]
    parts = _phrase_places(text, query.phrases()) + [
        list(islice(_entity_places(shown["mentions"], entity), _PLACES_PER_PART))
        for entity in query.entities
    ]
    parts += [
        list(islice(_key_places(shown["mentions"], set(clause.terms)), _PLACES_PER_PART))
        for clause in query.clauses()
        if clause.field == "key_terms"
    ]
    marks = _merged(sorted(place for places in parts for place in places))
    windows = _merged(sorted(_best_windows(text, parts))) or [_around(text, (0, _CONTEXT))]

    snippet, highlights = "", []
    for start, end in windows:
        snippet += f"{' ' if snippet else ''}{_ELLIPSIS} " if start else ""
        at = start
        for mark_start, mark_end in marks:
            if start <= mark_start and mark_end <= end:
                snippet += _SPACES.sub(" ", text[at:mark_start])
                marked = _SPACES.sub(" ", text[mark_start:mark_end])
                highlights.append((len(snippet), len(snippet) + len(marked)))
                snippet += marked
                at = mark_end
        snippet += _SPACES.sub(" ", text[at:end]).rstrip()
    cut_short = windows[-1][1] < len(text.rstrip())
    return Snippet(snippet + (f" {_ELLIPSIS}" if cut_short else ""), tuple(highlights))


def _phrase_places(text: str, phrases: Sequence[tuple[str, ...]]) -> list[list[Place]]:
    places: dict[tuple[str, ...], list[Place]] = {phrase: [] for phrase in phrases}
    endings = {phrase[-1] for phrase in phrases}
    recent: deque[tuple[str, int, int]] = deque(maxlen=max(map(len, phrases), default=0))
    stop = len(text)
    for located in located_terms(text if phrases else ""):
        recent.append(located)
        if located[1] > stop:
            break
        if located[0] in endings:
            for phrase, found in places.items():
                tail = list(recent)[-len(phrase) :]
                if len(found) < _PLACES_PER_PART and tuple(term for term, _, _ in tail) == phrase:
                    found.append((tail[0][1], located[2]))
            if all(places.values()):
                stop = min(stop, located[2] + _LOOK_FURTHER)
    return list(places.values())


def _entity_places(mentions: Sequence[Mapping[str, Any]], entity: Entity) -> Iterator[Place]:
    label = label_term(entity.label)
    wanted = " ".join(["", *entity_terms(label, entity.text or ""), ""])
    for mention in mentions:
        if label_term(mention["label"]) == label and wanted in " ".join(
            ["", *entity_terms(label, mention["text"]), ""]
        ):
            yield mention["start"], mention["end"]


def _key_places(mentions: Sequence[Mapping[str, Any]], keys: set[str]) -> Iterator[Place]:
    beginnings = tuple(keys)
    for mention in mentions:
        near = (key for key in mention["keys"] if key.startswith(beginnings))
        if not mention["own"] and any(keys.intersection(with_ancestors(key)) for key in near):
            yield mention["start"], mention["end"]


def _best_windows(text: str, parts: list[list[Place]]) -> Iterator[Place]:
    """Each passage shows as many parts of the query as it can that none before it showed."""
    unshown = [places for places in parts if places]

    def left_out(window: Place) -> list[list[Place]]:
        return [p for p in unshown if not any(window[0] <= s and e <= window[1] for s, e in p)]

    for _ in range(_PASSAGES):
        if unshown:
            # The rarest part anchors the passage: common words are everywhere.
            anchors = min(unshown, key=len)
            best = min((_around(text, place) for place in anchors), key=lambda w: len(left_out(w)))
            unshown = left_out(best)
            yield best


def _around(text: str, place: Place) -> Place:
    """Some context on each side, in whole words."""
    start, end = max(0, place[0] - _CONTEXT), min(len(text), place[1] + _CONTEXT)
    while start < place[0] and (text[start].isspace() or (start and not text[start - 1].isspace())):
        start += 1
    while place[1] < end < len(text) and not text[end].isspace():
        end -= 1
    return start, end


def _merged(places: list[Place]) -> list[Place]:
    merged: list[Place] = []
    for start, end in places:
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
