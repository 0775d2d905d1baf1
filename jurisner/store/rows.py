"""A document as a row of Parquet, in the store and in the shards on their way to it."""

import datetime
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from jurisner.documents import Document, Mention, text_hash

MENTIONS = pa.list_(
    pa.struct(
        [
            ("start", pa.int32()),
            ("end", pa.int32()),
            ("label", pa.string()),
            ("text", pa.string()),
            ("score", pa.float64()),
            ("keys", pa.list_(pa.string())),
            ("origin", pa.string()),
            ("edition", pa.string()),
            ("own", pa.bool_()),
            ("page", pa.int32()),
        ]
    )
)
SCHEMA = pa.schema(
    [
        ("id", pa.string()),
        ("court", pa.string()),
        ("date", pa.date32()),
        ("text", pa.string()),
        ("mentions", MENTIONS),
        ("metadata", pa.string()),
        ("source", pa.string()),
        ("pages", pa.list_(pa.int32())),
        ("record_id", pa.string()),
        ("text_hash", pa.string()),
        ("earlier_texts", pa.list_(pa.string())),
        ("model", pa.string()),
        ("grammar", pa.string()),
        ("run", pa.int64()),
        ("commit", pa.int64()),
    ]
)


@dataclass(frozen=True, slots=True)
class Version:
    """All that decides whether an incoming record is new, unchanged, a revision or a clash."""

    id: str
    record_id: str
    """The id as the input gave it; `id` differs after a clash."""
    text_hash: str
    earlier_texts: tuple[str, ...]
    """Hashes of the texts that this one replaced."""
    fields_hash: str
    model: str
    run: int
    """The run that brought this text."""


def fields_hash(court: str | None, date: datetime.date | None, metadata_json: str) -> str:
    return text_hash(repr((court, str(date), metadata_json)))


def metadata_json(document: Document) -> str:
    return json.dumps(document.metadata, ensure_ascii=False, sort_keys=True)


def to_row(document: Document, version: Version, *, tagged: bool) -> dict[str, Any]:
    """Null mentions mean that the model has yet to read the row."""
    return {
        "id": version.id,
        "court": document.court,
        "date": document.date,
        "text": document.text,
        "mentions": mention_rows(document.mentions) if tagged else None,
        "metadata": metadata_json(document),
        "source": document.source,
        "pages": document.pages or None,
        "record_id": version.record_id,
        "text_hash": version.text_hash,
        "earlier_texts": version.earlier_texts,
        "model": version.model,
        "run": version.run,
    }


def mention_rows(mentions: Sequence[Mention]) -> list[dict[str, Any]]:
    return [mention.to_dict() for mention in mentions]


def with_columns(table: pa.Table, **columns: Sequence[Any]) -> pa.Table:
    for name, values in columns.items():
        column = pa.array(values, SCHEMA.field(name).type)
        table = table.set_column(table.column_names.index(name), name, column)
    return table


def documents_of(table: pa.Table) -> Iterator[Document]:
    """Rows of format 1 lack the later fields, which then keep their defaults."""
    for row in table.to_pylist():
        mentions = tuple(Mention(**m | {"keys": tuple(m["keys"])}) for m in row["mentions"] or ())
        record = (row["id"], row["text"], row["court"], row["date"], json.loads(row["metadata"]))
        yield Document(*record, mentions, row["source"], tuple(row.get("pages") or ()))


def versions_of(table: pa.Table) -> Iterator[Version]:
    for row in table.to_pylist():
        yield Version(
            row["id"],
            row["record_id"],
            row["text_hash"],
            tuple(row["earlier_texts"]),
            fields_hash(row["court"], row["date"], row["metadata"]),
            row["model"],
            row["run"],
        )
