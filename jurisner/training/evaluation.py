"""Score a checkpoint or an exported model on a labelled corpus."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from jurisner.annotating import tag
from jurisner.errors import InputError
from jurisner.progress import log
from jurisner.recognition.model_folder import is_model_folder
from jurisner.recognition.recognizer import Recognizer
from jurisner.recognition.session import load_recognizer
from jurisner.spelling import squeeze
from jurisner.training.corpora import Example, Span, labels_in, read_corpus, token_spans
from jurisner.training.error_page import error_page
from jurisner.training.scoring import (
    Evaluation,
    Predictions,
    Score,
    predict,
    score,
    score_overlaps,
    score_spans,
    score_words,
)

_RESAMPLES = 2000


@dataclass(frozen=True)
class FullEvaluation(Evaluation):
    overlap: Score
    words: Score
    interval: tuple[float, float] | None
    """Holds micro F1 in 95% of resamples of the texts; None for a single text."""
    seen: Score | None
    """Entities whose letters and digits are also those of an entity in the training corpus."""
    unseen: Score | None


def evaluate(
    model: str | Path,
    corpus: Path,
    *,
    train: Path | None = None,
    html: Path | None = None,
    grammar: bool = True,
    device: str = "auto",
) -> FullEvaluation:
    """`model` is a model folder, a checkpoint, or the word `bundled`.

    With `grammar`, the citations that the grammar adds are scored too, as `tag` shows them.
    """
    examples = read_corpus(corpus)
    if not (labels := labels_in(examples)):
        raise InputError(f"{corpus} has no entities to score against.")
    taught = {_spelling(e, span) for e in read_corpus(train) for span in e.spans} if train else None
    recognizer = _load(model, device)
    if unknown := sorted(set(labels) - set(recognizer.decoder.labels)):
        log.warning(
            "The model has no label %s: those entities count as missed.", ", ".join(unknown)
        )
    texts = [example.text for example in examples]
    if grammar:
        predicted = [
            [Span(m.start, m.end, m.label) for m in d.mentions]
            for d in tag(texts, model=recognizer)
        ]
    else:
        predicted = predict(recognizer, texts)
    found = list(map(_on_tokens, examples, predicted))
    if html:
        page = error_page(f"Errors of {Path(model).name} on {corpus.name}", examples, found)
        html.parent.mkdir(parents=True, exist_ok=True)
        html.write_text(page, encoding="utf-8", errors="replace")
    seen, unseen = (
        None if taught is None else _score_part(examples, found, taught, seen=wanted)
        for wanted in (True, False)
    )
    interval = bootstrap_interval([example.spans for example in examples], found)
    return FullEvaluation(
        **vars(score(examples, found)),
        overlap=score_overlaps(examples, found),
        words=score_words(examples, found),
        interval=interval,
        seen=seen,
        unseen=unseen,
    )


def bootstrap_interval(gold: Predictions, found: Predictions) -> tuple[float, float] | None:
    """Resamples whole texts, since the errors within one go together."""
    pairs = zip(gold, found, strict=True)
    counts = np.array([(2 * len(set(g) & set(f)), len(g) + len(f)) for g, f in pairs])
    if len(counts) < 2:
        return None
    random = np.random.default_rng(0)
    draws = (random.integers(len(counts), size=len(counts)) for _ in range(_RESAMPLES))
    right, total = np.array([counts[draw].sum(axis=0) for draw in draws]).T
    low, high = np.quantile(right[total > 0] / total[total > 0], [0.025, 0.975])
    return float(low), float(high)


def _score_part(
    examples: Sequence[Example], found: Predictions, taught: set[str], *, seen: bool
) -> Score:
    def part(example: Example, spans: Sequence[Span]) -> list[Span]:
        return [span for span in spans if (_spelling(example, span) in taught) == seen]

    gold = [part(example, example.spans) for example in examples]
    return score_spans(gold, list(map(part, examples, found))).micro


def _spelling(example: Example, span: Span) -> str:
    return squeeze(example.text[span.start : span.end])


def _on_tokens(example: Example, spans: list[Span]) -> list[Span]:
    """CoNLL is scored by whole tokens."""
    if not (tokens := example.tokens):
        return spans
    return [
        Span(tokens[first][0], tokens[after - 1][1], label)
        for first, after, label in token_spans(tokens, spans)
    ]


def _load(model: str | Path, device: str) -> Recognizer:
    if is_model_folder(model):
        return load_recognizer(model, device=device)
    from jurisner.training.checkpoints import load_checkpoint  # only a checkpoint needs torch

    return load_checkpoint(model, device=device).recognizer()
