"""Give stored mentions their keys again, without the model. This also migrates format 1."""

import sys
import uuid
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from jurisner.citations.knowledge import grammar_fingerprint
from jurisner.citations.resolving import resolve
from jurisner.pipelines.engine import Engine, Summary
from jurisner.pipelines.shards import require_grammar
from jurisner.progress import progress
from jurisner.store.changes import Slice, changed_slices
from jurisner.store.layout import FORMAT
from jurisner.store.parquet_files import read_table, write_shard
from jurisner.store.reports import last_reports
from jurisner.store.rows import SCHEMA, documents_of, mention_rows, with_columns
from jurisner.store.writer import StoreWriter


def refresh_keys(writer: StoreWriter, engine: Engine) -> None:
    """File by file, so a kill loses little. Only rows whose keys change go to the index again."""
    store, grammar = writer.store, grammar_fingerprint()
    settings = store.settings()
    if settings.grammar == grammar:
        return
    if settings.format == 1:  # it named its indexes only in its reports
        reported = (report["index"] for report in last_reports(store, sys.maxsize))
        writer.update_settings(indexes=sorted({*settings.indexes, settings.index, *reported}))
    # Saved first, so that a store caught half-way passes neither for format 1 nor for finished.
    writer.update_settings(format=FORMAT, grammar=None)
    stale = [file for file in store.files() if _grammars(file) != {grammar}]
    with progress("Computing keys", len(stale)) as report:
        for done, file in enumerate(stale, 1):
            step = RekeySlice(grammar, settings.labels, store.last_commit() + 1, str(store.staging))
            summaries = engine.run("Rekey", step, list(changed_slices([file], 0)))
            writer.rewrite([file.name], (read_table(each["file"]) for each in summaries))
            report(done)
    writer.update_settings(grammar=grammar)


def _grammars(file: Path) -> set[str | None]:
    return set(read_table(file, ["grammar"])[0].unique().to_pylist())


@dataclass(frozen=True)
class RekeySlice:
    grammar: str
    labels: list[str]
    commit: int
    staging: str

    def __call__(self, part: Slice) -> Summary:
        require_grammar(self.grammar)
        table = part.table()
        mentions, commits = [], []
        for document, commit in zip(documents_of(table), table["commit"].to_pylist(), strict=True):
            keyed = resolve(document, self.labels)
            mentions.append(mention_rows(keyed.mentions))
            commits.append(commit if keyed == document else self.commit)
        if "pages" not in table.column_names:
            table = table.append_column("pages", pa.nulls(len(table)))
        grammars = [self.grammar] * len(table)
        table = with_columns(table, mentions=mentions, commit=commits, grammar=grammars)
        target = f"{self.staging}/{uuid.uuid4().hex}.keyed"
        write_shard(table.select(SCHEMA.names).cast(SCHEMA), target)
        return {"file": target}
