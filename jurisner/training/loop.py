"""The resumable training loop behind `adapt`, `train` and `distill`."""

import hashlib
import json
import math
import time
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Protocol

import numpy as np
import torch

from jurisner.errors import CollapseError, UsageError
from jurisner.files import replacing
from jurisner.progress import log, progress
from jurisner.recognition.model_folder import is_model_folder
from jurisner.training.checkpoints import half_precision
from jurisner.training.curves import draw_curves
from jurisner.training.options import TrainingOptions

RECORD_FILE = "training.json"
STATE_FILE = "resume.pt"
SECONDS_BETWEEN_SAVES = 300
_WARM_UP_SHARE = 0.06
_LOSS_POINTS = 500
# The running loss may exceed its starting value by this factor before it counts as diverged.
_DIVERGED = 3.0


@dataclass
class TrainingRecord:
    """Where a job stands. `job` is a digest of its data and settings."""

    job: str
    dev_file: str = ""
    step: int = 0
    dev_f1: list[float] = field(default_factory=list)
    perplexity: list[float] = field(default_factory=list)
    """Of held-out text: before adaptation, then after each epoch."""
    running_loss: float = 0.0
    losses: list[list[float]] = field(default_factory=list)
    """Pairs of a step and the running loss."""
    seconds: float = field(default=0.0, compare=False)
    """Spent in training steps."""
    finished: bool = False

    @property
    def best_f1(self) -> float:
        return max(self.dev_f1)


class Course(Protocol):
    """What a model learns, and how it is examined."""

    model: torch.nn.Module
    digest: str

    def step_count(self, epoch: int) -> int: ...

    def losses(self, epoch: int, step: int, random: np.random.Generator) -> Iterator[torch.Tensor]:
        """One for each batch of the step. Together they make the step's mean loss."""

    def begin(self, record: TrainingRecord) -> None: ...

    def end_epoch(self, epoch: int, record: TrainingRecord) -> None:
        """Add to the record, and save the model if it is worth keeping."""


def dev_file_of(checkpoint: Path) -> Path | None:
    """The dev corpus that a checkpoint was chosen on, if it was recorded and is still there."""
    if not (checkpoint / RECORD_FILE).is_file():
        return None
    dev_file = Path(json.loads((checkpoint / RECORD_FILE).read_text()).get("dev_file", ""))
    return dev_file if dev_file.is_file() else None


class Trainer:
    """Takes a model through a course, keeping its state in `out`. A stopped job resumes."""

    def __init__(self, course: Course, *, out: Path, options: TrainingOptions) -> None:
        self._course = course
        self._out = out
        self._options = options
        self._trained = {n: p for n, p in course.model.named_parameters() if p.requires_grad}
        self._device = next(course.model.parameters()).device
        self._optimizer = torch.optim.AdamW(
            [
                {"params": [p for p in self._trained.values() if p.ndim > 1], "weight_decay": 0.01},
                {"params": [p for p in self._trained.values() if p.ndim < 2], "weight_decay": 0.0},
            ],
            fused=True,
        )
        in_fp16 = options.mixed_precision and half_precision(self._device) == torch.float16
        self._scaler = torch.amp.GradScaler(self._device.type, enabled=in_fp16)

    def run(self) -> TrainingRecord:
        record = self._resume()
        if record.finished:
            log.info("%s is already trained.", self._out)
            return record
        if not record.step:
            self._course.model.eval()
            self._course.begin(record)
        epochs = [e for e in range(self._options.epochs) for _ in range(self._course.step_count(e))]
        total = len(epochs)
        saved_at = time.monotonic()
        with progress(f"Training on {self._device.type}", total) as report:
            for epoch in epochs[record.step :]:
                began = time.monotonic()
                loss = self._learn(epoch, record.step - bisect_left(epochs, epoch), record, total)
                mean_loss = 0.98 * record.running_loss + 0.02 * loss if record.step else loss
                record.running_loss = mean_loss
                if record.step % -(-total // _LOSS_POINTS) == 0:
                    record.losses.append([record.step, round(mean_loss, 5)])
                record.step += 1
                record.seconds += time.monotonic() - began
                self._refuse_divergence(mean_loss, record)
                report(record.step, f"epoch {epoch + 1}, loss {mean_loss:.4f}")
                epoch_is_over = record.step == total or epochs[record.step] != epoch
                if epoch_is_over:
                    self._course.model.eval()
                    self._course.end_epoch(epoch, record)
                if epoch_is_over or time.monotonic() - saved_at > SECONDS_BETWEEN_SAVES:
                    self._save_state(record)
                    saved_at = time.monotonic()
        record.finished = True
        self._write_record(record)
        (self._out / STATE_FILE).unlink()
        return record

    def _learn(self, epoch: int, step: int, record: TrainingRecord, total: int) -> float:
        # Seeding each step makes a resumed job equal an undisturbed one.
        random = np.random.default_rng([self._options.seed, record.step, 1])
        torch.manual_seed(int(random.integers(2**63)))
        warm_up = max(1.0, _WARM_UP_SHARE * total)
        share = min((record.step + 1) / warm_up, (total - record.step) / max(1.0, total - warm_up))
        for group in self._optimizer.param_groups:
            group["lr"] = self._options.peak_rate * share

        self._course.model.train()
        step_loss = 0.0
        for loss in self._course.losses(epoch, step, random):
            self._scaler.scale(loss).backward()
            step_loss += loss.item()
        self._scaler.unscale_(self._optimizer)
        torch.nn.utils.clip_grad_norm_(self._trained.values(), 1.0, foreach=True)
        self._scaler.step(self._optimizer)
        self._scaler.update()
        self._optimizer.zero_grad()
        return step_loss

    def _refuse_divergence(self, mean_loss: float, record: TrainingRecord) -> None:
        # A model that starts well trained has a loss near zero, which may triple harmlessly.
        if not math.isfinite(mean_loss) or mean_loss > _DIVERGED * max(record.losses[0][1], 1.0):
            raise CollapseError(
                f"The loss diverged at step {record.step}: it went from {record.losses[0][1]:.3g} "
                f"to {mean_loss:.3g}. Use a learning rate below {self._options.peak_rate:g}."
            )

    def _resume(self) -> TrainingRecord:
        if is_model_folder(self._out.absolute()):  # it would hide the checkpoint saved beside it
            raise UsageError(f"{self._out} holds an exported model. Choose another --out.")
        described = repr((self._options.described(), self._course.digest))
        record = TrainingRecord(hashlib.sha256(described.encode()).hexdigest())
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
            state = torch.load(state_path, map_location=self._device)
            self._course.model.load_state_dict(state["weights"], strict=False)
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
        draw_curves(self._out, losses=record.losses, dev_f1=record.dev_f1)

    def _write_record(self, record: TrainingRecord) -> None:
        with replacing(self._out / RECORD_FILE) as partial:
            partial.write_text(json.dumps(asdict(record)))
