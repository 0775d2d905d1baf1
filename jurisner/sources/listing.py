"""Expand files, folders and globs into files."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from jurisner.errors import UsageError
from jurisner.sources.outcomes import Failed

_CLUTTER = {"Thumbs.db", "desktop.ini", "__MACOSX", "_SUCCESS", "_metadata", "_common_metadata"}


def resolve_inputs(inputs: Iterable[str | Path]) -> list[Path]:
    """The files and folders that `inputs` name, each once, in the order given."""
    roots: dict[Path, None] = {}
    for given in map(str, inputs):
        matches = [given] if os.path.lexists(given) else sorted(glob.glob(given, recursive=True))
        if not matches:
            raise UsageError(f"Nothing is at {given}. Give a file, a folder or a glob.")
        roots |= dict.fromkeys(Path(os.path.abspath(match)) for match in matches)
    return [root for root in roots if not any(parent in roots for parent in root.parents)]


def list_files(roots: Iterable[Path], *, outside: Path | None = None) -> Iterator[Path | Failed]:
    """In name order, without hidden files and without anything in the folder `outside`."""
    excluded = outside.resolve() if outside else None
    visited: set[Path] = set()

    def walk(path: Path) -> Iterator[Path | Failed]:
        if not os.path.isdir(path):
            yield path
        elif (real := path.resolve()) != excluded and real not in visited:
            visited.add(real)  # links can form a loop
            try:
                names = sorted(os.listdir(path))
            except OSError as error:
                yield Failed(printable(path), f"cannot list the folder: {error.strerror}")
                return
            for name in names:
                if not is_clutter(name):
                    yield from walk(path / name)

    for root in roots:
        if not (excluded and root.resolve().is_relative_to(excluded)):
            yield from walk(root)


def is_clutter(name: str) -> bool:
    """Hidden files, Office's lock files and the like, anywhere in a path inside an archive."""
    parts = (part for part in name.split("/") if part not in (".", ".."))
    return any(part.startswith((".", "~$")) or part in _CLUTTER for part in parts)


def printable(path: Path | str) -> str:
    """File names need not be UTF-8, but what we store and print must be."""
    return os.fsencode(str(path)).decode(errors="backslashreplace")
