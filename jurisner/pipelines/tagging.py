"""The Beam step that reads a shard, tags it and writes its own staging file."""

import uuid
from dataclasses import dataclass
from functools import lru_cache

from jurisner.citations.resolving import CITATION_LABELS, resolve
from jurisner.documents import BY_MODEL
from jurisner.errors import ModelError
from jurisner.pipelines.engine import Summary
from jurisner.pipelines.rekeying import require_grammar
from jurisner.recognition.model_folder import ModelFolder
from jurisner.recognition.recognizer import Recognizer
from jurisner.recognition.session import load_recognizer
from jurisner.store.parquet_files import read_table, write_shard
from jurisner.store.rows import documents_of, mention_rows, with_columns


@dataclass(frozen=True)
class TagShard:
    model: str | None
    fingerprint: str
    grammar: str
    device: str
    workers: int | None

    def __call__(self, shard: str) -> Summary:
        require_grammar(self.grammar)
        recognizer = self.recognizer()
        table = read_table(shard)
        documents = list(documents_of(table))
        untagged = [
            row for row, is_new in enumerate(table["mentions"].is_null().to_pylist()) if is_new
        ]
        to_tag = set(untagged)
        results = recognizer.tag_documents(documents[row] for row in untagged)
        # Rows that need no model get keys again too: their court or date has changed.
        keyed = [
            resolve(next(results) if row in to_tag else document, recognizer.decoder.labels)
            for row, document in enumerate(documents)
        ]
        mentions = [mention_rows(document.mentions) for document in keyed]
        table = with_columns(table, mentions=mentions, grammar=[self.grammar] * len(table))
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

    def recognizer(self) -> Recognizer:
        return _load_once(self)


@lru_cache(maxsize=1)
def _load_once(step: TagShard) -> Recognizer:
    """One for each process, kept from wave to wave."""
    folder = ModelFolder.open(step.model)
    if folder.fingerprint != step.fingerprint:
        raise ModelError(
            f"A worker found model {folder.fingerprint} at {folder.path}, but the run uses "
            f"{step.fingerprint}. Give every worker the same package and model."
        )
    return load_recognizer(folder, device=step.device, workers=step.workers)
