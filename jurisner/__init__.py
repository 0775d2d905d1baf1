"""Turn Brazilian court documents into searchable entities.

Names load on first use, so that importing the package costs nothing.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jurisner.annotating import tag as tag
    from jurisner.citations.typed import cite as cite
    from jurisner.citations.wording import name_of as name_of
    from jurisner.documents import Document as Document
    from jurisner.documents import Mention as Mention
    from jurisner.errors import JurisnerError as JurisnerError
    from jurisner.indexing.dumping import dump as dump
    from jurisner.indexing.health import status as status
    from jurisner.indexing.query import Entity as Entity
    from jurisner.indexing.query import Query as Query
    from jurisner.indexing.ranking import top as top
    from jurisner.indexing.rulings import ruling as ruling
    from jurisner.indexing.searching import search as search
    from jurisner.pipelines.batch_run import run as run
    from jurisner.pipelines.forgetting import forget as forget
    from jurisner.pipelines.reindexing import reindex as reindex
    from jurisner.recognition.session import load_recognizer as load_recognizer

__version__ = "0.3.0"

# ONNX Runtime reports to its makers over the network unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_HOMES = {
    "Document": "documents",
    "Mention": "documents",
    "JurisnerError": "errors",
    "Entity": "indexing.query",
    "Query": "indexing.query",
    "search": "indexing.searching",
    "run": "pipelines.batch_run",
    "load_recognizer": "recognition.session",
    "forget": "pipelines.forgetting",
    "status": "indexing.health",
    "reindex": "pipelines.reindexing",
    "dump": "indexing.dumping",
    "ruling": "indexing.rulings",
    "top": "indexing.ranking",
    "name_of": "citations.wording",
    "cite": "citations.typed",
    "tag": "annotating",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'jurisner' has no attribute {name!r}")
    return getattr(import_module(f"jurisner.{_HOMES[name]}"), name)
