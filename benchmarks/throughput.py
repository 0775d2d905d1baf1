"""Time the whole `jurisner run` process beside multilingual BERT-base, in one go.

python -m benchmarks.throughput RULINGS...
"""

import argparse
import contextlib
import json
import random
import sys
import tempfile
from pathlib import Path

from benchmarks.processes import JURISNER, timed
from jurisner.recognition.devices import usable_cores
from jurisner.sources.outcomes import Read
from jurisner.sources.reader import Reader

FULL_RULING_WORDS = range(1000, 20_000)
EMENTA_WORDS = range(30, 400)


def choose_rulings(
    inputs: list[str], words: int, seed: int, lengths: range = FULL_RULING_WORDS
) -> list[str]:
    """Distinct rulings, at random, until they hold `words` words."""
    texts = (o.document.text for o in Reader(inputs) if isinstance(o, Read) and o.document.court)
    pool = list(dict.fromkeys(text for text in texts if len(text.split()) in lengths))
    random.Random(seed).shuffle(pool)
    chosen = []
    for text in pool:
        chosen.append(text)
        words -= len(text.split())
        if words <= 0:
            return chosen
    sys.exit(f"The input is {words:,} words short of such rulings that name their court.")


def time_run(texts: list[str], scratch: Path, device: str) -> dict[str, float]:
    """One file in; a new store, with its embedded index, out."""
    rulings = scratch / "rulings.jsonl"
    rulings.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    timing = timed(
        [*JURISNER, "run", rulings, "--json", "--device", device, "--store", scratch / "store"]
    )
    if (report := json.loads(timing.output))["processed"] != len(texts):
        sys.exit("The run did not process every ruling.")
    return {
        "rulings": len(texts),
        "words": report["words"],
        "seconds": round(timing.seconds, 1),
        "words_per_second": round(report["words"] / timing.seconds),
        "busy_cores": round(timing.processor_seconds / timing.seconds, 2),
        "peak_megabytes": timing.peak_megabytes,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--words", type=int, default=500_000)
    parser.add_argument("--peer-seconds", type=float, default=30)
    parser.add_argument("--device", default="cpu", help="for jurisner; the peers use the CPU")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--ementas", action="store_true", help="short texts, not full rulings")
    given = parser.parse_args()
    texts = choose_rulings(
        given.inputs, given.words, given.seed, EMENTA_WORDS if given.ementas else FULL_RULING_WORDS
    )
    with tempfile.TemporaryDirectory() as scratch, contextlib.redirect_stdout(sys.stderr):
        ours = time_run(texts, Path(scratch), given.device)

        # Only now, since a child's peak memory starts from its parent's.
        from benchmarks.peers import Peers

        peers = Peers(texts, Path(scratch), seconds=given.peer_seconds)
        timers = (peers.openvino_int8, peers.onnx_runtime_int8, peers.transformers_pipeline)
        theirs = {timer.__name__: round(timer()) for timer in timers}
    ratio = round(ours["words_per_second"] / max(theirs.values()), 2)
    result = {"cores": usable_cores(), "jurisner": ours, "peer_words_per_second": theirs}
    print(json.dumps(result | {"times_fastest_peer": ratio}, indent=2))


if __name__ == "__main__":
    main()
