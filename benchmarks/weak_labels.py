"""Hide a corpus's offsets, and recover them from each document's list of values.

python -m benchmarks.weak_labels SPANS.jsonl
"""

import sys
from pathlib import Path

from jurisner.training.corpora import read_corpus
from jurisner.training.scoring import score
from jurisner.training.weak_labels import find_values

if __name__ == "__main__":
    examples = read_corpus(Path(sys.argv[1]))
    found = [
        find_values(e.text, sorted({(label, e.text[start:end]) for start, end, label in e.spans}))[
            0
        ]
        for e in examples
    ]
    print(score(examples, found).micro)
