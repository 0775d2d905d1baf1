"""Look for text on which the citation grammar is slow, by repeating scraps of citations.

python -m benchmarks.slow_inputs [--trials N]
"""

import argparse
import random
import time
from contextlib import suppress

from jurisner import cite
from jurisner.citations.resolving import resolve
from jurisner.documents import Document, Mention
from jurisner.errors import UsageError
from tests.citations.test_grammar import CITATIONS

SIZE = 10_000


def seconds(scrap, size, with_mentions):
    text = scrap * (size // len(scrap))
    starts = range(0, len(text) - 5, 9) if with_mentions else ()
    mentions = tuple(Mention(at, at + 5, "LEGISLACAO", text[at : at + 5]) for at in starts)
    began = time.process_time()
    with suppress(UsageError):
        cite(f"01/01/2020 {text[:900]}!")
    resolve(Document("d", text, "STJ", mentions=mentions))
    return time.process_time() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    chance, timed = random.Random(0), []
    texts = [text for text, _ in CITATIONS]
    for _ in range(parser.parse_args().trials):
        scrap = ""
        for text in chance.choices(texts, k=chance.randint(1, 2)):
            start, end = sorted(chance.sample(range(len(text) + 1), 2))
            scrap += text[chance.choice([0, start]) : chance.choice([end, None])]
            scrap += chance.choice(["", " ", ", ", " e ", " do "])
        with_mentions = chance.random() < 0.5
        timed.append((seconds(scrap, SIZE, with_mentions), scrap, with_mentions))
    for small, scrap, with_mentions in sorted(timed, reverse=True)[:8]:
        growth = seconds(scrap, 10 * SIZE, with_mentions) / small
        print(f"{1e6 * small / SIZE:6.1f} µs a character; {growth:4.1f} times for ten: {scrap!r}")


if __name__ == "__main__":
    main()
