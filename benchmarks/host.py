"""All of `run --index none` on a GPU but the model, which a recording of its output replaces.

python -m benchmarks.host RULINGS...

This is the rate at which the host can feed a card. It includes starting the feeders.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np

import jurisner
from benchmarks.throughput import choose_rulings
from jurisner.recognition import devices, session
from jurisner.recognition.pieces import Batch
from tests.helpers import write_jsonl


class ReplayingSession:
    """Runs the real model on each window that it has not seen before."""

    def __init__(self):
        self._network = session.load_recognizer(device="cpu").network
        self._recording = {}

    def get_inputs(self):
        return [SimpleNamespace(name=name) for name in Batch.__slots__]

    def run(self, outputs, inputs):
        lengths = inputs["attention_mask"].sum(axis=1).tolist()
        rows = [self._logits(inputs, row, length) for row, length in enumerate(lengths)]
        logits = np.zeros((*inputs["input_ids"].shape, rows[0].shape[1]), np.float32)
        for padded, row in zip(logits, rows, strict=True):
            padded[: len(row)] = row
        return [logits]

    def _logits(self, inputs, row, length):
        window = [inputs[name][row : row + 1, :length] for name in Batch.__slots__]
        if (key := window[0].tobytes() + window[1].tobytes()) not in self._recording:
            [self._recording[key]] = self._network(Batch(*window))
        return self._recording[key]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--words", type=int, default=300_000)
    parser.add_argument("--copies", type=int, default=25, help="of each ruling, under other ids")
    given = parser.parse_args()
    texts, card = choose_rulings(given.inputs, given.words, seed=0), ReplayingSession()
    cores = sorted(os.sched_getaffinity(0))
    with (
        tempfile.TemporaryDirectory() as scratch,
        patch.object(devices, "gpu_present", lambda: True),
        patch.object(session, "_cuda_session", lambda *_: card),
    ):
        for number, (count, copies) in enumerate([(1, 1), (1, given.copies), (2, given.copies)]):
            os.sched_setaffinity(0, cores[:count])
            records = ({"id": n, "text": text} for n, text in enumerate(texts * copies))
            rulings = write_jsonl(Path(scratch, f"{number}.jsonl"), records)
            began = time.perf_counter()
            report = jurisner.run(
                rulings, store=Path(scratch, str(number)), index="none", workers=count
            )
            rate = report.words / (time.perf_counter() - began)
            print(f"{count} cores: {rate:,.0f} words a second" if number else "Recorded.")


if __name__ == "__main__":
    main()
