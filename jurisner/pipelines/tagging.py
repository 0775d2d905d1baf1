"""The Beam step that tags a shard, with the model that its process has loaded."""

import threading
from dataclasses import dataclass
from functools import lru_cache

from jurisner.errors import ModelError
from jurisner.pipelines.engine import Summary
from jurisner.pipelines.feeders import Feeders
from jurisner.pipelines.shards import tag_shard
from jurisner.recognition.devices import usable_cores, wants_gpu
from jurisner.recognition.model_folder import ModelFolder
from jurisner.recognition.recognizer import Recognizer
from jurisner.recognition.session import load_recognizer

_LOADING = threading.Lock()


@dataclass(frozen=True)
class TagShard:
    model: str | None
    fingerprint: str
    grammar: str
    device: str
    workers: int | None

    def __call__(self, shard: str) -> Summary:
        recognizer, feeders = self.load()
        if feeders:
            return feeders.tag(shard, self.grammar)
        return tag_shard(shard, recognizer, self.grammar)

    def at_once(self) -> int:
        """On the CPU, one shard keeps every core busy with the model."""
        return (self.workers or usable_cores()) if wants_gpu(self.device) else 1

    def load(self) -> tuple[Recognizer, Feeders | None]:
        with _LOADING:  # or each of a worker's threads would put a model on the card
            return _load_once(self, self.at_once())


@lru_cache(maxsize=1)
def _load_once(step: TagShard, at_once: int) -> tuple[Recognizer, Feeders | None]:
    """One for each process, kept from wave to wave."""
    folder = ModelFolder.open(step.model)
    if folder.fingerprint != step.fingerprint:
        raise ModelError(
            f"A worker found model {folder.fingerprint} at {folder.path}, but the run uses "
            f"{step.fingerprint}. Give every worker the same package and model."
        )
    recognizer = load_recognizer(folder, device=step.device, workers=step.workers)
    return recognizer, Feeders(recognizer, folder, count=at_once) if at_once > 1 else None
