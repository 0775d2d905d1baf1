"""Make a corpus from documents and a table of the values that each is known to hold."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from jurisner.errors import InputError
from jurisner.recognition.words import split_words
from jurisner.sources.field_names import FieldChoices
from jurisner.sources.formats.delimited import read_delimited
from jurisner.sources.outcomes import Failed, Read
from jurisner.sources.reader import Reader
from jurisner.spelling import fold
from jurisner.spreadsheets import csv_lines
from jurisner.training.conversion import relabel, write_corpus
from jurisner.training.corpora import Example, Span
from jurisner.training.splitting import SPLITS, split_at_random

_DIGITS = re.compile(r"\d+")
_MORE_OR_FEWER_WORDS = 2

Value = tuple[str, str]
"""A label and the words that should be in the text."""


@dataclass(frozen=True)
class WeakLabelling:
    documents: int
    entities: int
    values: int
    not_found: int


def weak_label(
    inputs: Sequence[str | Path],
    *,
    values: Path,
    out: Path,
    fields: FieldChoices | None = None,
    supertypes: Mapping[str, str] | None = None,
    seed: int = 0,
) -> WeakLabelling:
    """Writes the three splits and `not-found.csv`; with `supertypes`, also a `selective` folder."""
    unused = read_values(values)
    count, examples, missing = sum(map(len, unused.values())), [], []
    for outcome in Reader(inputs, fields):
        if isinstance(outcome, Failed):
            raise InputError(f"Cannot read {outcome.source}: {outcome.reason}.")
        if not isinstance(outcome, Read):
            continue
        document, file = outcome.document, Path(str(outcome.document.source))
        names = [document.id, *([file.name, file.stem] if outcome.whole_file else [])]
        if name := next((name for name in names if name in unused), None):
            spans, lost = find_values(document.text, unused.pop(name))
            examples.append(Example(document.text, tuple(spans), id=name))
            missing += [(name, *value, "not in the text") for value in lost]
    if not examples:
        raise InputError(
            f"No document has an id or a file name that is in the `id` column of {values}."
        )
    missing += [(name, *value, "no such document") for name, own in unused.items() for value in own]

    scenarios = {out: examples} | (
        {out / "selective": relabel(examples, supertypes, ())} if supertypes else {}
    )
    for folder, labelled in scenarios.items():
        for name, part in zip(SPLITS, split_at_random(labelled, seed=seed), strict=True):
            write_corpus(part, folder / f"{name}.jsonl")
    columns = ("id", "label", "value", "reason")
    lines = csv_lines((dict(zip(columns, row, strict=True)) for row in missing), columns)
    (out / "not-found.csv").write_text("".join(lines), encoding="utf-8")
    return WeakLabelling(len(examples), sum(len(e.spans) for e in examples), count, len(missing))


def read_values(path: Path) -> dict[str, list[Value]]:
    """A CSV with `id` and a column for each label. An id may repeat, and `|` parts values."""
    table: defaultdict[str, dict[Value, None]] = defaultdict(dict)
    try:
        with path.open("rb") as file:
            for row in read_delimited(file, str(path), FieldChoices(text_field=["id"])):
                if isinstance(row, Failed):
                    raise InputError(f"{row.source}: {row.reason}")
                assert isinstance(row.value, dict)
                cells = {name: cell or "" for name, cell in row.value.items()}
                name = cells.pop(next(name for name in cells if name.lower() == "id")).strip()
                parts = (
                    (label, v.strip()) for label, cell in cells.items() for v in cell.split("|")
                )
                table[name] |= dict.fromkeys(part for part in parts if part[1])
    except InputError as error:
        raise InputError(f"Cannot read the values in {path}: {error}.") from error
    return {name: list(own) for name, own in table.items()}


def find_values(text: str, values: Iterable[Value]) -> tuple[list[Span], list[Value]]:
    """Every near match, and the values with none. Of two that overlap, the better fit stays."""
    words = split_words(text)
    folded = list(map(fold, words.texts))

    @cache
    def runs(length: int) -> list[str]:
        return ["".join(folded[at : at + length]) for at in range(len(folded) - length + 1)]

    matches, lost = [], []
    for label, value in values:
        parts = list(map(fold, split_words(value).texts))
        own = list(_near("".join(parts), len(parts), runs))
        matches += [(-fit, length, at, label) for fit, at, length in own]
        lost += [(label, value)] * (not own)
    taken, spans = [False] * len(folded), []
    for _, length, at, label in sorted(matches):
        if not any(taken[at : at + length]):
            taken[at : at + length] = [True] * length
            spans.append(Span(int(words.starts[at]), int(words.ends[at + length - 1]), label))
    return sorted(spans), lost


def _near(
    value: str, words: int, runs: Callable[[int], list[str]]
) -> Iterator[tuple[int, int, int]]:
    """Runs of whole words with the same digits, within a quarter of the value's length.

    The fit counts letters matched, less a price for edits, so a name beats its own surname.
    """
    most_edits, digits = (len(value) - 1) // 4, "".join(_DIGITS.findall(value))
    for length in range(max(1, words - _MORE_OR_FEWER_WORDS), words + _MORE_OR_FEWER_WORDS + 1):
        near = (
            process.extract(
                value,
                runs(length),
                scorer=Levenshtein.distance,
                score_cutoff=most_edits,
                limit=None,
            )
            if value
            else []
        )
        for run, edits, at in near:
            if "".join(_DIGITS.findall(run)) == digits:
                yield len(value) - 4 * int(edits), at, length
