"""Expand files, folders and globs into files."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from jurisner.errors import UsageError
from jurisner.files import is_remote, locate
from jurisner.sources.outcomes import Failed

_CLUTTER = {"Thumbs.db", "desktop.ini", "__MACOSX", "_SUCCESS", "_metadata", "_common_metadata"}


def resolve_inputs(inputs: Iterable[str | Path]) -> list[Path]:
    """The files and folders that `inputs` name, each once, in the order given."""
    roots: dict[Path, None] = {}
    for given in map(str, inputs):
        if not (matches := _matches(given)):
            raise UsageError(f"Nothing is at {given}. Give a file, a folder or a glob.")
        roots |= dict.fromkeys(matches)
    return [root for root in roots if not any(parent in roots for parent in root.parents)]


def _matches(given: str) -> list[Path]:
    if not is_remote(given):
        names = [given] if os.path.lexists(given) else sorted(glob.glob(given, recursive=True))
        return list(map(locate, names))
    if (path := locate(given)).exists():
        return [path]
    remote: Any = path
    return [locate(f"{remote.protocol}://{name}") for name in sorted(remote.fs.glob(remote.path))]


def list_files(roots: Iterable[Path], *, outside: Path | None = None) -> Iterator[Path | Failed]:
    """In name order, without hidden files and without anything in the folder `outside`."""
    excluded = outside.resolve() if outside else None
    visited: set[Path] = set()

    def walk(folder: Path) -> Iterator[Path | Failed]:
        if (real := folder.resolve()) == excluded or real in visited:
            return
        visited.add(real)  # links can form a loop
        try:
            entries = sorted(_entries(folder))
        except OSError as error:
            yield Failed(printable(folder), f"cannot list the folder: {error.strerror or error}")
            return
        for name, is_folder in entries:
            if not is_clutter(name):
                yield from walk(folder / name) if is_folder else [folder / name]

    for root in roots:
        if not (excluded and excluded in (root.resolve(), *root.resolve().parents)):
            yield from walk(root) if root.is_dir() else [root]


def _entries(folder: Path) -> Iterator[tuple[str, bool]]:
    """Each name, and whether it is a folder, from one listing."""
    if is_remote(folder):
        remote: Any = folder
        for entry in remote.fs.ls(remote.path, detail=True):
            if name := entry["name"].removeprefix(remote.path).strip("/"):
                yield name, entry["type"] == "directory"
    else:
        with os.scandir(folder) as entries:
            yield from ((entry.name, entry.is_dir()) for entry in entries)


def is_clutter(name: str) -> bool:
    """Hidden files, Office's lock files and the like, anywhere in a path inside an archive."""
    parts = (part for part in name.split("/") if part not in (".", ".."))
    return any(part.startswith((".", "~$")) or part in _CLUTTER for part in parts)


def printable(path: Path | str) -> str:
    """File names need not be UTF-8, but what we store and print must be."""
    return os.fsencode(str(path)).decode(errors="backslashreplace")
