"""What was committed after a given point, for an index to catch up with."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from jurisner.documents import Document
from jurisner.errors import StoreError
from jurisner.store.layout import Store
from jurisner.store.parquet_files import open_parquet, row_groups
from jurisner.store.rows import documents_of


@dataclass(frozen=True)
class Slice:
    """A row group with changes in it: small enough to hold, and to describe to a worker."""

    file: str
    row_group: int
    after_commit: int

    def table(self) -> pa.Table:
        with open_parquet(self.file) as file:
            table = file.read_row_group(self.row_group, use_threads=False)
        return table.filter(pc.greater(table["commit"], self.after_commit))


def stored_documents(store: Store) -> Iterator[Document]:
    """For readers, who hold no lease: they are told if a writer changed the store under them."""
    commit = store.last_commit()
    try:
        for file in store.files():
            for table in row_groups(file):
                yield from documents_of(table)
        is_whole = not any(later.removed_files for later in store.commits_after(commit))
    except FileNotFoundError:
        is_whole = False
    if not is_whole:
        raise StoreError(f"A run changed {store.path} while it was being read. Try again.")


def changed_slices(files: Iterable[Path], after_commit: int) -> Iterator[Slice]:
    for path in files:
        for group, commits in enumerate(row_groups(path, ["commit"])):
            if pc.max(commits[0]).as_py() > after_commit:
                yield Slice(str(path), group, after_commit)


def deleted_ids(store: Store, after_commit: int) -> Iterator[str]:
    """Apply these first: an id that came back later is also among the changed rows."""
    for commit in store.commits_after(after_commit):
        yield from commit.deleted_ids
