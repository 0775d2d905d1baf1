"""`reindex` into a server, beside the rate at which it takes the same requests ready made.

python -m benchmarks.bulk RULINGS... --index URL

The index must not exist yet, and is deleted afterwards.
"""

import argparse
import random
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

import jurisner
from benchmarks.latency import build_store
from benchmarks.throughput import EMENTA_WORDS, FULL_RULING_WORDS, choose_rulings
from jurisner.indexing.address import ServerAddress
from jurisner.indexing.backend import Sharding
from jurisner.indexing.connection import connect
from jurisner.indexing.server import ServerIndex
from jurisner.pipelines.index_update import REQUESTS_AT_ONCE


def measure(store, address, count):
    client, index, requests = connect(address).client, ServerIndex(address), []
    send = type(client).bulk

    def note(self, *arguments, **named):
        requests.append((arguments, named))
        return send(self, *arguments, **named)

    def delete():
        for name in client.indices.get_settings(index=address.name):
            client.indices.delete(index=name)

    def ours():
        began = time.perf_counter()
        jurisner.reindex(store=store, index=str(address))
        return count / (time.perf_counter() - began)

    with patch.object(type(client), "bulk", note):  # this also warms the server up
        ours()
    state = index.state()
    delete()
    print(f"  reindex: {ours():,.0f} rulings a second")
    for at_once in (1, REQUESTS_AT_ONCE):
        delete()
        index.prepare(state, Sharding())
        began = time.perf_counter()
        with ThreadPoolExecutor(at_once) as pool:
            list(pool.map(lambda each: send(client, *each[0], **each[1]), requests))
        index.publish(state)
        print(f"  prepared, {at_once} at once: {count / (time.perf_counter() - began):,.0f}")
    delete()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--index", action="append", required=True)
    given = parser.parse_args()
    addresses = list(map(ServerAddress.parse, given.index))
    if any(ServerIndex(address).state() for address in addresses):
        sys.exit("Name an index that does not exist yet.")
    for lengths, count in ((FULL_RULING_WORDS, 1500), (EMENTA_WORDS, 15_000)):
        tagged = list(jurisner.tag(choose_rulings(given.inputs, 100_000, 0, lengths)))
        with tempfile.TemporaryDirectory() as scratch:
            build_store(Path(scratch), tagged, count, random.Random(0))
            for address in addresses:
                print(f"{address}, {count:,} rulings of {lengths.start} to {lengths.stop} words")
                measure(scratch, address, count)


if __name__ == "__main__":
    main()
