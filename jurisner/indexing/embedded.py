"""The embedded index: tantivy files inside the store, with no server."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import tantivy

from jurisner.errors import SearchIndexError
from jurisner.files import replacing
from jurisner.indexing.backend import IndexState, Sharding, Shown
from jurisner.indexing.entry import TERM_FIELDS, Entry
from jurisner.indexing.query import Query

_WRITER_BYTES = 64_000_000


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("id", tokenizer_name="raw", index_option="basic")
    builder.add_bytes_field("shown", stored=True)
    builder.add_integer_field("rank", fast=True)
    for name in TERM_FIELDS:
        builder.add_text_field(name, tokenizer_name="whitespace")
    return builder.build()


class EmbeddedIndex:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._state_file = folder / "jurisner.json"

    def state(self) -> IndexState | None:
        if not self._state_file.exists():
            return None
        with self._explained():
            return IndexState.from_saved(json.loads(self._state_file.read_bytes()))

    def prepare(self, blank: IndexState, sharding: Sharding) -> IndexState:
        if state := self.state():
            self._open()
            return state
        self.start_over(blank)
        return blank

    def start_over(self, blank: IndexState) -> None:
        self._state_file.unlink(missing_ok=True)
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir(exist_ok=True)
        with self._explained():
            tantivy.Index(_schema(), str(self._folder))
        self.publish(blank)

    def write(self, entries: Iterable[Entry], *, deleted: Iterable[str] = ()) -> None:
        index = self._open()
        with self._explained():
            writer = index.writer(_WRITER_BYTES, num_threads=1)
            for document_id in deleted:
                writer.delete_documents_by_term("id", document_id)
            for entry in entries:
                document = tantivy.Document(id=entry.id, **entry.terms)
                document.add_integer("rank", entry.rank)
                document.add_bytes("shown", json.dumps(entry.shown, ensure_ascii=False).encode())
                writer.delete_documents_by_term("id", entry.id)
                writer.add_document(document)
            writer.commit()
            writer.wait_merging_threads()

    def publish(self, state: IndexState) -> None:
        with replacing(self._state_file) as partial:
            partial.write_text(json.dumps(asdict(state)))

    def search(self, query: Query, limit: int | None) -> tuple[int, Iterator[Shown]]:
        index = self._open()
        searcher = index.searcher()
        native = _translate(query, index.schema)
        total: int = searcher.search(native, 1).count  # type: ignore[attr-defined]
        if not total:
            return 0, iter(())
        order = None if limit and query.phrases() else "rank"
        found = searcher.search(native, min(limit or total, total), False, order)
        return total, (json.loads(searcher.doc(place)["shown"][0]) for _, place in found.hits)

    def _open(self) -> tantivy.Index:
        with self._explained():
            return tantivy.Index.open(str(self._folder))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:  # tantivy's only kind of error
            raise SearchIndexError(
                f"The embedded index failed: {error}. If it is damaged, delete {self._folder}; "
                "the next run builds it again from the store."
            ) from error


def _translate(query: Query, schema: tantivy.Schema) -> tantivy.Query:
    parts = []
    for clause in query.clauses():
        if len(clause.terms) == 1:
            part = tantivy.Query.term_query(schema, clause.field, clause.terms[0], "freq")
        else:
            part = tantivy.Query.phrase_query(schema, clause.field, list(clause.terms))
        parts.append(part if clause.scores else tantivy.Query.const_score_query(part, 0.0))
    if ranks := query.rank_range():
        parts.append(tantivy.Query.range_query(schema, "rank", tantivy.FieldType.Integer, *ranks))
    required = parts or [tantivy.Query.all_query()]
    return tantivy.Query.boolean_query([(tantivy.Occur.Must, part) for part in required])
