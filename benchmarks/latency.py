"""What users wait for: commands from the shell, questions to a large index, and a busy web page.

python -m benchmarks.latency RULINGS... [--documents 100000] [--index URL]

The rulings are a tagged sample, repeated under other ids, courts and dates.
"""

import argparse
import datetime
import random
import statistics
import tempfile
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode

import pyarrow as pa

import jurisner
from benchmarks.citations import documents
from benchmarks.processes import JURISNER, timed
from jurisner.citations.knowledge import grammar_fingerprint
from jurisner.indexing.access import OpenIndex
from jurisner.indexing.ranking import rank
from jurisner.indexing.searching import find
from jurisner.store.layout import Store
from jurisner.store.parquet_files import write_shard
from jurisner.store.rows import SCHEMA, Version, to_row
from jurisner.store.writer import Changes, open_writer
from tests.web.conftest import serving

SAMPLE = 1500
CLIENTS = 20


def build_store(path, tagged, count, chance):
    rows = [to_row(d, Version(d.id, d.id, d.id, (), "", "sample", 1), tagged=True) for d in tagged]
    with open_writer(Store(path), create=True) as writer:
        labels = sorted({mention.label for document in tagged for mention in document.mentions})
        writer.update_settings(labels=labels, grammar=grammar_fingerprint())
        shards = [str(writer.store.staging / str(start)) for start in range(0, count, 250)]
        for number, shard in enumerate(shards):
            days = (
                datetime.date(2000, 1, 1) + datetime.timedelta(chance.randrange(9000))
                for _ in range(250)
            )
            copies = [
                chance.choice(rows) | {"id": f"{number}-{n}", "date": day}
                for n, day in enumerate(days)
            ]
            write_shard(pa.Table.from_pylist(copies, SCHEMA), shard)
        writer.commit(shards, Changes())


def questions(tagged, chance, count):
    """Words, phrases and citations, drawn from the rulings, so common ones come up most."""
    keys = [key for d in tagged for m in d.mentions if m.label == "LEGISLACAO" for key in m.keys]
    for number in range(count):
        words = [word for word in chance.choice(tagged).text.split() if word.isalpha()] + ["de"] * 2
        at = chance.randrange(len(words) - 1)
        yield (
            f"{words[at]} {words[at + 1]}",
            f'"{words[at]} {words[at + 1]}"',
            chance.choice(keys),
        )[number % 3]


def percentiles(title, action, inputs, clients=1):
    def seconds(each):
        began = time.perf_counter()
        action(each)
        return time.perf_counter() - began

    with ThreadPoolExecutor(clients) as pool:
        cuts = statistics.quantiles(pool.map(seconds, inputs), n=20)
    print(
        f"{title}: median {1000 * cuts[9]:.0f} ms, 95th percentile {1000 * cuts[18]:.0f} ms",
        flush=True,
    )


def ask(store, asked):
    index = OpenIndex.at(store, None)
    queries = [
        jurisner.Query(cites=[q]) if q.startswith("urn:") else jurisner.Query(q) for q in asked
    ]
    percentiles("search", lambda query: list(find(index, query, limit=10)), queries)
    percentiles("top provisions", lambda query: rank(index, "provisions", query, limit=10), queries)
    for command in (["search", "recurso"], ["search", "--cites", "art. 5º da CF"], ["top", "laws"]):
        best = min(timed([*JURISNER, *command, "--store", store]).seconds for _ in range(3))
        print(f"jurisner {' '.join(command)}: {best:.2f} s")
    with serving("--store", store) as site:
        for path in ("/api/search", "/"):
            urls = [f"{site}{path}?{urlencode({'q': each})}" for each in asked]
            percentiles(
                f"{CLIENTS} clients on {path}",
                lambda url: urllib.request.urlopen(url).read(),
                urls,
                CLIENTS,
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--documents", type=int, default=100_000)
    parser.add_argument("--index", action="append", default=["embedded"])
    given, chance = parser.parse_args(), random.Random(0)
    short = [d for d in documents(given.inputs) if 50 < len(d.text.split()) < 500]
    tagged = list(jurisner.tag(chance.sample(short, SAMPLE)))
    print(
        f"A ruling has {statistics.mean(len(d.text.split()) for d in tagged):.0f} words on average."
    )
    with tempfile.TemporaryDirectory() as scratch:
        one, store = Path(scratch, "one.txt"), Path(scratch, "store")
        one.write_text(" ".join(document.text for document in tagged[:20]), encoding="utf-8")
        for command in (["--help"], ["tag", one]):
            print(
                f"jurisner {command[0]}: "
                f"{min(timed([*JURISNER, *command]).seconds for _ in range(3)):.2f} s"
            )
        build_store(store, tagged, given.documents, chance)
        for index in given.index:
            began = time.perf_counter()
            jurisner.reindex(store=store, index=index)
            print(
                f"\n{index}: indexed {given.documents / (time.perf_counter() - began):,.0f} a "
                "second"
            )
            ask(store, list(questions(tagged, chance, 300)))


if __name__ == "__main__":
    main()
