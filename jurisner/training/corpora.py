"""Read labelled text: CoNLL, span JSONL, HAREM's JSON, and Label Studio's and doccano's exports."""

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, count, pairwise
from operator import itemgetter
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
    id: str | None = None


def read_corpus(path: Path) -> list[Example]:
    content = read_text(path)
    # Not `splitlines`, which also breaks at separators that JSON strings may hold unescaped.
    lines = re.split(r"\r\n?|\n", content)
    if re.match(r"\s*\[\s*\{", content):
        examples = list(_read_array(path, content))
    elif re.match(r'\s*\{\s*"', content):
        examples = list(_read_span_lines(path, lines))
    else:
        examples = list(_read_conll(path, lines))
    if not examples:
        raise InputError(f"{path} holds no examples. Give CoNLL, span JSONL or HAREM's JSON.")
    return examples


def read_corpora(paths: Path | Sequence[Path]) -> tuple[list[Example], list[str]]:
    """The examples of one corpus or several, and the files' names."""
    listed = [paths] if isinstance(paths, Path) else paths
    return [e for path in listed for e in read_corpus(path)], [path.name for path in listed]


def labels_in(examples: Iterable[Example]) -> list[str]:
    return sorted({span.label for example in examples for span in example.spans})


def token_spans(tokens: Sequence[tuple[int, int]], spans: Sequence[Span]) -> list[Span]:
    """Spans counted in tokens. A token goes to the first span that touches it."""
    counted: list[Span] = []
    for span in spans:
        first = bisect_right(tokens, span.start, key=itemgetter(1))
        first = max(first, counted[-1].end) if counted else first
        if first < (after := bisect_left(tokens, span.end, key=itemgetter(0))):
            counted.append(Span(first, after, span.label))
    return counted


def _read_array(path: Path, content: str) -> Iterator[Example]:
    """Record by record, so that a fault has its line."""
    decoder, gap = json.JSONDecoder(), re.compile(r"\s*,?\s*")
    at = content.index("{")
    for number in count(1):
        try:
            record, end = decoder.raw_decode(content, at)
            yield from _examples_in(record)
        except ValueError as error:
            line = getattr(error, "lineno", content.count("\n", 0, at) + 1)
            raise InputError(f"{path}, line {line}, document {number}: {error}") from error
        at = next(gap.finditer(content, end)).end()
        if content.startswith("]", at) and not content[at + 1 :].strip():
            return


def _read_span_lines(path: Path, lines: list[str]) -> Iterator[Example]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield from _examples_in(json.loads(line))
            except ValueError as error:
                raise InputError(f"{path}, line {number}: {error}") from error


def _examples_in(record: Any) -> Iterator[Example]:
    """A Label Studio task gives its last annotation; one that nobody has annotated gives none."""
    match record:
        case {"data": {"text": text}}:
            done = [each for each in record.get("annotations", ()) if not each.get("was_cancelled")]
            for annotation in done[-1:]:
                results = annotation.get("result", ())
                entities = [each.get("value") for each in results if each.get("type") == "labels"]
                yield _span_example({"id": record.get("id"), "text": text, "entities": entities})
        case {"label": list(entities)} | {"labels": list(entities)} if "entities" not in record:
            yield _span_example(record | {"entities": entities})
        case _:
            yield _span_example(record)


def _span_example(record: Any) -> Example:
    match record:
        case {"text": str(text), "entities": list(entities)} | {
            "doc_text": str(text),
            "entities": list(entities),
        }:
            spans = sorted({_span(entity, text) for entity in entities})
        case _:
            raise ValueError("a record needs a string `text` and a list `entities`.")
    for before, after in pairwise(spans):
        if after.start < before.end:
            raise ValueError(f"entities {tuple(before)} and {tuple(after)} overlap. Keep one.")
    name = record.get("id", record.get("doc_id"))
    return Example(text, tuple(spans), id=None if name is None else str(name))


def _span(entity: Any, text: str) -> Span:
    match entity:
        case [first, after, name] | {"start": first, "end": after, "labels": [name]}:
            return _span({"start": first, "end": after, "label": name}, text)
        case {"start": int(start), "end": int(end), "label": str(label)} | {
            "start_offset": int(start),
            "end_offset": int(end),
            "label": str(label),
        } if label:
            if not 0 <= start < end <= len(text):
                raise ValueError(
                    f"entity {start}:{end} is empty or outside a text of {len(text)} characters."
                )
            if str(entity.get("text", text[start:end])).split() != text[start:end].split():
                raise ValueError(
                    f"entity {start}:{end} does not cover its own `text`. Offsets must count "
                    "code points, not bytes."
                )
            return Span(start, end, label)
    raise ValueError("an entity needs whole numbers `start` and `end`, and a `label`.")


def _read_conll(path: Path, lines: list[str]) -> Iterator[Example]:
    tokens: list[str] = []
    tags: list[str] = []
    last_columns = {line.split()[-1] for line in lines if len(line.split()) > 1 and line[0] != "#"}
    # IO tags may be bare labels, but only where no tag has a prefix.
    bare = OUTSIDE in last_columns and all(label_of(t) == t and t.isupper() for t in last_columns)
    for number, line in enumerate([*lines, ""], 1):
        columns = line.split()
        if bare and len(columns) > 1 and columns[-1] in last_columns - {OUTSIDE}:
            columns[-1] = f"I-{columns[-1]}"
        if not columns or columns[0] == "-DOCSTART-":
            if tokens:
                yield _sentence(tokens, tags)
            tokens, tags = [], []
        elif len(columns) > 1 and (
            columns[-1] == OUTSIDE or label_of(columns[-1]) not in (columns[-1], "")
        ):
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
