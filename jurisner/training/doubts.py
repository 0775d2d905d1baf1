"""The passages of a store that the model is least sure of, as Label Studio tasks to correct."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jurisner.documents import Document, Mention
from jurisner.errors import UsageError
from jurisner.files import replacing
from jurisner.indexing.cpf import masked
from jurisner.spelling import squeeze
from jurisner.store.changes import stored_documents
from jurisner.store.layout import Store

_CONTEXT = 500


def sample_doubts(*, store: str | Path, out: Path, count: int = 100) -> int:
    """One passage for each document and spelling, so that a page header is asked about once."""
    if out.exists():
        raise UsageError(f"{out} exists. Choose another --out.")
    least_sure: dict[str, tuple[float, dict[str, Any]]] = {}
    for document in stored_documents(Store(store)):
        if not (weakest := min(document.mentions, key=lambda m: m.score, default=None)):
            continue
        spelling = squeeze(weakest.text)
        if weakest.score < least_sure.get(spelling, (2.0,))[0]:
            least_sure[spelling] = (weakest.score, _task(masked(document), weakest))
        if len(least_sure) > 2 * count:
            least_sure = dict(sorted(least_sure.items(), key=lambda item: item[1][0])[:count])
    tasks = [task for _, task in sorted(least_sure.values(), key=lambda pair: pair[0])[:count]]
    with replacing(out) as partial:
        partial.write_text(json.dumps(tasks, ensure_ascii=False, indent=1), encoding="utf-8")
    return len(tasks)


def _task(document: Document, weakest: Mention) -> dict[str, Any]:
    text = document.text
    start = text.rfind(" ", 0, max(0, weakest.start - _CONTEXT)) + 1
    end = text.find(" ", weakest.end + _CONTEXT) % (len(text) + 1)
    inside = [m for m in document.mentions if m.end > start and m.start < end]
    start, end = min(start, inside[0].start), max(end, inside[-1].end)
    return {
        "data": {"text": text[start:end], "document": document.id},
        "predictions": [{"score": weakest.score, "result": list(_results(inside, start))}],
    }


def _results(mentions: list[Mention], shift: int) -> Iterator[dict[str, Any]]:
    for m in mentions:
        value = {
            "start": m.start - shift,
            "end": m.end - shift,
            "text": m.text,
            "labels": [m.label],
        }
        yield {"from_name": "label", "to_name": "text", "type": "labels", "value": value}
