"""Read labelled text: CoNLL, or JSON Lines with `text` and `entities`."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from jurisner.errors import InputError
from jurisner.recognition.decoding import OUTSIDE, label_of
from jurisner.sources.text import read_text


class Span(NamedTuple):
    start: int
    end: int
    label: str


@dataclass(frozen=True)
class Example:
    """A labelled document, or a CoNLL sentence with the offsets of its tokens."""

    text: str
    spans: tuple[Span, ...]
    tokens: tuple[tuple[int, int], ...] | None = None


def read_corpus(path: Path) -> list[Example]:
    # Not `splitlines`, which also breaks at separators that JSON strings may hold unescaped.
    lines = re.split(r"\r\n?|\n", read_text(path))
    first = next((line.lstrip() for line in lines if line.strip()), "")
    is_json = first.startswith("{") and '"' in first
    examples = list((_read_span_lines if is_json else _read_conll)(path, lines))
    if not examples:
        raise InputError(f"{path} holds no examples. Give a CoNLL or span-JSONL corpus.")
    return examples


def labels_in(examples: Iterable[Example]) -> list[str]:
    return sorted({span.label for example in examples for span in example.spans})


def _read_span_lines(path: Path, lines: list[str]) -> Iterator[Example]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield _span_example(json.loads(line))
            except ValueError as error:
                raise InputError(f"{path}, line {number}: {error}") from error


def _span_example(record: Any) -> Example:
    match record:
        case {"text": str(text), "entities": list(entities)}:
            spans = sorted({_span(entity, len(text)) for entity in entities})
        case _:
            raise ValueError("a record needs a string `text` and a list `entities`.")
    for before, after in pairwise(spans):
        if after.start < before.end:
            raise ValueError(f"entities {tuple(before)} and {tuple(after)} overlap. Keep one.")
    return Example(text, tuple(spans))


def _span(entity: Any, length: int) -> Span:
    match entity:
        case {"start": int(start), "end": int(end), "label": str(label)} if label:
            if not 0 <= start < end <= length:
                raise ValueError(
                    f"entity {start}:{end} is empty or outside a text of {length} characters."
                )
            return Span(start, end, label)
    raise ValueError("an entity needs whole numbers `start` and `end`, and a `label`.")


def _read_conll(path: Path, lines: list[str]) -> Iterator[Example]:
    tokens: list[str] = []
    tags: list[str] = []
    for number, line in enumerate([*lines, ""], 1):
        columns = line.split()
        if not columns or columns[0] == "-DOCSTART-":
            if tokens:
                yield _sentence(tokens, tags)
            tokens, tags = [], []
        elif len(columns) > 1 and (columns[-1] == OUTSIDE or label_of(columns[-1]) != columns[-1]):
            tokens.append(columns[0])
            tags.append(columns[-1])
        elif columns != [OUTSIDE] and not (line.startswith("#") and not tokens):
            raise InputError(
                f"{path}, line {number}: expected a token, then a tag such as O or B-PESSOA in "
                "the last column. Give CoNLL, or JSON Lines with `text` and `entities`."
            )


def _sentence(tokens: list[str], tags: Sequence[str]) -> Example:
    starts = accumulate((len(token) + 1 for token in tokens), initial=0)
    offsets = tuple((at, at + len(token)) for at, token in zip(starts, tokens, strict=False))
    spans: list[Span] = []
    for (start, end), before, tag in zip(offsets, [OUTSIDE, *tags], tags, strict=False):
        if tag == OUTSIDE:
            continue
        if tag[0] in "IEL" and before[0] in "BI" and label_of(before) == label_of(tag):
            spans[-1] = spans[-1]._replace(end=end)
        else:
            spans.append(Span(start, end, label_of(tag)))
    return Example(" ".join(tokens), tuple(spans), offsets)
