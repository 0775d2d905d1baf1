"""The STJ's full texts: `<number>.txt` files, described by a JSON file in or beside their zip."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import IO, Any

from jurisner.errors import InputError
from jurisner.sources.field_names import FieldChoices
from jurisner.sources.fields import read_record
from jurisner.sources.formats.json_values import read_json
from jurisner.sources.outcomes import Found, Outcome
from jurisner.spelling import squeeze

Descriptions = dict[str, dict[str, Any]]
"""Each text's record, by its number."""

_NUMBER_FIELD = re.compile(rb'"seq_?documento"\s*:', re.IGNORECASE)
_HOLDS_TEXT = re.compile(rb'"(?:text|texto|ementa|inteiro_?teor)"\s*:', re.IGNORECASE)
_HEAD_BYTES = 4096
_TEXT_FIELD = "inteiro teor"


def describes_texts(stream: IO[bytes]) -> bool:
    head = stream.read(_HEAD_BYTES)
    return bool(_NUMBER_FIELD.search(head)) and not _HOLDS_TEXT.search(head)


def text_number(name: str) -> str | None:
    path = PurePosixPath(name)
    return path.stem.lstrip("0") if path.suffix.lower() == ".txt" and path.stem.isdigit() else None


def read_descriptions(stream: IO[bytes], name: str) -> Descriptions:
    """A broken one is raised, since it may have held the flag that seals its text."""
    described: Descriptions = {}
    for found in read_json(stream, name):
        if not isinstance(found, Found):
            raise InputError(f"its metadata is broken at {found.source}: {found.reason}")
        record = found.value if isinstance(found.value, dict) else {}
        for field, value in record.items():
            if squeeze(field) == "seqdocumento":
                described[str(value).removesuffix(".0").lstrip("0")] = record
    return described


def described_text(
    text: str, record: dict[str, Any], source: str, choices: FieldChoices
) -> Outcome:
    whole = {"tribunal": "STJ"} | record | {_TEXT_FIELD: text}
    return read_record(whole, source, replace(choices, text_field=[_TEXT_FIELD]))


class Companions:
    """Pairs metadata files with the zips and texts in their folder. A folder is looked at once."""

    def __init__(self) -> None:
        self._pairs = lru_cache(64)(_pairs_in)
        self._read = lru_cache(1)(_read_all)

    def of(self, path: Path) -> tuple[Path, ...]:
        name = "*" if text_number(path.name) else path.name
        return self._pairs(path.parent).get(name, ()) if name == "*" or _is_zip(name) else ()

    def descriptions(self, path: Path) -> Descriptions:
        return self._read(self.of(path))

    def is_one(self, path: Path) -> bool:
        return _is_json(path.name) and any(path in own for own in self._pairs(path.parent).values())


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _is_json(name: str) -> bool:
    return name.lower().endswith(".json")


def _pairs_in(folder: Path) -> dict[str, tuple[Path, ...]]:
    """By a zip's name, or `*` for loose texts. A day's two files share the digits of its date."""
    try:
        names = sorted(entry.name for entry in folder.iterdir())
        zips = list(filter(_is_zip, names))
        has_texts = any(map(text_number, names))
        files = tuple(_describing(folder / n for n in names if _is_json(n) and (zips or has_texts)))
    except OSError:
        return {}
    by_digits: dict[str, tuple[Path, ...]] = {}
    for file in files:
        by_digits[_digits(file.name)] = (*by_digits.get(_digits(file.name), ()), file)
    pairs = {name: files if len(zips) == 1 else by_digits.get(_digits(name), ()) for name in zips}
    return pairs | ({"*": files} if has_texts else {})


def _digits(name: str) -> str:
    return re.sub(r"\D", "", name)


def _describing(files: Iterable[Path]) -> Iterator[Path]:
    for file in filter(lambda file: file.is_file(), files):
        with file.open("rb") as stream:
            if describes_texts(stream):
                yield file


def _read_all(files: tuple[Path, ...]) -> Descriptions:
    described: Descriptions = {}
    for file in files:
        with file.open("rb") as stream:
            described |= read_descriptions(stream, file.name)
    return described
