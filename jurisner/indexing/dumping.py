"""The whole store as flat rows, one row group at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jurisner.citations.keys import is_citation
from jurisner.citations.wording import name_of
from jurisner.documents import Document
from jurisner.errors import StoreError, UsageError
from jurisner.indexing.cpf import masked
from jurisner.store.changes import stored_documents
from jurisner.store.layout import Store

_RULING = ("id", "court", "date")
_PLACE = ("start", "end", "page", "label", "text")
COLUMNS = {
    "documents": (*_RULING, "text", "source", "metadata"),
    "mentions": (*_RULING, *_PLACE, "score", "keys", "origin", "edition", "own"),
    "citations": (*_RULING, "key", "name", *_PLACE, "edition"),
}


def dump(what: str, *, store: str | Path, show_cpf: bool = False) -> Iterator[dict[str, Any]]:
    """A row for each document, each mention, or each key of a cited statute or precedent."""
    if what not in COLUMNS:
        raise UsageError(f"Cannot dump {what!r}. Choose from: {', '.join(COLUMNS)}.")
    opened = Store(store)
    if opened.settings().grammar is None and what == "citations" and opened.files():
        raise StoreError(f"{opened.path} has no citation keys yet. Run `jurisner reindex`.")
    documents = stored_documents(opened)
    rows = (row for d in documents for row in _rows(what, d if show_cpf else masked(d)))
    return ({name: row[name] for name in COLUMNS[what]} for row in rows)


def _rows(what: str, document: Document) -> Iterator[dict[str, Any]]:
    ruling = {name: getattr(document, name) for name in COLUMNS["documents"]}
    if what == "documents":
        yield ruling
    elif what == "mentions":
        yield from (ruling | mention.to_dict() for mention in document.mentions)
    else:
        for mention in document.mentions:
            for key in filter(is_citation, () if mention.own else mention.keys):
                yield ruling | mention.to_dict() | {"key": key, "name": name_of(key)}
