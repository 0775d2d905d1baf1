"""Learning to tag: from gold labels and a teacher's, examined on a dev corpus."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch

from jurisner.documents import text_hash
from jurisner.errors import CollapseError
from jurisner.progress import log
from jurisner.recognition.pieces import Batch
from jurisner.recognition.windows import batch_by_length
from jurisner.training.checkpoints import Checkpoint, autocast, inputs_of, logits_of
from jurisner.training.corpora import Example
from jurisner.training.lessons import Excerpt, Labelled, cut_excerpts, gold_labels, lesson_of, stack
from jurisner.training.loop import TrainingRecord
from jurisner.training.options import TrainingOptions
from jurisner.training.scoring import MEASURES, predict
from jurisner.training.swapping import EntitySwapper

# Every model starts by saying O everywhere. One that still does after this many steps is stuck.
PATIENT_STEPS = 300

Augment = Callable[[Batch, np.random.Generator], None]
Step = list[list[Excerpt]]


class TaggingCourse:
    """Leaves the checkpoint with the best dev F1 in `out`."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        gold: Sequence[Example],
        dev: Sequence[Example],
        *,
        dev_file: Path,
        out: Path,
        options: TrainingOptions,
        taught: Sequence[Labelled] = (),
        augment: Augment | None = None,
    ) -> None:
        self.model = checkpoint.model
        checkpoint.freeze(embeddings=options.freeze_embeddings, layers=options.freeze_layers)
        self._checkpoint = checkpoint
        self._gold = gold
        self._taught = taught
        self._dev = dev
        self._dev_file = dev_file
        self._out = out
        self._options = options
        self._augment = augment
        self._swapper = EntitySwapper(gold, share=options.swap_share)
        self._recognizer = checkpoint.recognizer(mixed_precision=options.mixed_precision)
        self._steps = lru_cache(1)(self._plan_epoch)
        digest = hashlib.sha256(repr((checkpoint.history, gold, dev)).encode())
        for passage in taught:
            digest.update(text_hash(passage.text).encode() + passage.targets.tobytes())
        self.digest = digest.hexdigest()

    def step_count(self, epoch: int) -> int:
        return len(self._steps(epoch))

    def losses(self, epoch: int, step: int, random: np.random.Generator) -> Iterator[torch.Tensor]:
        batches = [stack(rows, self._recognizer.encoder) for rows in self._steps(epoch)[step]]
        for _, targets in batches:
            targets[..., 0] *= self._options.outside_weight
        words = max(1.0, sum(float(targets.sum()) for _, targets in batches))
        for batch, targets in batches:
            if self._augment:
                self._augment(batch, random)
            wanted = torch.from_numpy(targets).to(self.model.device)
            if self._checkpoint.is_baseline:
                yield (
                    self.model.sequence_loss(**inputs_of(self.model, batch), targets=wanted) / words
                )
                continue
            with autocast(self.model.device, enabled=self._options.mixed_precision):
                logits = logits_of(self.model, batch)
            yield -(wanted * logits.log_softmax(-1)).sum() / words

    def begin(self, record: TrainingRecord) -> None:
        record.dev_file = str(self._dev_file.absolute())

    def end_epoch(self, epoch: int, record: TrainingRecord) -> None:
        predictions = predict(self._recognizer, (example.text for example in self._dev))
        if not any(predictions):
            self._refuse_collapse(epoch, record)
        record.dev_f1.append(MEASURES[self._options.select](self._dev, predictions).f1)
        log.info("Epoch %d: dev F1 %.2f", epoch + 1, 100 * record.dev_f1[-1])
        if record.dev_f1[-1] == record.best_f1:
            self._checkpoint.history[-1]["dev_f1"] = round(record.best_f1, 4)
            self._checkpoint.save(self._out)

    def _refuse_collapse(self, epoch: int, record: TrainingRecord) -> None:
        collapsed = (
            f"After {record.step} steps the model says O for every word of {self._dev_file}."
        )
        if record.step >= PATIENT_STEPS:
            kept = f" The best epoch is kept in {self._out}." if any(record.dev_f1) else ""
            raise CollapseError(
                f"{collapsed} It has collapsed: use a learning rate below "
                f"{self._options.peak_rate:g}, or check the labels.{kept}"
            )
        if epoch + 1 == self._options.epochs and not any(record.dev_f1):
            log.warning(
                "%s That may be too few to learn from: add epochs or examples. "
                "Or it has collapsed: use a learning rate below %g.",
                collapsed,
                self._options.peak_rate,
            )

    def _plan_epoch(self, epoch: int) -> list[Step]:
        options, settings = self._options, self._checkpoint.settings
        encoder, labels = self._recognizer.encoder, self._recognizer.decoder.labels
        random = np.random.default_rng([options.seed, epoch])
        gold = [gold_labels(self._swapper.swap(e, random), labels) for e in self._gold]
        lessons = (
            lesson_of(each, encoder, capitals=options.capitals_share, random=random)
            for each in (*self._taught, *gold)
        )
        excerpts = cut_excerpts(
            [lesson for lesson in lessons if len(lesson.pieces)],
            size=settings.window - encoder.special_count,
            overlap=settings.overlap,
            random=random,
        )
        groups = batch_by_length(
            [excerpt.end - excerpt.start + encoder.special_count for excerpt in excerpts],
            budget=options.batch_pieces,
            max_rows=options.batch_size,
        )
        batches = [[excerpts[at] for at in groups[g]] for g in random.permutation(len(groups))]
        size = options.accumulate
        return [batches[at : at + size] for at in range(0, len(batches), size)]
