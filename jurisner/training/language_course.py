"""Learning the language: guess masked words and, if asked, whether one passage follows another."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import cross_entropy

from jurisner.progress import log
from jurisner.recognition.pieces import Batch, PieceEncoder
from jurisner.training.checkpoints import Checkpoint, autocast, inputs_of
from jurisner.training.loop import TrainingRecord
from jurisner.training.options import AdaptationOptions, TrainingOptions
from jurisner.training.piece_stream import PieceStream, Rows


@dataclass(frozen=True)
class Riddle:
    """A batch with whole words hidden, and the answers."""

    batch: Batch
    hidden: NDArray[np.bool_]
    answers: NDArray[np.int64]
    follows: NDArray[np.int64]


class LanguageCourse:
    """`checkpoint` holds a masked language model. Leaves the last epoch in `out`."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        stream: PieceStream,
        *,
        out: Path,
        adaptation: AdaptationOptions,
        options: TrainingOptions,
    ) -> None:
        self._checkpoint = checkpoint
        self._stream = stream
        self._out = out
        self._adaptation = adaptation
        self._options = options
        self._encoder: PieceEncoder = checkpoint.encoder()
        network = checkpoint.model
        checkpoint.freeze(embeddings=options.freeze_embeddings, layers=options.freeze_layers)
        self._follows_head = torch.nn.Linear(
            getattr(network.config, "hidden_size", 1), 2, device=network.device
        )
        self.model: torch.nn.Module = torch.nn.ModuleList([network, self._follows_head])
        self.digest = repr((checkpoint.history, stream.digest, adaptation))
        separator = len(self._encoder.closing) if adaptation.next_sentence else 0
        self._size = checkpoint.settings.window - self._encoder.special_count - separator
        self._rows = (
            min(options.batch_size, options.batch_pieces // checkpoint.settings.window) or 1
        )
        self._starts = lru_cache(1)(self._shuffled_starts)

    def step_count(self, epoch: int) -> int:
        return -(-len(self._starts(epoch)) // (self._rows * self._options.accumulate))

    def losses(self, epoch: int, step: int, random: np.random.Generator) -> Iterator[torch.Tensor]:
        count = self._rows * self._options.accumulate
        starts = self._starts(epoch)[step * count : (step + 1) * count].tolist()
        riddles = list(self._riddles(self._stream.studied, starts, random))
        hidden = sum(len(riddle.answers) for riddle in riddles)
        for riddle in riddles:
            words_loss, follows_loss = self._answer(riddle)
            yield words_loss / hidden + follows_loss / len(starts)

    def begin(self, record: TrainingRecord) -> None:
        record.perplexity.append(self._perplexity())
        log.info("Held-out perplexity before: %.2f", record.perplexity[0])

    def end_epoch(self, epoch: int, record: TrainingRecord) -> None:
        record.perplexity.append(self._perplexity())
        log.info("Epoch %d: held-out perplexity %.2f", epoch + 1, record.perplexity[-1])
        ends = [round(record.perplexity[at], 2) for at in (0, -1)]
        self._checkpoint.history[-1]["perplexity"] = ends
        self._checkpoint.save(self._out)

    def _shuffled_starts(self, epoch: int) -> NDArray[np.int64]:
        random = np.random.default_rng([self._options.seed, epoch])
        starts = random.permutation(np.arange(0, len(self._stream.studied), self._size))
        share = min(1.0, (self._adaptation.words or math.inf) / self._stream.words)
        return starts[: math.ceil(share * len(starts))]

    def _perplexity(self) -> float:
        """With the same words hidden every time."""
        rows = self._stream.held_out
        starts = range(0, len(rows), self._size)
        riddles = list(self._riddles(rows, starts, np.random.default_rng(0)))
        with torch.inference_mode():
            loss = torch.stack([self._answer(riddle)[0] for riddle in riddles]).double().sum()
        return float((loss / sum(len(riddle.answers) for riddle in riddles)).exp())

    def _riddles(
        self, rows: Rows, starts: Sequence[int], random: np.random.Generator
    ) -> Iterator[Riddle]:
        for at in range(0, len(starts), self._rows):
            windows = [np.array(rows[s : s + self._size]) for s in starts[at : at + self._rows]]
            follows = random.integers(2, size=len(windows))
            if self._adaptation.next_sentence:
                pairs = zip(windows, follows, strict=True)
                windows = [self._pair(window, rows, bool(f), random) for window, f in pairs]
            yield self._hide_words(windows, follows, random)

    def _pair(self, window: Rows, rows: Rows, follows: bool, random: np.random.Generator) -> Rows:
        first, second = np.array_split(window, 2)
        if not follows:
            start = random.integers(len(rows) - len(second) + 1)
            second = np.array(rows[start : start + len(second)])
        if getattr(self._checkpoint.model.config, "type_vocab_size", 0) == 2:
            second[:, 1] = 1
        separator = np.array([(piece, 0, 1) for piece in self._encoder.closing], np.int32)
        return np.concatenate([first, separator.reshape(-1, 3), second])

    def _hide_words(
        self, windows: list[Rows], follows: NDArray[np.int64], random: np.random.Generator
    ) -> Riddle:
        """As BERT does: most chosen words are masked, a tenth replaced and a tenth left."""
        tokenizer = self._checkpoint.tokenizer
        batch = self._encoder.pad(windows)
        draws = np.full(batch.input_ids.shape, np.inf)
        for row, window in enumerate(windows):
            words = window[:, 2].cumsum()
            chances = random.random(words[-1] + 1) / self._adaptation.masked_share
            draws[row, len(self._encoder.opening) :][: len(window)] = chances[words]
        draws[np.isin(batch.input_ids, self._encoder.closing)] = np.inf
        hidden = (draws < 1) | (draws == draws.min())
        answers = batch.input_ids[hidden]
        replaced = hidden & (draws < 0.9)
        batch.input_ids[replaced] = random.integers(len(tokenizer), size=replaced.sum())
        batch.input_ids[draws < 0.8] = tokenizer.mask_token_id
        return Riddle(batch, hidden, answers, follows)

    def _answer(self, riddle: Riddle) -> tuple[torch.Tensor, torch.Tensor]:
        """The summed losses of the two tasks."""
        network = self._checkpoint.model
        hidden, answers, follows = (
            torch.from_numpy(values).to(network.device)
            for values in (riddle.hidden, riddle.answers, riddle.follows)
        )
        # Scoring the vocabulary is the dearest layer, so it gets only the hidden pieces.
        only_hidden = network.get_output_embeddings().register_forward_pre_hook(
            lambda _, states: states[0][hidden]
        )
        with only_hidden, autocast(network.device, enabled=self._options.mixed_precision):
            output = network(**inputs_of(network, riddle.batch), output_hidden_states=True)
        words_loss = cross_entropy(output.logits.float(), answers, reduction="sum")
        if not self._adaptation.next_sentence:
            return words_loss, torch.zeros(())
        guesses = self._follows_head(output.hidden_states[-1][:, 0].float())
        return words_loss, cross_entropy(guesses, follows, reduction="sum")
