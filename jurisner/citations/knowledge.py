"""The look-up tables: the package's own, extended by those in the folder JURISNER_TABLES."""

import datetime
import hashlib
import os
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from jurisner.citations.phrases import Phrases, words_of
from jurisner.errors import UsageError
from jurisner.sources.text import read_text

FEDERAL = "urn:lex:br:federal:"
_HERE = Path(__file__).parent
_TABLES = ("norms", "kinds", "cases", "bodies", "states", "words")


@dataclass(frozen=True)
class Edition:
    key: str
    since: datetime.date = datetime.date.min
    until: datetime.date | None = None
    last_article: int | None = None
    lettered: Sequence[str] = ()
    by_name_only: bool = False

    @property
    def year(self) -> int:
        return int(self.key.rpartition(":")[2].partition(";")[0])


@dataclass(frozen=True, eq=False)
class NamedNorm:
    name: str
    editions: Sequence[Edition]
    default: str | None


@dataclass(frozen=True, eq=False)
class Kind:
    word: str
    names: Sequence[str]
    weak: Sequence[str] = ()
    issued: bool = False
    issuer: str | None = None
    spheres: dict[str, str] | None = None
    dated: bool = False
    numbers: Sequence[tuple[int, int, int]] = ()

    def year_of(self, number: int) -> int | None:
        years = (year for year, low, high in self.numbers if low <= number <= high)
        return next(years, None) if self.dated else None

    def may_be_federal(self, number: int, year: int) -> bool:
        """With a year's slack on each side, since only some numbers of each year are known."""
        if not self.numbers or year < self.numbers[0][0]:
            return True
        lowest = max((low for known, low, _ in self.numbers if known < year), default=0)
        highest = min((high for known, _, high in self.numbers if known > year), default=None)
        return lowest < number < (highest or 2 * self.numbers[-1][2])


@dataclass(frozen=True, eq=False)
class CaseClass:
    word: str
    names: Sequence[str]
    courts: Sequence[str]
    plural: Sequence[str] = ()
    common: bool = False
    called: dict[str, str] | None = None


@dataclass(frozen=True, eq=False)
class Body:
    word: str
    names: Sequence[str]
    court: bool = False
    borrows: Sequence[int] = ()
    state: str | None = None
    is_local: bool = False

    @property
    def authority(self) -> str:
        """As LexML names it in a key."""
        return ".".join(words_of(self.names[0]))


@dataclass(frozen=True)
class State:
    name: str
    of: str
    constitution: int | None = None

    @property
    def place(self) -> str:
        return ".".join(words_of(self.name))


class Knowledge:
    def __init__(self, tables: dict[str, dict[str, Any]]) -> None:
        self.words: dict[str, list[str]] = tables["words"]
        self.states = {uf: State(**row) for uf, row in tables["states"].items()}
        self.state_names = Phrases((state.name, uf) for uf, state in self.states.items())
        self.kinds = {word: Kind(word, **row) for word, row in tables["kinds"].items()}
        self.classes = {word: CaseClass(word, **row) for word, row in tables["cases"].items()}
        self.bodies = {body.word: body for body in self._bodies(tables["bodies"])}
        self.body_names = Phrases((n, body) for body in self.bodies.values() for n in body.names)
        self.class_names = Phrases(
            (name, (each, name in each.plural))
            for each in self.classes.values()
            for name in (*each.names, *each.plural)
        )
        self.kind_names = Phrases(
            (name, (kind, name in kind.weak))
            for kind in self.kinds.values()
            for name in (*kind.names, *kind.weak)
        )
        norms = [(_named_norm(row), row) for row in tables["norms"].values()]
        self.norm_names = Phrases(
            (name, (norm, part == "weak"))
            for norm, row in norms
            for part in ("names", "weak")
            for name in row.get(part, ())
        )
        self.known_norms = {e.key: norm for norm, _ in reversed(norms) for e in norm.editions}

    def _bodies(self, table: dict[str, Any]) -> Iterator[Body]:
        for word, row in table.items():
            fields = dict(row)
            each = fields.pop("each", None)
            fillings: list[dict[str, Any]] = (
                [{"n": n} for n in range(1, each + 1)] if isinstance(each, int) else [{}]
            )
            if each == "state":
                fillings = [{"uf": u, "of": s.of, "state": s.name} for u, s in self.states.items()]
            for filling in fillings:
                fields["names"] = [name.format(**filling) for name in row["names"]]
                state = filling.get("uf") or ("df" if "df" in word else None)
                yield Body(
                    word.format(**filling), state=state, is_local=bool(each or state), **fields
                )


def _named_norm(row: dict[str, Any]) -> NamedNorm:
    editions = []
    for edition in row.get("editions") or [{"id": row["id"]}]:
        fields = {"since" if name == "from" else name: value for name, value in edition.items()}
        editions.append(Edition(_whole_key(fields.pop("id")), **fields))
        _ = editions[-1].year  # a malformed id shows now, not in the middle of a run
    default = row.get("default") or row.get("id")
    return NamedNorm(
        (row.get("names") or row["weak"])[0], editions, default and _whole_key(default)
    )


def _whole_key(written: str) -> str:
    return written if written.startswith("urn:") else FEDERAL + written


def _user_files() -> list[Path]:
    if not (folder := os.environ.get("JURISNER_TABLES")):
        return []
    files = sorted(Path(folder).glob("*.toml"))
    if not files or any(file.stem not in _TABLES for file in files):
        names = ", ".join(f"{name}.toml" for name in _TABLES)
        raise UsageError(
            f"JURISNER_TABLES is {folder}, which must hold some of, and only: {names}."
        )
    return files


def _extend(table: dict[str, Any], more: dict[str, Any]) -> None:
    """Lists grow, and other values are replaced."""
    for name, value in more.items():
        if isinstance(value, dict) and name in table:
            _extend(table[name], value)
        else:
            table[name] = table.get(name, []) + value if isinstance(value, list) else value


@cache
def knowledge() -> Knowledge:
    tables = {n: tomllib.loads((_HERE / f"tables/{n}.toml").read_text("utf-8")) for n in _TABLES}
    try:
        for file in _user_files():
            _extend(tables[file.stem], tomllib.loads(read_text(file)))
        return Knowledge(tables)
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise UsageError(
            f"The tables in JURISNER_TABLES have a fault: {error!r}. "
            f"Follow the form of those in {_HERE / 'tables'}."
        ) from error


@cache
def grammar_fingerprint() -> str:
    """Changes whenever the keys of a text could."""
    digest = hashlib.sha256()
    for file in (*sorted(_HERE.glob("*.py")), *sorted(_HERE.glob("tables/*.toml")), *_user_files()):
        digest.update(" ".join(read_text(file).split()).encode())
    return digest.hexdigest()[:16]
