"""The teachers' probabilities for each word of the passages, cached on disk chunk by chunk."""

import hashlib
import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jurisner.files import replacing
from jurisner.progress import progress
from jurisner.training.checkpoints import Checkpoint
from jurisner.training.lessons import Labelled

CHUNK_PASSAGES = 128


Probabilities = NDArray[np.float16]


def pooled_opinion(teachers: Sequence[Any], arbiter: Any = None) -> Any:
    """The teachers' mean. An arbiter weighs as much as all of them together."""
    mean = np.mean(teachers, axis=0)
    return mean if arbiter is None else (mean + arbiter) / 2


def consult(
    teachers: Sequence[Checkpoint],
    passages: Sequence[str],
    *,
    arbiter: Checkpoint | None,
    arbiter_share: float,
    cache: Path,
    mixed_precision: bool,
) -> list[Labelled]:
    ask = partial(_label, cache=cache, mixed_precision=mixed_precision)
    opinions = list(zip(*(ask(teacher, passages) for teacher in teachers), strict=True))
    verdicts: dict[int, Probabilities] = {}
    if arbiter:
        doubts = [_doubt(pooled_opinion(each)) for each in opinions]
        hardest = np.argsort(doubts, kind="stable")[::-1][: round(arbiter_share * len(passages))]
        verdicts = dict(zip(hardest, ask(arbiter, [passages[at] for at in hardest]), strict=True))
    return [
        Labelled(passage, pooled_opinion(opinions[at], verdicts.get(at)))
        for at, passage in enumerate(passages)
    ]


def _doubt(probabilities: Probabilities) -> float:
    """The share of words that the teachers expect to have wrong."""
    return 1 - float(probabilities.max(axis=1).mean(dtype=np.float64)) if probabilities.size else 0


def _digest(checkpoint: Checkpoint) -> str:
    digest = hashlib.sha256(repr((checkpoint.tags, checkpoint.settings)).encode())
    for weights in checkpoint.model.parameters():
        digest.update(weights.detach().cpu().contiguous().numpy().data)
    return digest.hexdigest()


def _label(
    checkpoint: Checkpoint, passages: Sequence[str], *, cache: Path, mixed_precision: bool
) -> list[Probabilities]:
    """A chunk's file is named for the teacher and the text, so stale labels are never read."""
    teacher = checkpoint.recognizer(mixed_precision=mixed_precision)
    teacher_digest = _digest(checkpoint)
    cache.mkdir(parents=True, exist_ok=True)
    labels: list[Probabilities] = []
    with progress("Labelling with the teacher", len(passages)) as report:
        for start in range(0, len(passages), CHUNK_PASSAGES):
            chunk = passages[start : start + CHUNK_PASSAGES]
            key = hashlib.sha256(json.dumps([teacher_digest, *chunk]).encode()).hexdigest()
            path = cache / f"{key[:32]}.npz"
            if not path.exists():
                found = [rows.astype(np.float16) for rows in teacher.word_probabilities(chunk)]
                with replacing(path) as unfinished, unfinished.open("wb") as file:
                    np.savez(file, *found)
            with np.load(path) as saved:
                labels += [saved[f"arr_{at}"] for at in range(len(chunk))]
            report(len(labels))
    return labels
