"""How a store stands, and whether its index agrees. It takes no lease, so it works during a run."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jurisner.errors import SearchIndexError
from jurisner.indexing.backend import open_index
from jurisner.indexing.entry import LAYOUT
from jurisner.indexing.query import Query
from jurisner.store.layout import NO_INDEX, Store
from jurisner.store.parquet_files import read_table
from jurisner.store.reports import last_reports


@dataclass(frozen=True)
class Status:
    documents: int
    files: int
    format: int
    models: dict[str, int]
    """Documents by the fingerprint of the model that tagged them."""
    index: str
    indexed: int | None
    index_agrees: bool | None
    """None if the store has no index."""
    index_problem: str | None
    runs: list[dict[str, Any]]
    """The last reports, newest first."""


def status(*, store: str | Path, runs: int = 5) -> Status:
    opened = Store(store)
    settings = opened.settings()
    while True:
        commit, files = opened.last_commit(), opened.files()
        models: Counter[str] = Counter()
        try:
            for file in files:
                counts = read_table(file, ["model"])[0].value_counts().to_pylist()
                models.update({each["values"]: each["counts"] for each in counts})
            break
        except FileNotFoundError:  # a run has just replaced it
            if opened.files() == files:
                raise
    indexed, problem = None, None
    if settings.index != NO_INDEX:
        indexed, problem = _compare(opened, settings.index, commit, models.total())
    agrees = None if settings.index == NO_INDEX else problem is None
    described = (models.total(), len(files), settings.format, dict(models), settings.index)
    return Status(*described, indexed, agrees, problem, last_reports(opened, runs))


def _compare(
    store: Store, target: str, commit: int, documents: int
) -> tuple[int | None, str | None]:
    try:
        index = open_index(target, store)
        if (state := index.state()) is None:
            return None, "The index is not built. The next run builds it."
        indexed, _ = index.search(Query(), 1)
    except SearchIndexError as error:
        return None, str(error)
    if state.store != store.settings().id:
        return indexed, "The index is another store's."
    if (state.commit, state.layout, indexed) != (commit, LAYOUT, documents):
        return indexed, "The index differs from the store. The next run brings it level."
    return indexed, None
