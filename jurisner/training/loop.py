"""The resumable training loop behind `train` and `distill`."""

import hashlib
import json
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np
import torch

from jurisner.errors import ModelError, UsageError
from jurisner.files import replacing
from jurisner.progress import log, progress
from jurisner.recognition.pieces import Batch
from jurisner.recognition.windows import batch_by_length
from jurisner.training.checkpoints import Checkpoint, autocast, half_precision, logits_of
from jurisner.training.corpora import Example
from jurisner.training.lessons import Excerpt, Lesson, cut_excerpts, stack
from jurisner.training.options import TrainingOptions
from jurisner.training.scoring import evaluate_recognizer

RECORD_FILE = "training.json"
STATE_FILE = "resume.pt"
SECONDS_BETWEEN_SAVES = 300
_WARM_UP_SHARE = 0.06

Augment = Callable[[Batch, np.random.Generator], None]
Step = list[list[Excerpt]]


@dataclass
class TrainingRecord:
    """Where a job stands. `job` is a digest of its data and settings."""

    job: str
    dev_file: str
    step: int = 0
    dev_f1: list[float] = field(default_factory=list)
    finished: bool = False

    @property
    def best_f1(self) -> float:
        return max(self.dev_f1)


def dev_file_of(checkpoint: Path) -> Path | None:
    """The dev corpus that a checkpoint was chosen on, if it was recorded and is still there."""
    if not (checkpoint / RECORD_FILE).is_file():
        return None
    dev_file = Path(json.loads((checkpoint / RECORD_FILE).read_text()).get("dev_file", ""))
    return dev_file if dev_file.is_file() else None


class Trainer:
    """Leaves the checkpoint with the best dev F1 in `out`. A stopped job resumes."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        lessons: Sequence[Lesson],
        dev: Sequence[Example],
        *,
        dev_file: Path,
        out: Path,
        options: TrainingOptions,
        augment: Augment | None = None,
    ) -> None:
        self._checkpoint = checkpoint
        self._model = checkpoint.model
        self._lessons = [lesson for lesson in lessons if len(lesson.pieces)]
        self._dev = dev
        self._dev_file = dev_file
        self._out = out
        self._options = options
        self._augment = augment
        self._recognizer = checkpoint.recognizer(mixed_precision=options.mixed_precision)
        self._model.get_input_embeddings().requires_grad_(not options.freeze_embeddings)
        self._trained = {n: p for n, p in self._model.named_parameters() if p.requires_grad}
        self._optimizer = torch.optim.AdamW(
            [
                {"params": [p for p in self._trained.values() if p.ndim > 1], "weight_decay": 0.01},
                {"params": [p for p in self._trained.values() if p.ndim < 2], "weight_decay": 0.0},
            ],
            fused=True,
        )
        in_fp16 = options.mixed_precision and half_precision(self._model.device) == torch.float16
        self._scaler = torch.amp.GradScaler(self._model.device.type, enabled=in_fp16)

    def run(self) -> TrainingRecord:
        record = self._resume()
        if record.finished:
            log.info("%s is already trained.", self._out)
            return record
        epoch_lengths = [len(self._steps(epoch)) for epoch in range(self._options.epochs)]
        total = sum(epoch_lengths)
        saved_at = time.monotonic()
        mean_loss = None
        with progress(f"Training on {self._model.device.type}", total) as report:
            for epoch in range(len(record.dev_f1), self._options.epochs):
                self._model.train()
                for step in self._steps(epoch)[record.step - sum(epoch_lengths[:epoch]) :]:
                    loss = self._learn(step, record.step, total)
                    mean_loss = loss if mean_loss is None else 0.98 * mean_loss + 0.02 * loss
                    record.step += 1
                    report(record.step, f"epoch {epoch + 1}, loss {mean_loss:.4f}")
                    if time.monotonic() - saved_at > SECONDS_BETWEEN_SAVES:
                        self._save_state(record)
                        saved_at = time.monotonic()
                self._end_epoch(record)
        record.finished = True
        self._write_record(record)
        (self._out / STATE_FILE).unlink()
        return record

    def _steps(self, epoch: int) -> list[Step]:
        options, settings = self._options, self._checkpoint.settings
        random = np.random.default_rng([options.seed, epoch])
        specials = self._recognizer.encoder.special_count
        excerpts = cut_excerpts(
            self._lessons, size=settings.window - specials, overlap=settings.overlap, random=random
        )
        groups = batch_by_length(
            [excerpt.end - excerpt.start + specials for excerpt in excerpts],
            budget=options.batch_pieces,
            max_rows=options.batch_size,
        )
        batches = [[excerpts[at] for at in groups[g]] for g in random.permutation(len(groups))]
        size = options.accumulate
        return [batches[at : at + size] for at in range(0, len(batches), size)]

    def _learn(self, step: Step, number: int, total: int) -> float:
        # Seeding each step makes a resumed job equal an undisturbed one.
        random = np.random.default_rng([self._options.seed, number, 1])
        torch.manual_seed(int(random.integers(2**63)))
        warm_up = max(1.0, _WARM_UP_SHARE * total)
        share = min((number + 1) / warm_up, (total - number) / max(1.0, total - warm_up))
        for group in self._optimizer.param_groups:
            group["lr"] = self._options.learning_rate * share

        batches = [stack(excerpts, self._recognizer.encoder) for excerpts in step]
        words = max(1.0, sum(float(targets.sum()) for _, targets in batches))
        step_loss = 0.0
        for batch, targets in batches:
            if self._augment:
                self._augment(batch, random)
            with autocast(self._model.device, enabled=self._options.mixed_precision):
                logits = logits_of(self._model, batch)
            wanted = torch.from_numpy(targets).to(logits.device)
            loss = -(wanted * logits.log_softmax(-1)).sum() / words
            self._scaler.scale(loss).backward()
            step_loss += loss.item()
        if not math.isfinite(step_loss):
            raise ModelError(
                f"The loss diverged at step {number + 1}. "
                f"Use a learning rate below {self._options.learning_rate:g}."
            )
        self._scaler.unscale_(self._optimizer)
        torch.nn.utils.clip_grad_norm_(self._trained.values(), 1.0, foreach=True)
        self._scaler.step(self._optimizer)
        self._scaler.update()
        self._optimizer.zero_grad()
        return step_loss

    def _end_epoch(self, record: TrainingRecord) -> None:
        self._model.eval()
        record.dev_f1.append(evaluate_recognizer(self._recognizer, self._dev).micro.f1)
        log.info("Epoch %d: dev F1 %.2f", len(record.dev_f1), 100 * record.dev_f1[-1])
        if record.dev_f1[-1] == record.best_f1:
            self._checkpoint.history[-1]["dev_f1"] = round(record.best_f1, 4)
            self._checkpoint.save(self._out)
        self._save_state(record)

    def _job_digest(self) -> str:
        described = (replace(self._options, device=""), self._checkpoint.history, self._dev)
        digest = hashlib.sha256(repr(described).encode())
        for lesson in self._lessons:
            digest.update(lesson.pieces.rows.tobytes() + lesson.targets.tobytes())
        return digest.hexdigest()

    def _resume(self) -> TrainingRecord:
        record = TrainingRecord(self._job_digest(), str(self._dev_file.absolute()))
        record_path, state_path = self._out / RECORD_FILE, self._out / STATE_FILE
        earlier = json.loads(record_path.read_text()) if record_path.exists() else {}
        if (self._out / "config.json").exists() or state_path.exists():
            if earlier.get("job") != record.job:
                raise UsageError(
                    f"{self._out} holds a model trained on other data or settings. "
                    "Choose another --out, or delete that folder."
                )
            if earlier["finished"]:
                return TrainingRecord(**earlier)
        if state_path.exists():
            state = torch.load(state_path, map_location=self._model.device)
            self._model.load_state_dict(state["weights"], strict=False)
            self._optimizer.load_state_dict(state["optimizer"])
            if state["scaler"]:
                self._scaler.load_state_dict(state["scaler"])
            record = TrainingRecord(**state["record"])
            log.info("Resuming at step %d.", record.step)
        self._out.mkdir(parents=True, exist_ok=True)
        self._write_record(record)
        return record

    def _save_state(self, record: TrainingRecord) -> None:
        state = {
            "weights": {name: parameter.detach() for name, parameter in self._trained.items()},
            "optimizer": self._optimizer.state_dict(),
            "scaler": self._scaler.state_dict(),
            "record": asdict(record),
        }
        with replacing(self._out / STATE_FILE) as partial:
            torch.save(state, partial)
        self._write_record(record)

    def _write_record(self, record: TrainingRecord) -> None:
        with replacing(self._out / RECORD_FILE) as partial:
            partial.write_text(json.dumps(asdict(record), indent=2))
