"""The embedded index: tantivy files inside the store, with no server."""

import json
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import tantivy

from jurisner.errors import SearchIndexError
from jurisner.files import replacing
from jurisner.indexing.backend import IndexState, SearchIndex, Sharding, Shown
from jurisner.indexing.entry import FACET_FIELDS, TERM_FIELDS, Entry
from jurisner.indexing.query import Order, Query
from jurisner.store.layout import EMBEDDED

_WRITER_BYTES = 64_000_000
_FEW_HITS = 1000


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("id", tokenizer_name="raw", index_option="basic")
    builder.add_bytes_field("shown", stored=True)
    builder.add_integer_field("rank", fast=True)
    for name in TERM_FIELDS:
        builder.add_text_field(name, tokenizer_name="whitespace")
    for name in FACET_FIELDS:
        builder.add_text_field(name, fast=True, tokenizer_name="raw", index_option="basic")
    return builder.build()


class EmbeddedIndex:
    """The state file names the subfolder that is served, so one rename swaps two indexes."""

    target = EMBEDDED

    def __init__(self, folder: Path, state_name: str = "jurisner.json") -> None:
        self._folder = folder
        self._state_file = folder / state_name
        self._opened: tuple[object, tantivy.Index] | None = None

    def state(self) -> IndexState | None:
        return IndexState.from_saved(self._saved()) if self._state_file.exists() else None

    def _saved(self) -> dict[str, Any]:
        with self._explained():
            return dict(json.loads(self._state_file.read_bytes()))

    def prepare(self, blank: IndexState, sharding: Sharding) -> IndexState:
        if state := self.state():
            self._open()
            return state
        self.adopt(self.draft(blank, sharding))
        return blank

    def draft(self, blank: IndexState, sharding: Sharding) -> "EmbeddedIndex":
        draft = EmbeddedIndex(self._folder, "draft.json")
        if draft._state_file.exists():
            shutil.rmtree(draft._files(), ignore_errors=True)
        files = self._folder / uuid.uuid4().hex[:12]
        files.mkdir(parents=True)
        with self._explained():
            tantivy.Index(_schema(), str(files))
        draft._save(blank, files.name)
        return draft

    def adopt(self, draft: SearchIndex) -> None:
        assert isinstance(draft, EmbeddedIndex)
        draft._state_file.replace(self._state_file)
        for old in set(self._folder.iterdir()) - {self._state_file, self._files()}:
            shutil.rmtree(old) if old.is_dir() else old.unlink()

    def write(self, entries: Iterable[Entry], *, deleted: Iterable[str] = ()) -> None:
        index = self._open()
        with self._explained():
            writer = index.writer(_WRITER_BYTES, num_threads=1)
            for document_id in deleted:
                writer.delete_documents_by_term("id", document_id)
            for entry in entries:
                document = tantivy.Document(id=entry.id, **entry.terms, **entry.facets)
                document.add_integer("rank", entry.rank)
                document.add_bytes("shown", json.dumps(entry.shown, ensure_ascii=False).encode())
                writer.delete_documents_by_term("id", entry.id)
                writer.add_document(document)
            writer.commit()
            writer.wait_merging_threads()

    def publish(self, state: IndexState) -> None:
        self._save(state, self._files().name)

    def _save(self, state: IndexState, files: str) -> None:
        with replacing(self._state_file) as partial:
            partial.write_text(json.dumps(asdict(state) | {"files": files}))

    def search(
        self, query: Query, limit: int | None, *, offset: int = 0, order: Order | None = None
    ) -> tuple[int, Iterator[Shown]]:
        index = self._open()
        searcher = index.searcher()
        native = _translate(query, index.schema)
        order = query.order(order, limit)
        # tantivy sets memory aside for every hit asked for, so a large limit is checked first.
        if not limit or limit + offset > _FEW_HITS:
            total = searcher.search(native, 1).count  # type: ignore[attr-defined]
            if total <= offset:
                return total, iter(())
            limit = min(limit or total, total)
        direction = tantivy.Order.Asc if order == "oldest" else tantivy.Order.Desc
        by_field = None if order == "relevance" else "rank"
        found = searcher.search(native, limit, True, by_field, offset, direction)
        shown = (json.loads(searcher.doc(place)["shown"][0]) for _, place in found.hits)
        return found.count, shown  # type: ignore[attr-defined]

    def count(self, query: Query, field: str, *, size: int, depth: int, prefix: str | None) -> Any:
        index = self._open()
        # tantivy gives no error bound for each value, so every segment reports all that it has.
        terms = {"field": field, "size": max(size, depth), "segment_size": 2**31 - 1}
        asked = {"values": {"terms": terms | ({"include": f"{prefix}.*"} if prefix else {})}}
        with self._explained():
            answer = index.searcher().aggregate(_translate(query, index.schema), asked)
        return {"buckets": answer["values"]["buckets"]}

    def _files(self) -> Path:
        return self._folder / str(self._saved().get("files", ""))

    def _open(self) -> tantivy.Index:
        with self._explained():
            try:
                return self._open_served()
            except (ValueError, FileNotFoundError):  # `reindex` may have just swapped the folder
                return self._open_served()

    def _open_served(self) -> tantivy.Index:
        """Kept open until a writer changes it."""
        files = self._files()
        status = (files / "meta.json").stat()
        version = (files, status.st_ino, status.st_mtime_ns)
        if not (opened := self._opened) or opened[0] != version:
            index = tantivy.Index.open(str(files))
            index.config_reader("manual")
            self._opened = opened = (version, index)
        return opened[1]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, FileNotFoundError) as error:  # tantivy raises only the first
            raise SearchIndexError(
                f"The embedded index failed: {error}. If it is damaged, delete {self._folder}; "
                "the next run builds it again from the store."
            ) from error


def _translate(query: Query, schema: tantivy.Schema) -> tantivy.Query:
    parts = []
    for clause in query.clauses():
        if clause.any_of:
            part = tantivy.Query.term_set_query(schema, clause.field, list(clause.terms))
        elif len(clause.terms) == 1:
            counted = "freq" if clause.scores else "basic"
            part = tantivy.Query.term_query(schema, clause.field, clause.terms[0], counted)
        else:
            part = tantivy.Query.phrase_query(schema, clause.field, list(clause.terms))
        parts.append(part if clause.scores else tantivy.Query.const_score_query(part, 0.0))
    if ranks := query.rank_range():
        parts.append(tantivy.Query.range_query(schema, "rank", tantivy.FieldType.Integer, *ranks))
    required = parts or [tantivy.Query.all_query()]
    return tantivy.Query.boolean_query([(tantivy.Occur.Must, part) for part in required])
