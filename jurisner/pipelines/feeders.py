"""Keep a GPU fed: this process owns the card, and a feeder on each core does the host's work.

A card tags far faster than one Python process can tokenise, decode, key and write.
"""

import contextlib
import threading
from contextlib import AbstractContextManager
from dataclasses import dataclass
from queue import LifoQueue
from typing import Any

from jurisner.child_processes import GONE, Channel, Child
from jurisner.errors import JurisnerError
from jurisner.pipelines.shards import tag_shard
from jurisner.recognition.decoding import Scores
from jurisner.recognition.model_folder import ModelFolder
from jurisner.recognition.pieces import Batch
from jurisner.recognition.recognizer import Recognizer


class Feeders:
    """Each thread that calls `tag` borrows a feeder, and runs its batches on the card."""

    def __init__(self, recognizer: Recognizer, folder: ModelFolder, *, count: int) -> None:
        self._network = recognizer.network
        self._model = (folder.tokenizer(), folder.tags, folder.settings)
        self._card = threading.Lock()
        self._idle: LifoQueue[Child | None] = LifoQueue()
        self._count = count
        for _ in range(count):
            self._idle.put(None)  # started when first needed

    def tag(self, shard: str, grammar: str) -> dict[str, Any]:
        feeder = self._idle.get()
        try:
            feeder = feeder or self._start()
            return self._serve(feeder, (shard, grammar))
        except BaseException:
            if feeder:
                feeder.close()
            feeder = None
            raise
        finally:
            self._idle.put(feeder)

    def close(self) -> None:
        for feeder in [self._idle.get() for _ in range(self._count)]:
            if feeder:
                feeder.close()
            self._idle.put(None)

    def _start(self) -> Child:
        feeder, network = Child(__name__), self._network
        with contextlib.suppress(*GONE):  # the first request will say so
            feeder.send(((network.device, network.batch_pieces, network.batch_rows), self._model))
        return feeder

    def _serve(self, feeder: Child, request: object) -> dict[str, Any]:
        while True:
            try:
                feeder.send(request)
                reply: Batch | Exception | dict[str, Any] = feeder.receive()
            except GONE:
                raise JurisnerError(
                    "A process that feeds the GPU died, perhaps for lack of memory. "
                    "Run again, with fewer --workers."
                ) from None
            if isinstance(reply, Exception):
                raise reply
            if not isinstance(reply, Batch):
                return reply
            with self._card:
                request = self._network(reply)


@dataclass
class _OwnersNetwork:
    owner: Channel
    turn: AbstractContextManager[object]
    device: str
    batch_pieces: int
    batch_rows: int
    threads: int = 1

    def __call__(self, batch: Batch) -> Scores:
        with self.turn:
            self.owner.send(batch)
            logits: Scores = self.owner.receive()
        return logits


def _feed() -> None:
    owner, turn = Channel.to_parent(), threading.Lock()
    card, model = owner.receive()
    recognizer = Recognizer(_OwnersNetwork(owner, turn, *card), *model)
    while True:
        shard, grammar = owner.receive()
        reply: object
        try:
            reply = tag_shard(shard, recognizer, grammar)
        except Exception as error:  # raised again by the owner
            reply = error
        with turn:
            owner.send(reply)


if __name__ == "__main__":
    with contextlib.suppress(*GONE):
        _feed()
