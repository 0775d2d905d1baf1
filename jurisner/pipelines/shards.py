"""Read a shard, tag it and write a staging file. Feeders load this, so it imports no Beam."""

import uuid
from typing import Any

from jurisner.citations.knowledge import grammar_fingerprint
from jurisner.citations.resolving import CITATION_LABELS, resolve
from jurisner.documents import BY_MODEL
from jurisner.errors import JurisnerError
from jurisner.recognition.recognizer import Recognizer
from jurisner.store.parquet_files import read_table, write_shard
from jurisner.store.rows import documents_of, mention_rows, with_columns


def tag_shard(shard: str, recognizer: Recognizer, grammar: str) -> dict[str, Any]:
    require_grammar(grammar)
    table = read_table(shard)
    documents = list(documents_of(table))
    untagged = [row for row, is_new in enumerate(table["mentions"].is_null().to_pylist()) if is_new]
    to_tag = set(untagged)
    results = recognizer.tag_documents(documents[row] for row in untagged)
    # Rows that need no model get keys again too: their court or date has changed.
    keyed = [
        resolve(next(results) if row in to_tag else document, recognizer.decoder.labels)
        for row, document in enumerate(documents)
    ]
    mentions = [mention_rows(document.mentions) for document in keyed]
    table = with_columns(table, mentions=mentions, grammar=[grammar] * len(table))
    citations = [
        bool(mention.keys)
        for document in keyed
        for mention in document.mentions
        if mention.label in CITATION_LABELS and mention.origin == BY_MODEL
    ]

    # Unique to the attempt, since a runner may run two at once.
    target = f"{shard}.{uuid.uuid4().hex}.tagged"
    write_shard(table, target)
    return {
        "file": target,
        "words": sum(len(documents[row].text.split()) for row in untagged),
        "citations": len(citations),
        "resolved": sum(citations),
        "device": recognizer.network.device,
    }


def require_grammar(fingerprint: str) -> None:
    if grammar_fingerprint() != fingerprint:
        raise JurisnerError(
            "A worker has other citation tables or another release than the driver. "
            "Give every worker the same package and JURISNER_TABLES."
        )
