"""All of `run --index none` but the model, which a recording of its output replaces.

python -m benchmarks.host RULINGS...

This is the rate at which the host could feed a GPU. Batches are of a GPU's size.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import jurisner
from benchmarks.throughput import choose_rulings
from jurisner.recognition.session import OnnxNetwork
from tests.helpers import write_jsonl


def windows_of(batch):
    lengths = batch.attention_mask.sum(axis=1)
    rows = zip(batch.input_ids, batch.token_type_ids, lengths, strict=True)
    return [ids[:length].tobytes() + types[:length].tobytes() for ids, types, length in rows]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--words", type=int, default=300_000)
    parser.add_argument("--copies", type=int, default=5, help="of each ruling, under other ids")
    given = parser.parse_args()
    texts = choose_rulings(given.inputs, given.words, seed=0)
    real, recording = OnnxNetwork.__call__, {}

    def record(network, batch):
        logits = real(network, batch)
        recording.update(zip(windows_of(batch), logits, strict=True))
        return logits

    def replay(network, batch):
        network.batch_pieces, network.batch_rows = 32_768, 1024
        return [recording[window] for window in windows_of(batch)]

    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        OnnxNetwork.__call__ = record
        jurisner.run(
            write_jsonl(work / "once.jsonl", [{"text": t} for t in texts]),
            store=work / "s",
            index="none",
            device="cpu",
        )
        OnnxNetwork.__call__ = replay
        copies = ({"id": n, "text": text} for n, text in enumerate(texts * given.copies))
        inputs, cores = write_jsonl(work / "in.jsonl", copies), sorted(os.sched_getaffinity(0))
        for count in (1, 2):
            os.sched_setaffinity(0, cores[:count])
            began = time.perf_counter()
            report = jurisner.run(
                inputs, store=work / str(count), index="none", device="cpu", workers=1
            )
            print(
                f"{count} cores: {report.words / (time.perf_counter() - began):,.0f} words a second"
            )


if __name__ == "__main__":
    main()
