"""The Beam step that reads a shard, tags it and writes its own staging file."""

import uuid
from dataclasses import dataclass
from functools import lru_cache

import pyarrow as pa
import pyarrow.parquet as pq
from apache_beam.io.filesystems import FileSystems

from jurisner.errors import ModelError
from jurisner.pipelines.engine import Summary
from jurisner.pipelines.spool import write_shard
from jurisner.recognition.model_folder import ModelFolder
from jurisner.recognition.recognizer import Recognizer
from jurisner.recognition.session import load_recognizer
from jurisner.store.rows import MENTIONS, SCHEMA, mention_rows


@dataclass(frozen=True)
class TagShard:
    model: str | None
    fingerprint: str
    device: str
    workers: int | None

    def __call__(self, shard: str) -> Summary:
        recognizer = self.recognizer()
        with FileSystems.open(shard) as file:
            table = pq.ParquetFile(file).read()
        mentions, texts = table["mentions"].to_pylist(), table["text"].to_pylist()
        untagged = [row for row, found in enumerate(mentions) if found is None]
        results = recognizer.tag_texts(texts[row] for row in untagged)
        for row, found in zip(untagged, results, strict=True):
            mentions[row] = mention_rows(found)
        column = SCHEMA.get_field_index("mentions")
        table = table.set_column(column, "mentions", pa.array(mentions, MENTIONS))

        # Unique to the attempt, since a runner may run two at once.
        target = f"{shard}.{uuid.uuid4().hex}.tagged"
        with FileSystems.create(target) as file:
            write_shard(table, file)
        return {
            "file": target,
            "words": sum(len(texts[row].split()) for row in untagged),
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
