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
# On LeNER-Br, as published by Bonifacio (2020).
PEER_F1, BERTIMBAU_F1 = 88.81, 90.16
PEER_NAMES = {
    "openvino_int8": "OpenVINO int8",
    "onnx_runtime_int8": "ONNX Runtime int8",
    "transformers_pipeline": "transformers",
}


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


def draw_chart(path: Path, ours: int, f1: float, theirs: dict[str, int]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.scatter(theirs.values(), [PEER_F1] * len(theirs), c="gray", label="Multilingual BERT-base")
    axes.scatter([ours], [f1], s=70, label="jurisner, whole process")
    for at, (name, rate) in enumerate(sorted(theirs.items(), key=lambda peer: peer[1])):
        lift = -16 if at % 2 else 8
        axes.annotate(
            PEER_NAMES[name],
            (rate, PEER_F1),
            (0, lift),
            textcoords="offset points",
            ha="center",
            size=8,
        )
    axes.axhline(BERTIMBAU_F1, c="gray", ls=":", label="BERTimbau base, not timed")
    axes.set(xscale="log", xlabel="Words a second", ylabel="Micro F1, CoNLL test split")
    axes.margins(0.2, 0.3)
    figure.legend(loc="outside upper center", ncols=3, frameon=False, fontsize="small")
    figure.savefig(path, dpi=120)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--words", type=int, default=500_000)
    parser.add_argument("--peer-seconds", type=float, default=30)
    parser.add_argument("--device", default="cpu", help="for jurisner; the peers use the CPU")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--ementas", action="store_true", help="short texts, not full rulings")
    parser.add_argument("--chart", nargs=2, metavar=("PICTURE", "F1"), help="of F1 against speed")
    given = parser.parse_args()
    texts = choose_rulings(
        given.inputs, given.words, given.seed, EMENTA_WORDS if given.ementas else FULL_RULING_WORDS
    )
    with tempfile.TemporaryDirectory() as scratch, contextlib.redirect_stdout(sys.stderr):
        ours = time_run(texts, Path(scratch), given.device)

        # Only now, since a child's peak memory starts from its parent's.
        from benchmarks.peers import Peers

        peers = Peers(texts, Path(scratch), seconds=given.peer_seconds)
        theirs = {name: round(getattr(peers, name)()) for name in PEER_NAMES}
    if given.chart:
        draw_chart(Path(given.chart[0]), ours["words_per_second"], float(given.chart[1]), theirs)
    ratio = round(ours["words_per_second"] / max(theirs.values()), 2)
    result = {"cores": usable_cores(), "jurisner": ours, "peer_words_per_second": theirs}
    print(json.dumps(result | {"times_fastest_peer": ratio}, indent=2))


if __name__ == "__main__":
    main()
