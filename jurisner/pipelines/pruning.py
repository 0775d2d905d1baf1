"""Find the stored documents that have left the input."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from pathlib import Path

from jurisner.errors import InputError
from jurisner.files import locate
from jurisner.sources.listing import list_files, printable
from jurisner.sources.outcomes import Failed
from jurisner.sources.reader import Reader
from jurisner.store.catalog import Catalog
from jurisner.store.ledger import Ledger

_PLACE_IN_FILE = re.compile(r"(?::[^:/]*)?:\d+(?: \(record \d+\))*$")


def refuse_doubtful_input(reader: Reader) -> None:
    """A disk that failed to mount looks like an archive with nothing left in it."""
    for root in reader.roots:
        is_empty = True
        for path in list_files([root], outside=reader.outside):
            if isinstance(path, Failed):
                raise InputError(f"--prune is refused: {path.source}: {path.reason}.")
            is_empty = is_empty and not (path.is_file() and path.stat().st_size)
        if is_empty:
            raise InputError(f"--prune is refused: {root} is empty. Check that it is mounted.")


def departed(
    catalog: Catalog, ledger: Ledger, roots: Collection[Path], failed_paths: Collection[str]
) -> Iterator[str]:
    root_names = set(map(printable, roots))

    @lru_cache(10_000)
    def still_counts(name: str) -> bool:
        """A file that failed keeps its documents, and so does an input of other runs."""
        path = locate(name)
        lineage = {name, *map(printable, path.parents)}
        if not lineage.isdisjoint(failed_paths):
            return True
        return lineage.isdisjoint(root_names) and (path.exists() or not _has_entries(path.parent))

    for document_id in catalog.ids():
        if not ledger.was_seen(document_id):
            source = ledger.holders(document_id) or [
                _PLACE_IN_FILE.sub("", catalog.document(document_id).source or "")
            ]
            if not any(map(still_counts, source)):
                yield document_id


def _has_entries(folder: Path) -> bool:
    return folder.is_dir() and next(folder.iterdir(), None) is not None
