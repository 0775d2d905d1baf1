"""One ruling: what it cites, and which rulings cite it."""

import datetime
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jurisner.citations.keys import is_citation
from jurisner.citations.wording import name_of
from jurisner.documents import Document, Mention
from jurisner.errors import NotFoundError
from jurisner.indexing.access import OpenIndex
from jurisner.indexing.query import Clause, Query
from jurisner.indexing.searching import Results, find


@dataclass(frozen=True)
class Citation:
    key: str
    name: str
    mentions: int


@dataclass(frozen=True)
class Ruling:
    document: Document
    title: str
    own_keys: list[str]
    """Its own numbers, by which others cite it."""
    cites: list[Citation]
    cited_by: Results

    def to_dict(self) -> dict[str, Any]:
        return self.document.to_dict() | {
            "own_keys": self.own_keys,
            "cites": list(map(vars, self.cites)),
            "cited_by_total": self.cited_by.total,
            "cited_by": list(map(vars, self.cited_by)),
        }


def ruling(
    document_id: str,
    *,
    store: str | Path | None = None,
    index: str | None = None,
    limit: int | None = 10,
) -> Ruling:
    """`cited_by` has up to `limit` rulings, newest first; None gives all."""
    return look_up(OpenIndex.at(store, index), document_id, limit=limit)


def look_up(index: OpenIndex, document_id: str, *, limit: int | None, offset: int = 0) -> Ruling:
    index.require_keys()
    _, found = index.backend.search(Query().within(Clause("id", (document_id,))), 1)
    if (shown := next(found, None)) is None:
        raise NotFoundError(f"No ruling has the id {document_id!r}. `search` shows ids.")
    mentions = tuple(Mention(**m | {"keys": tuple(m["keys"])}) for m in shown["mentions"])
    date = datetime.date.fromisoformat(shown["date"]) if shown["date"] else None
    document = Document(
        shown["id"],
        shown["text"],
        shown["court"],
        date,
        shown["metadata"],
        mentions,
        shown["source"],
    )
    counts = Counter(key for m in mentions if not m.own for key in m.keys if is_citation(key))
    cites = [Citation(key, name_of(key), count) for key, count in counts.most_common()]
    citing = Query().within(Clause("key_terms", tuple(shown["own_keys"]), any_of=True))
    cited_by = (
        find(index, citing, limit=limit, offset=offset)
        if shown["own_keys"]
        else Results(0, iter(()))
    )
    return Ruling(document, shown["title"], shown["own_keys"], cites, cited_by)
