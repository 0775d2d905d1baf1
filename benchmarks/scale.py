"""Memory and time as the archive grows, and the result of kills.

python -m benchmarks.scale [--documents 1000000]

A trivial ONNX model stands in for the real one, so these are the costs of all but the model.
"""

import argparse
import gzip
import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.processes import JURISNER, timed

RECORDS_A_FILE = 100


def write_trivial_model(folder):
    """Looks each piece's tag up in a table: `súmula` opens a precedent, and all else is O."""
    import numpy as np
    import onnx
    from onnx import helper

    from jurisner.recognition.model_folder import GRAPH_FILES, WEIGHTS_FILE, ModelFolder

    bundled = ModelFolder.open()
    tokenizer = bundled.tokenizer()
    table = np.zeros((tokenizer.get_vocab_size(), len(bundled.tags)), np.float32)
    table[:, 0] = 9
    table[tokenizer.token_to_id("sumula"), bundled.tags.index("B-JURISPRUDENCIA")] = 20
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["logits"])],
        "trivial",
        [helper.make_tensor_value_info("input_ids", onnx.TensorProto.INT64, ["b", "n"])],
        [helper.make_tensor_value_info("logits", onnx.TensorProto.FLOAT, ["b", "n", None])],
        [onnx.numpy_helper.from_array(table, "table")],
    )
    folder.mkdir()
    for name in GRAPH_FILES.values():
        model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)])
        onnx.save(model, folder / name)
    (folder / WEIGHTS_FILE).touch()
    shutil.copy(bundled.path / "tokenizer.json", folder)
    ModelFolder.seal(folder, list(bundled.tags), bundled.settings)


def lines(numbers, suffix=""):
    for n in numbers:
        text = f"Recurso {n} da turma {n % 7}. Incide a Súmula {n % 600} do STJ. Nego provimento."
        yield (
            json.dumps(
                {"id": n, "court": "STJ", "date": f"{2000 + n % 25}-03-04", "text": text + suffix}
            )
            + "\n"
        )


def write_input(folder, count, layout):
    folder.mkdir()
    if layout == "one gzip file":
        with gzip.open(folder / "all.jsonl.gz", "wt", compresslevel=1) as file:
            file.writelines(lines(range(count)))
    else:
        for start in range(0, count, RECORDS_A_FILE):
            (folder / f"{start:09d}.jsonl").write_text(
                "".join(lines(range(start, start + RECORDS_A_FILE)))
            )


def run(work, inputs, store, expected):
    timing = timed(
        [*JURISNER, "run", inputs, "--store", store, "--model", work / "model", "--json"]
    )
    if (processed := json.loads(timing.output)["processed"]) != expected:
        sys.exit(f"Processed {processed}, not {expected}.")
    return timing


def growth(work, count, layout):
    timings = []
    for size in (count // 10, count):
        for old in ("in", "store"):
            shutil.rmtree(work / old, ignore_errors=True)
        write_input(work / "in", size, layout)
        timings.append(run(work, work / "in", work / "store", size))
        print(
            f"{layout}, {size:,}: {timings[-1].seconds:.1f} s, {timings[-1].peak_megabytes} MB",
            flush=True,
        )
    small, large = timings
    print(
        f"  times {large.seconds / small.seconds:.1f} and "
        f"{large.peak_megabytes / small.peak_megabytes:.2f}"
    )
    print(f"  idle rerun: {run(work, work / 'in', work / 'store', 0).seconds:.1f} s", flush=True)


def nightly_changes(work, count):
    added = work / "in/zz-added.jsonl"
    added.write_text("".join(lines(range(count, count + 1000))))
    print(f"Adding 1,000 to an empty store: {run(work, added, work / 'empty', 1000).seconds:.1f} s")
    print(
        "Adding 1,000 to the full one: "
        f"{run(work, work / 'in', work / 'store', 1000).seconds:.1f} s"
    )
    scattered = random.Random(0).sample(range(count), 1000)
    (work / "in/zz-revised.jsonl").write_text("".join(lines(scattered, " Retificado.")))
    print(
        f"Revising 1,000 scattered: {run(work, work / 'in', work / 'store', 1000).seconds:.1f} s",
        flush=True,
    )


def kills(work, count, times):
    write_input(work / "few", count, "many files")
    calm = run(work, work / "few", work / "calm", count)
    command = [
        *JURISNER,
        "run",
        work / "few",
        "--store",
        work / "killed",
        "--model",
        work / "model",
    ]
    chance, hit = random.Random(0), 0
    for _ in range(times):
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            time.sleep(chance.uniform(0.03, 0.24) * calm.seconds)
            hit += process.poll() is None
            process.kill()
    timed(command)
    for question in (["dump", "mentions"], ["search", "--all", "--format", "jsonl"]):
        calm, killed = (
            sorted(timed([*JURISNER, *question, "--store", work / s]).output.splitlines())
            for s in ("calm", "killed")
        )
        print(
            f"After {hit} kills, {question[0]} gives {len(killed):,} rows; the same: "
            f"{calm == killed}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=1_000_000)
    parser.add_argument("--kills", type=int, default=20)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        make = (
            "import sys, pathlib, benchmarks.scale as s; "
            "s.write_trivial_model(pathlib.Path(sys.argv[1]))"
        )
        timed([sys.executable, "-c", make, work / "model"])
        for layout in ("many files", "one gzip file"):
            growth(work, given.documents, layout)
        nightly_changes(work, given.documents)
        if given.kills:
            kills(work, given.documents // 20, given.kills)


if __name__ == "__main__":
    main()
