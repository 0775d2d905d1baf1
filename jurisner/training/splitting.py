"""Cut a corpus into train, dev and test, by whole texts."""

import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from jurisner.errors import UsageError
from jurisner.training.conversion import write_corpus
from jurisner.training.corpora import Example, read_corpus

SPLITS = {"train": 0.7, "dev": 0.1, "test": 0.2}
_TEXTS = ""


def split_at_random(examples: Sequence[Example], *, seed: int) -> list[list[Example]]:
    shuffled = random.Random(seed).sample(list(examples), len(examples))
    first = round(SPLITS["train"] * len(shuffled))
    second = first + round(SPLITS["dev"] * len(shuffled))
    return [shuffled[:first], shuffled[first:second], shuffled[second:]]


def split_evenly(examples: Sequence[Example], *, seed: int) -> list[list[Example]]:
    """Texts with the rarest labels go first, each to the split that most lacks what it has."""
    distinct = list({example.text: example for example in examples}.values())
    random.Random(seed).shuffle(distinct)
    counted = [(Counter([_TEXTS, *(span.label for span in e.spans)]), e) for e in distinct]
    totals = sum((own for own, _ in counted), Counter())
    counted.sort(key=lambda pair: -max(count / totals[label] for label, count in pair[0].items()))
    lacking = [dict.fromkeys(totals, share) for share in SPLITS.values()]
    parts: list[list[Example]] = [[] for _ in SPLITS]
    for own, example in counted:
        shares = {label: count / totals[label] for label, count in own.items()}
        needs = [sum(lack[label] * share for label, share in shares.items()) for lack in lacking]
        parts[chosen := needs.index(max(needs))].append(example)
        for label, share in shares.items():
            lacking[chosen][label] -= share
    return parts


def resplit(corpora: Sequence[Path], *, out: Path, seed: int = 0) -> dict[Path, int]:
    """Gives each new file with its number of texts. A repeated text is kept once."""
    paths = [out / f"{name}.jsonl" for name in SPLITS]
    if existing := [path for path in paths if path.exists()]:
        raise UsageError(f"{existing[0]} exists. Choose another --out.")
    parts = split_evenly([example for path in corpora for example in read_corpus(path)], seed=seed)
    for path, part in zip(paths, parts, strict=True):
        write_corpus(part, path)
    return dict(zip(paths, map(len, parts), strict=True))
