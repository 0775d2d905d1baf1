"""How the time of the model on the CPU is shared among its operators.

python -m benchmarks.breakdown RULINGS...
"""

import argparse
import json
import re
import tempfile
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from benchmarks.throughput import choose_rulings
from jurisner.recognition import session

KINDS = {
    "attention, with its projections": "Attention",
    "other matrix products": "MatMul",
    "GELU": "Gelu",
    "layer norms and additions": "Norm|Add",
    "quantising and the rest": "",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+")
    texts = choose_rulings(parser.parse_args().inputs, 20_000, seed=0)
    with tempfile.TemporaryDirectory() as scratch:
        options = session.ort.SessionOptions()
        options.enable_profiling, options.profile_file_prefix = True, f"{scratch}/profile"
        with patch.object(session.ort, "SessionOptions", lambda: options):
            recognizer = session.load_recognizer(device="cpu", workers=1)
        list(recognizer.tag_texts(texts))
        events = json.loads(Path(recognizer.network._session.end_profiling()).read_text())
    spent = Counter()
    for event in events:
        if operator := event.get("args", {}).get("op_name"):
            spent[next(k for k, found in KINDS.items() if re.search(found, operator))] += event[
                "dur"
            ]
    for kind, time in spent.most_common():
        print(f"{kind}: {time / spent.total():.0%}")


if __name__ == "__main__":
    main()
