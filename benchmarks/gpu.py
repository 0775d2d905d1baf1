"""Files to Parquet on a GPU, beside a batched fp16 BERT-base in torch on the same card.

python -m benchmarks.gpu [RULINGS...]

It needs only onnxruntime-gpu, tokenizers, pyarrow, beautifulsoup4, filelock and torch, and
downloads nothing. So it has the reader and the feeders of `run`, but not Beam or the commits.
For the whole process, use `python -m benchmarks.throughput RULINGS... --device cuda`.
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import cycle
from pathlib import Path

import torch

from jurisner.citations.knowledge import grammar_fingerprint
from jurisner.pipelines.feeders import Feeders
from jurisner.pipelines.spool import Wave
from jurisner.recognition.devices import usable_cores
from jurisner.recognition.model_folder import ModelFolder
from jurisner.recognition.session import load_recognizer
from jurisner.sample import SAMPLE
from jurisner.sources.outcomes import Read
from jurisner.sources.reader import Reader
from jurisner.store.rows import Version, to_row

# Multilingual BERT's, on LeNER-Br.
PEER_PIECES_A_WORD = 1.97
CHARACTERS_A_WORD = 6.4


def documents(inputs):
    return (outcome.document for outcome in Reader(inputs) if isinstance(outcome, Read))


def agreement(recognizer, texts):
    """F1 between the mentions of the card and those of the CPU."""
    ours, theirs = (
        {(at, m.start, m.end, m.label) for at, own in enumerate(r.tag_texts(texts)) for m in own}
        for r in (recognizer, load_recognizer(device="cpu"))
    )
    return 200 * len(ours & theirs) / (len(ours) + len(theirs))


def our_rate(recognizer, inputs, words):
    feeders = Feeders(recognizer, ModelFolder.open(), count=usable_cores())
    with tempfile.TemporaryDirectory() as scratch, closing(feeders):
        began, wave = time.perf_counter(), Wave(Path(scratch))
        for document in cycle(documents(inputs)):
            wave.add(to_row(document, Version("", "", "", (), "", "", 1), tagged=False))
            if wave.size > words * CHARACTERS_A_WORD:
                break
        wave.close_shard()
        with ThreadPoolExecutor(usable_cores()) as pool:
            done = pool.map(lambda shard: feeders.tag(shard, grammar_fingerprint()), wave.shards)
            return sum(summary["words"] for summary in done) / (time.perf_counter() - began)


@torch.inference_mode()
def peer_rate(device, *, rows=128, batches=100):
    """Twelve layers of 768 on full windows, model time only. Random weights change no timing."""
    layer = torch.nn.TransformerEncoderLayer(768, 12, 3072, activation="gelu", batch_first=True)
    model = torch.nn.TransformerEncoder(layer, 12).to(device, torch.float16).eval()
    windows = torch.randn(rows, 256, 768, device=device, dtype=torch.float16)
    model(windows).sum().item()
    began = time.perf_counter()
    sum(model(windows)[0, 0, 0] for _ in range(batches)).item()  # waits for the card
    return batches * rows * 256 / PEER_PIECES_A_WORD / (time.perf_counter() - began)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="*", default=[SAMPLE])
    parser.add_argument("--words", type=int, default=50_000_000, help="roughly; the input repeats")
    given = parser.parse_args()
    recognizer = load_recognizer(device="cuda")
    texts = [each.text for each, _ in zip(documents(given.inputs), range(100), strict=False)]
    print(f"Agreement with the CPU: {agreement(recognizer, texts):.2f} F1")
    ours, theirs = our_rate(recognizer, given.inputs, given.words), peer_rate("cuda")
    print(f"{torch.cuda.get_device_name()}, {usable_cores()} cores: {ours:,.0f} words a second")
    print(f"BERT-base in torch: {theirs:,.0f}. jurisner is {ours / theirs:.1f} times as fast.")


if __name__ == "__main__":
    main()
