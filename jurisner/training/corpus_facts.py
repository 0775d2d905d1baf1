"""What corpora hold, how a tokenizer cuts them, and how far they repeat the first."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from jurisner.errors import ModelError
from jurisner.recognition.model_folder import ModelFolder, is_model_folder
from jurisner.recognition.pieces import PieceEncoder
from jurisner.recognition.words import split_words
from jurisner.spelling import squeeze
from jurisner.training.corpora import read_corpus
from jurisner.training.curves import draw_bars

QUANTILES = {"median": 0.5, "90%": 0.9, "99%": 0.99, "most": 1.0}


@dataclass(frozen=True)
class CorpusFacts:
    texts: int
    words: int
    pieces_per_word: float
    pieces_per_text: dict[str, int]
    labels: dict[str, int]
    texts_in_first: int | None
    entities_in_first: int | None
    """Entities whose spelling is an entity in the first corpus too."""


def describe(
    corpora: Sequence[Path], *, tokenizer: str = "bundled", plots: Path | None = None
) -> dict[str, CorpusFacts]:
    encoder = PieceEncoder(_tokenizer(tokenizer), case_types=False)
    facts: dict[str, CorpusFacts] = {}
    first: tuple[set[str], set[str]] | None = None
    for path in corpora:
        examples = read_corpus(path)
        pieces = [len(encoder.encode(split_words(example.text))) for example in examples]
        words = sum(len(example.text.split()) for example in examples)
        texts = [squeeze(example.text) for example in examples]
        entities = [squeeze(e.text[start:end]) for e in examples for start, end, _ in e.spans]
        facts[str(path) if path.name in facts else path.name] = CorpusFacts(
            len(examples),
            words,
            round(sum(pieces) / max(words, 1), 2),
            {name: int(np.quantile(pieces, share)) for name, share in QUANTILES.items()},
            dict(sorted(Counter(span.label for e in examples for span in e.spans).items())),
            sum(text in first[0] for text in texts) if first else None,
            sum(entity in first[1] for entity in entities) if first else None,
        )
        first = first or (set(texts), set(entities))
    if plots:
        plots.mkdir(parents=True, exist_ok=True)
        draw_bars(plots / "labels.png", {n: f.labels for n, f in facts.items()}, "Entities")
        draw_bars(
            plots / "lengths.png",
            {n: f.pieces_per_text for n, f in facts.items()},
            "Pieces in a text",
        )
    return facts


def _tokenizer(name: str) -> Tokenizer:
    if is_model_folder(name):
        return ModelFolder.open(name).tokenizer()
    import transformers

    try:
        return Tokenizer.from_str(
            transformers.AutoTokenizer.from_pretrained(name).backend_tokenizer.to_str()
        )
    except (OSError, ValueError) as error:
        raise ModelError(f"Cannot load the tokenizer {name}: {error}") from error
