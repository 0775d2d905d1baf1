"""Micro F1 of each teacher, and of their pooled opinion as `distill` forms it.

python -m benchmarks.teachers SPANS.jsonl --teacher DIR... --arbiter DIR

All are decoded with the bundled model's settings, and without the grammar.
"""

import argparse
from pathlib import Path

import jurisner
from jurisner.recognition.words import split_words
from jurisner.training.checkpoints import load_checkpoint
from jurisner.training.corpora import Span, read_corpus
from jurisner.training.scoring import score
from jurisner.training.teacher_labels import pooled_opinion


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--teacher", action="append", required=True)
    parser.add_argument("--arbiter", required=True)
    given = parser.parse_args()
    examples, bundled = read_corpus(given.corpus), jurisner.load_recognizer()
    texts, opinions = [example.text for example in examples], {}
    for name in (*given.teacher, given.arbiter):
        teacher = load_checkpoint(name, device="auto").recognizer(mixed_precision=True)
        opinions[name] = list(teacher.word_probabilities(texts))
    opinions["pooled"] = [
        pooled_opinion(others, arbiter) for *others, arbiter in zip(*opinions.values(), strict=True)
    ]
    for name, probabilities in opinions.items():
        mentions = map(bundled.decode, texts, map(split_words, texts), probabilities)
        found = [[Span(m.start, m.end, m.label) for m in own] for own in mentions]
        print(f"{name}: {100 * score(examples, found).micro.f1:.2f}")


if __name__ == "__main__":
    main()
