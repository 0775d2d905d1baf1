"""How well citations are found and keyed, and what keys cost.

python -m benchmarks.citations RULINGS... [--labelled stj-precedents/decisions.jsonl]
"""

import argparse
import random
import time

import jurisner
from jurisner.citations.resolving import CITATION_LABELS, resolve
from jurisner.sources.outcomes import Read
from jurisner.sources.reader import Reader


def documents(inputs):
    return [outcome.document for outcome in Reader(inputs) if isinstance(outcome, Read)]


def labelled_precedents(path, recognizer):
    """Each decision counts each case or súmula once, by court, class and number."""
    right = found = wanted = 0
    for document in jurisner.tag(documents([path]), model=recognizer):
        gold = {
            f"sumula:{c['court'].lower()}:{c['number']}"
            if c["kind"] == "sum"
            else f"caso:{c['court'].lower()}:{c['kind']}:{c['number']}"
            for c in document.metadata["cited"]
        }
        keys = {key for m in document.mentions if not m.own for key in m.keys}
        keys = {key for key in keys if key.startswith(("caso:", "sumula:", "cnj:"))}
        right, found, wanted = right + len(gold & keys), found + len(keys), wanted + len(gold)
    print(
        f"Labelled precedents: recall {right / wanted:.3f} of {wanted}, precision "
        f"{right / found:.3f}"
    )


def coverage_and_cost(rulings, recognizer):
    resolve(rulings[0])
    began = time.process_time()
    tagged = list(recognizer.tag_documents(rulings))
    middle = time.process_time()
    keyed = list(map(resolve, tagged))
    cost = (time.process_time() - middle) / (middle - began)
    mentions = [m for d in keyed for m in d.mentions if m.label in CITATION_LABELS]
    by_model = [m for m in mentions if m.origin == "model"]
    print(f"{len(rulings):,} rulings, {sum(len(d.text.split()) for d in rulings):,} words")
    print(f"Keyed: {sum(bool(m.keys) for m in by_model) / len(by_model):.1%} of {len(by_model):,}")
    print(f"Added by the grammar: {len(mentions) - len(by_model):,}")
    print(f"Keys add {cost:.1%} to the processor time of tagging")
    return keyed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rulings", nargs="*")
    parser.add_argument("--labelled")
    parser.add_argument("--share", type=float, default=0.05, help="of the rulings, drawn at random")
    parser.add_argument("--sample", type=int, default=0, help="keys to print, for checking")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    recognizer, chance = jurisner.load_recognizer(device="cpu"), random.Random(options.seed)
    if options.labelled:
        labelled_precedents(options.labelled, recognizer)
    if drawn := [d for d in documents(options.rulings) if chance.random() < options.share]:
        keyed = coverage_and_cost(drawn, recognizer)
        keys = [
            (d, m, k)
            for d in keyed
            for m in d.mentions
            if m.label in CITATION_LABELS
            for k in m.keys
        ]
        for document, mention, key in chance.sample(keys, options.sample):
            context = " ".join(document.text[max(0, mention.start - 40) : mention.end + 50].split())
            print(document.court, document.date, key, "|", context)


if __name__ == "__main__":
    main()
