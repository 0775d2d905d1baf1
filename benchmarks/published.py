"""Repeat the published comparisons, through `adapt` and `compare`. Run it again to resume.

python -m benchmarks.published DATA EXPERIMENT... --general mac_morpho --work DIR [--seeds 1]

DATA holds lener-br/conll, harem, ulysses and unlabelled. `--general` is NLTK's Mac-Morpho folder.
"""

import argparse
import json
import logging
import re
from pathlib import Path

from filelock import FileLock

from jurisner.training.adaptation import adapt
from jurisner.training.comparison import compare
from jurisner.training.options import AdaptationOptions, TrainingOptions
from tests.helpers import write_jsonl

CORPORA = {
    "lener": [f"lener-br/conll/{split}.conll" for split in ("train", "dev", "test")],
    "ulysses": [f"ulysses/{split}.txt" for split in ("train", "dev", "test")],
    **{
        f"harem-{scenario}": [
            f"harem/{name.format(scenario)}.json"
            for name in ("FirstHAREM-{}-train", "FirstHAREM-{}-dev", "MiniHAREM-{}")
        ]
        for scenario in ("total", "selective")
    },
}
HAREM = ["harem-total", "harem-selective"]
ENGLISH, MULTILINGUAL = "google-bert/bert-base-cased", "google-bert/bert-base-multilingual-cased"

LSTM = {"epochs": 6, "batch_size": 32, "batch_pieces": 3072}
ELMO = LSTM | {"epochs": 4, "base": ["elmo-general", "elmo-legal"]}
BERT = {"epochs": 1, "learning_rate": 1e-4, "freeze_layers": 6}
# Each is a base, the text that it studies, how many words of it, and the settings.
ADAPTED = {
    "elmo-general": ("elmo", "general", 400_000, LSTM | {"epochs": 1}),
    "elmo-legal": ("elmo-general", "legal", 250_000, LSTM | {"epochs": 1}),
    "bert-general": (MULTILINGUAL, "general", 250_000, BERT | {"accumulate": 4}),
    "bert-legal": (MULTILINGUAL, "legal", 250_000, BERT | {"accumulate": 4}),
}
EXPERIMENTS = {
    "lstm": (["lener", "ulysses"], LSTM | {"base": ["lstm-crf"]}),
    "elmo": (["lener"], ELMO),
    "elmo-harem": (HAREM, ELMO),
    "bert": (["lener"], BERT | {"base": [MULTILINGUAL, "bert-general", "bert-legal", ENGLISH]}),
    "bert-harem": (HAREM, BERT | {"base": [MULTILINGUAL, "bert-legal"]}),
    "ulysses": (["ulysses"], {"base": ["bundled"], "epochs": 3, "learning_rate": 3e-4}),
    "windows": (
        ["harem-selective"],
        {"base": ["bundled"], "epochs": 2, "learning_rate": 3e-4, "window": [64, 128, 256]},
    ),
    "rates": (
        ["ulysses"],
        {"base": [MULTILINGUAL], "epochs": 1, "learning_rate": [3e-4, 5e-5]}
        | {"freeze_embeddings": True},
    ),
}
_CONTRACTED = {"de": "d", "em": "n", "por": "pel", "a": "a"}
_APART = re.compile(r"(?im)^(de|em|por|a)_\S+\+\s+([oa]s?)(?=_)")


def news_articles(folder):
    """Mac-Morpho has a `word_TAG` on each line, and writes "do" as `de_PREP|+` and `o_ART`."""

    def contracted(found):
        joined = (_CONTRACTED[found[1].lower()] + found[2]).replace("aa", "à")
        return joined.capitalize() if found[1].istitle() else joined

    for path in sorted(folder.glob("*.txt")):
        tagged = _APART.sub(contracted, path.read_text("latin-1")).replace("=", " ")
        yield {"text": " ".join(word.rsplit("_", 1)[0] for word in tagged.split())}


def prepare(base, texts, held_out, work):
    if base in ADAPTED:
        start, text, words, settings = ADAPTED[base]
        prepare(start, texts, held_out, work)
        with FileLock(work / f"{base}.lock"):  # experiments may run side by side
            if not (work / f"{base}.done").exists():
                adapt(
                    base=str(work / start) if start in ADAPTED else start,
                    unlabelled=[texts[text]],
                    out=work / base,
                    exclude=held_out,
                    adaptation=AdaptationOptions(words=words),
                    options=TrainingOptions(**settings),
                )
                (work / f"{base}.done").touch()


def write_grid(path, settings, corpora):
    lines = [f"{name} = {json.dumps(value)}" for name, value in settings.items()]
    for name, files in corpora.items():
        splits = zip(("train", "dev", "test"), files, strict=True)
        lines += [f"[corpora.{name}]", *(f"{s} = {json.dumps(str(f))}" for s, f in splits)]
    path.write_text("\n".join(lines) + "\n")
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("experiments", nargs="+", choices=EXPERIMENTS)
    parser.add_argument("--general", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--seeds", type=int, default=1)
    given = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("jurisner").setLevel(logging.INFO)
    data, work = given.data.absolute(), given.work.absolute()
    work.mkdir(parents=True, exist_ok=True)
    texts = {"legal": data / "unlabelled", "general": work / "general.jsonl"}
    if not texts["general"].exists():
        write_jsonl(texts["general"], news_articles(given.general))
    files = {name: [data / file for file in own] for name, own in CORPORA.items()}
    held_out = [file for own in files.values() for file in own[1:]]
    for name in given.experiments:
        corpora, settings = EXPERIMENTS[name]
        for base in settings["base"]:
            prepare(base, texts, held_out, work)
        settings = settings | {"seed": list(range(given.seeds))}
        grid = write_grid(work / f"{name}.toml", settings, {c: files[c] for c in corpora})
        print(f"## {name}\n\n{compare(grid, out=work / name)}", flush=True)


if __name__ == "__main__":
    main()
