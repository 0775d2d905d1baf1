"""Untrained baselines, with a vocabulary from the text that they will learn from."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import torch

from jurisner.errors import InputError
from jurisner.recognition.settings import ReadingSettings
from jurisner.sources.text import decode
from jurisner.training.baselines.characters import character_tokenizer, codes_of
from jurisner.training.baselines.tagger import LstmConfig, LstmTagger
from jurisner.training.checkpoints import Checkpoint, choose_device
from jurisner.training.student import count_words

LSTM_CRF, ELMO = "lstm-crf", "elmo"
_ELMO_WORDS = 10_000
_MOST_VECTORS = 200_000
_SETTINGS = ReadingSettings(window=512, overlap=128)


def new_baseline(
    texts: Iterable[str],
    *,
    elmo: bool,
    device: str,
    tags: Sequence[str] = ("O", "B-X", "I-X"),
    word_vectors: Path | None = None,
) -> Checkpoint:
    words, uses = count_words(texts), Counter[int]()
    for code, count in zip(codes_of(words), words.values(), strict=True):
        uses[code] += count
    vectors = _read_vectors(word_vectors) if word_vectors else {}
    codes = sorted(
        {code for code, _ in uses.most_common(_ELMO_WORDS if elmo else None)} | vectors.keys()
        or {0}
    )
    config = LstmConfig(
        len(codes),
        len(next(iter(vectors.values()))) if vectors else 100,
        elmo,
        id2label=dict(enumerate(tags)),
        label2id={tag: at for at, tag in enumerate(tags)},
    )
    model = LstmTagger(config)
    model.known_codes.copy_(torch.tensor(codes))
    for row, code in enumerate(codes, 1):
        if code in vectors:
            model.words.weight.data[row] = vectors[code]
    return Checkpoint(model.to(choose_device(device)), character_tokenizer(), _SETTINGS, [])


def _read_vectors(path: Path) -> dict[int, torch.Tensor]:
    """GloVe's or word2vec's text form, commonest word first."""
    words = []
    rows: list[torch.Tensor] = []
    with path.open("rb") as file:
        for number, line in zip(range(1, _MOST_VECTORS), file, strict=False):
            word, *values = decode(line).rstrip().split(" ")
            if len(values) < 2:  # word2vec's header, or an empty line
                continue
            try:
                rows.append(
                    torch.tensor(list(map(float, values))).view(len(rows[0]) if rows else -1)
                )
            except (ValueError, RuntimeError):
                raise InputError(
                    f"{path}, line {number}: expected a word, then as many numbers as on the "
                    "others."
                ) from None
            words.append(word)
    if not rows:
        raise InputError(f"{path} holds no word vectors. Give GloVe's or word2vec's text form.")
    return dict(reversed(list(zip(codes_of(words), rows, strict=True))))
