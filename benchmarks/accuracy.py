"""Micro F1 through `tag`, on texts as they are and as users may have them.

python -m benchmarks.accuracy SPANS.jsonl [--model DIR]
"""

import argparse
import re
from bisect import bisect_left
from pathlib import Path

import jurisner
from jurisner.training.corpora import Example, Span, read_corpus
from jurisner.training.scoring import score


def on_one_line(example):
    return Example(re.sub(r"\s", " ", example.text), example.spans)


def in_capitals(example):
    text = "".join(c.upper() if len(c.upper()) == 1 else c for c in example.text)
    return Example(text, example.spans)


def wrapped_with_crlf(example):
    text = on_one_line(example).text
    breaks = [line.end() - 1 for line in re.finditer(r".{1,72} ", text)]
    starts = [0, *(at + 1 for at in breaks)]
    lines = [text[start:end] for start, end in zip(starts, [*breaks, None], strict=True)]
    spans = (
        Span(s + bisect_left(breaks, s), e + bisect_left(breaks, e), x) for s, e, x in example.spans
    )
    return Example("\r\n".join(lines), tuple(spans))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model")
    given = parser.parse_args()
    recognizer = jurisner.load_recognizer(given.model)
    for change in (None, on_one_line, wrapped_with_crlf, in_capitals):
        examples = [change(e) if change else e for e in read_corpus(given.corpus)]
        documents = list(jurisner.tag([e.text for e in examples], model=recognizer))
        figures = [
            score(
                examples,
                [
                    [Span(m.start, m.end, m.label) for m in d.mentions if m.origin in origins]
                    for d in documents
                ],
            ).micro.f1
            for origins in (("model", "grammar"), ("model",))
        ]
        name = change.__name__ if change else "as_given"
        print(f"{name:<18} {100 * figures[0]:.2f}; the model alone {100 * figures[1]:.2f}")


if __name__ == "__main__":
    main()
