"""Words a second of reading each format, and the memory that very large files take.

python -m benchmarks.formats RULINGS... [--megabytes 500]
"""

import argparse
import gzip
import json
import resource
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.processes import timed

COUNT_RECORDS = (
    "import sys; from jurisner.sources.reader import Reader; print(sum(o.document.text > '' for "
    "o in Reader(sys.argv[1:])))"
)


def large_files(work, megabytes):
    text = "Nego provimento ao recurso; incide a Súmula 7 do STJ, “in verbis”.\n" * 300
    count = megabytes * 10**6 // len(text.encode())
    layouts = {
        "large.csv": ("id;ementa\n", lambda n: f'{n};"{text}"\n', ""),
        "large.json": (
            "[",
            lambda n: "," * bool(n) + json.dumps({"id": n, "ementa": text}, ensure_ascii=False),
            "]",
        ),
    }
    for name, (opening, record, closing) in layouts.items():
        with (work / name).open("w", encoding="utf-8") as file:
            file.write(opening)
            file.writelines(map(record, range(count)))
            file.write(closing)
        timing = timed([sys.executable, "-c", COUNT_RECORDS, work / name])
        assert int(timing.output) == count
        print(f"{name}, {megabytes} MB: {timing.seconds:.0f} s, peak {timing.peak_megabytes} MB")
        (work / name).unlink()


def files_of(texts):
    from tests import makers

    rows = [["id", "ementa"], *enumerate(texts)]
    records = [{"id": n, "ementa": text} for n, text in enumerate(texts)]
    lines = "".join(json.dumps(record) + "\n" for record in records).encode()
    plain = {f"{n}.txt": text.encode() for n, text in enumerate(texts)}
    marked_up = [[n, makers.html(text.split(". ")).decode()] for n, text in enumerate(texts)]
    kinds = {
        "text": plain,
        "zip of texts": {"a.zip": makers.zipped(plain)},
        "JSON Lines, gzip": {"a.jsonl.gz": gzip.compress(lines)},
        "JSON array": {"a.json": json.dumps(records, indent=1).encode()},
        "CSV": {"a.csv": makers.delimited(rows)},
        "CSV with HTML": {"a.csv": makers.delimited([rows[0], *marked_up])},
        "XLSX": {"a.xlsx": makers.workbook(rows)},
    }
    for kind in ("html", "docx", "odt", "rtf", "pdf"):
        make = getattr(makers, kind)
        kinds[kind.upper()] = {
            f"{n}.{kind}": make(text.split(". ")) for n, text in enumerate(texts)
        }
    return kinds


def processor_seconds():
    """With that of the parsers' process."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--words", type=int, default=200_000)
    parser.add_argument("--megabytes", type=int, default=500)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        large_files(Path(scratch), given.megabytes)

        import jurisner
        from benchmarks.throughput import choose_rulings
        from jurisner.sources.reader import Reader

        chosen = choose_rulings(given.inputs, given.words, seed=0)
        texts = ["".join(filter(str.isprintable, " ".join(t.split())))[:30_000] for t in chosen]
        words = sum(len(text.split()) for text in texts)
        recognizer = jurisner.load_recognizer(device="cpu")
        began = processor_seconds()
        list(jurisner.tag(texts, model=recognizer))
        tagging = processor_seconds() - began
        for kind, files in files_of(texts).items():
            folder = Path(tempfile.mkdtemp(dir=scratch))
            for name, content in files.items():
                (folder / name).write_bytes(content)
            began = processor_seconds()
            assert len([outcome.document for outcome in Reader([folder])]) == len(texts)
            spent = processor_seconds() - began
            print(
                f"{kind:<17} {words / spent:>12,.0f} words a second, {spent / tagging:5.1%} of "
                "tagging"
            )


if __name__ == "__main__":
    main()
