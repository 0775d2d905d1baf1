"""The teacher's probabilities for each word of the passages, cached on disk chunk by chunk."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from jurisner.files import replacing
from jurisner.progress import progress
from jurisner.recognition.recognizer import Recognizer

CHUNK_PASSAGES = 128


def label_passages(
    teacher: Recognizer, passages: Sequence[str], *, teacher_digest: str, cache: Path
) -> list[NDArray[np.float16]]:
    """A chunk's file is named for the teacher and the text, so stale labels are never read."""
    cache.mkdir(parents=True, exist_ok=True)
    labels: list[NDArray[np.float16]] = []
    with progress("Labelling with the teacher", len(passages)) as report:
        for start in range(0, len(passages), CHUNK_PASSAGES):
            chunk = passages[start : start + CHUNK_PASSAGES]
            key = hashlib.sha256(json.dumps([teacher_digest, *chunk]).encode()).hexdigest()
            path = cache / f"{key[:32]}.npz"
            if not path.exists():
                found = [rows.astype(np.float16) for rows in teacher.word_probabilities(chunk)]
                with replacing(path) as partial, partial.open("wb") as file:
                    np.savez(file, *found)
            with np.load(path) as saved:
                labels += [saved[f"arr_{at}"] for at in range(len(chunk))]
            report(len(labels))
    return labels
