"""The one path from text to mentions, shared by training, evaluation and production."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import tee
from typing import Protocol

import numpy as np
from tokenizers import Tokenizer

from jurisner.documents import Document, Mention
from jurisner.errors import ModelError
from jurisner.recognition.agreement import pooled
from jurisner.recognition.decoding import Decoder, Scores
from jurisner.recognition.pieces import Batch, PieceEncoder, Pieces
from jurisner.recognition.settings import ReadingSettings
from jurisner.recognition.windows import Window, batch_by_length, cut_windows
from jurisner.recognition.words import Words, split_words

# Texts are gathered up to this many full batches a thread, so that lengths can be matched.
_BATCHES_PER_GROUP = 8
_MAX_GROUP_TEXTS = 4096
_GROUPS_AHEAD = 2


class Network(Protocol):
    """A model that gives logits for each piece of a batch."""

    device: str
    threads: int
    batch_pieces: int
    batch_rows: int

    def __call__(self, batch: Batch) -> Scores: ...


@dataclass(frozen=True, slots=True)
class _Reading:
    text: str
    words: Words
    pieces: Pieces
    logits: Scores


class Recognizer:
    """Finds entities in texts of any length."""

    def __init__(
        self, network: Network, tokenizer: Tokenizer, tags: Sequence[str], settings: ReadingSettings
    ) -> None:
        self.network = network
        self.settings = settings
        self.encoder = PieceEncoder(tokenizer, case_types=settings.case_types)
        self.decoder = Decoder(tags, open_cost=settings.open_cost)
        self._tag_count = len(tags)

    def tag(self, text: str) -> tuple[Mention, ...]:
        [mentions] = self.tag_texts([text])
        return mentions

    def tag_texts(self, texts: Iterable[str]) -> Iterator[tuple[Mention, ...]]:
        """The mentions of each text, in order. Reads only a little ahead of what it yields."""
        return (self.decode(r.text, r.words, self._probabilities(r)) for r in self._read(texts))

    def tag_documents(self, documents: Iterable[Document]) -> Iterator[Document]:
        ahead, behind = tee(documents)
        for mentions in self.tag_texts(document.text for document in ahead):
            yield next(behind).with_mentions(mentions)

    def word_probabilities(self, texts: Iterable[str]) -> Iterator[Scores]:
        """For each text, a row per word and a column per BIO tag."""
        return map(self._probabilities, self._read(texts))

    def _probabilities(self, reading: _Reading) -> Scores:
        logits = reading.logits[reading.pieces.firsts]
        if not np.isfinite(logits).all():
            raise ModelError(
                f"The model gave scores that are not numbers on {self.network.device}. "
                "Its weights diverged or overflow at this precision: train or export it again."
            )
        return self.decoder.probabilities(logits)

    def decode(self, text: str, words: Words, probabilities: Scores) -> tuple[Mention, ...]:
        spans = self.decoder.spans(probabilities)
        if spans and (weight := self.settings.agreement):
            spans = self.decoder.spans(pooled(probabilities, words.texts, spans, weight=weight))
        mentions = []
        for span in spans:
            start, end = int(words.starts[span.first]), int(words.ends[span.last])
            mentions.append(Mention(start, end, span.label, text[start:end], span.score))
        return tuple(mentions)

    def _read(self, texts: Iterable[str]) -> Iterator[_Reading]:
        """Keep the network's threads fed while this thread encodes and decodes."""
        pool = ThreadPoolExecutor(self.network.threads, thread_name_prefix="network")
        pending: deque[tuple[list[_Reading], list[Future[None]]]] = deque()

        def finish_oldest() -> list[_Reading]:
            group, calls = pending.popleft()
            for call in calls:
                call.result()
            return group

        try:
            for group in self._groups(texts):
                pending.append((group, [pool.submit(self._score, b) for b in self._batches(group)]))
                if len(pending) > _GROUPS_AHEAD:
                    yield from finish_oldest()
            while pending:
                yield from finish_oldest()
        finally:
            pool.shutdown(cancel_futures=True)

    def _groups(self, texts: Iterable[str]) -> Iterator[list[_Reading]]:
        enough = self.network.batch_pieces * self.network.threads * _BATCHES_PER_GROUP
        group: list[_Reading] = []
        size = 0
        for text in texts:
            words = split_words(text)
            pieces = self.encoder.encode(words)
            logits = np.empty((len(pieces), self._tag_count), np.float32)
            group.append(_Reading(text, words, pieces, logits))
            size += len(pieces)
            if size >= enough or len(group) >= _MAX_GROUP_TEXTS:
                yield group
                group, size = [], 0
        if group:
            yield group

    def _batches(self, group: list[_Reading]) -> list[list[tuple[_Reading, Window]]]:
        specials = self.encoder.special_count
        size, overlap = self.settings.window - specials, self.settings.overlap
        windows = [(r, w) for r in group for w in cut_windows(len(r.pieces), size, overlap)]
        batches = batch_by_length(
            [window.end - window.start + specials for _, window in windows],
            budget=self.network.batch_pieces,
            max_rows=self.network.batch_rows,
        )
        return [[windows[position] for position in batch] for batch in batches]

    def _score(self, windows: list[tuple[_Reading, Window]]) -> None:
        batch = self.encoder.pad([r.pieces.rows[w.start : w.end] for r, w in windows])
        for (reading, window), logits in zip(windows, self.network(batch), strict=True):
            shift = len(self.encoder.opening) - window.start
            kept = logits[window.keep_start + shift : window.keep_end + shift]
            reading.logits[window.keep_start : window.keep_end] = kept
