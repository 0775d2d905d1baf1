"""Paths on disk or on object storage, and writing so that a kill never leaves half a file."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from jurisner.errors import UsageError

_URL = re.compile(r"(\w{2,}):/+")
_OBJECT_STORES = {"s3": "s3fs", "gs": "gcsfs", "gcs": "gcsfs", "az": "adlfs", "abfs": "adlfs"}


def is_remote(path: str | Path) -> bool:
    return _URL.match(str(path)) is not None


def locate(path: str | Path) -> Path:
    """An absolute path. One on object storage answers to the same methods."""
    if not (url := _URL.match(str(path))):
        return Path(os.path.abspath(path))
    if url[1] not in _OBJECT_STORES:
        raise UsageError(f"Cannot open {url[0]}…: give a path, or an s3://, gs:// or az:// URL.")
    try:
        from upath import UPath

        # With no cache, since other processes write there too.
        located = UPath(
            f"{url[1]}://{str(path)[url.end() :].rstrip('/')}", use_listings_cache=False
        )
        _ = located.fs
    except ImportError as error:
        raise UsageError(
            f"{url[0]} needs more packages: pip install universal-pathlib {_OBJECT_STORES[url[1]]}"
        ) from error
    return cast(Path, located)


def local_cache(*names: str) -> Path:
    """For what must be on this machine's disk although it belongs to something remote."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "jurisner", *names)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write, which takes the place of `path` only once it is whole."""
    if is_remote(path):  # an object appears only when its upload ends
        yield path
        return
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        yield partial
        flush_to_disk(partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def create_once(path: Path, content: bytes) -> None:
    """Raises FileExistsError if another writer was first. Locally, the caller holds a lock."""
    if is_remote(path):
        try:
            cast(Any, path).fs.pipe_file(cast(Any, path).path, content, mode="create")
        except OSError as error:  # servers word a failed condition differently
            if path.exists():
                raise FileExistsError(str(path)) from error
            raise
        return
    with replacing(path) as partial:
        partial.write_bytes(content)


def move(source: Path, target: Path) -> None:
    if is_remote(source):
        cast(Any, source).fs.mv(cast(Any, source).path, cast(Any, target).path)
    else:
        source.rename(target)


def make_folder(folder: Path) -> None:
    if not is_remote(folder):  # object storage has none, and would make a bucket
        folder.mkdir(parents=True, exist_ok=True)


def empty_folder(folder: Path) -> None:
    for path in list(folder.iterdir()) if folder.is_dir() else ():
        if path.is_dir():
            empty_folder(path)
            if not is_remote(path):
                path.rmdir()
        else:
            path.unlink(missing_ok=True)


def flush_to_disk(path: Path) -> None:
    if not is_remote(path):
        with path.open("rb+") as file:
            os.fsync(file.fileno())
