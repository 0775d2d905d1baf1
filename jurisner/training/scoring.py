"""Entity-level precision, recall and F1: an entity counts only with exact edges and label."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from jurisner.recognition.decoding import OUTSIDE
from jurisner.recognition.recognizer import Recognizer
from jurisner.recognition.words import split_words
from jurisner.training.corpora import Example, Span, token_spans

Predictions = Sequence[Sequence[Span]]


@dataclass(frozen=True)
class Score:
    precision: float
    recall: float
    f1: float
    support: int


@dataclass(frozen=True)
class Evaluation:
    micro: Score
    macro: Score
    labels: dict[str, Score]


def predict(recognizer: Recognizer, texts: Iterable[str]) -> list[list[Span]]:
    return [
        [Span(mention.start, mention.end, mention.label) for mention in mentions]
        for mentions in recognizer.tag_texts(texts)
    ]


def score(examples: Sequence[Example], predictions: Predictions) -> Evaluation:
    """seqeval for CoNLL sentences, as in the papers; character spans for everything else."""
    if all(example.tokens for example in examples):
        return score_tokens(examples, predictions)
    return score_spans([example.spans for example in examples], predictions)


def score_spans(gold: Predictions, predictions: Predictions) -> Evaluation:
    right: Counter[str] = Counter()
    found: Counter[str] = Counter()
    wanted: Counter[str] = Counter()
    for gold_spans, predicted in zip(gold, predictions, strict=True):
        wanted.update(span.label for span in gold_spans)
        found.update(span.label for span in predicted)
        right.update(span.label for span in set(gold_spans) & set(predicted))
    labels = {
        label: _from_counts(right[label], found[label], wanted[label])
        for label in sorted(wanted | found)
    }
    micro = _from_counts(right.total(), found.total(), wanted.total())
    scores = list(labels.values()) or [micro]
    macro = Score(
        fmean(s.precision for s in scores),
        fmean(s.recall for s in scores),
        fmean(s.f1 for s in scores),
        micro.support,
    )
    return Evaluation(micro, macro, labels)


def _from_counts(right: int, found: int, wanted: int) -> Score:
    if not right:
        return Score(0.0, 0.0, 0.0, wanted)
    return Score(right / found, right / wanted, 2 * right / (found + wanted), wanted)


def score_tokens(sentences: Sequence[Example], predictions: Predictions) -> Evaluation:
    from seqeval.metrics import classification_report  # part of the `train` extra

    gold = [_token_tags(sentence, sentence.spans) for sentence in sentences]
    predicted = [_token_tags(s, spans) for s, spans in zip(sentences, predictions, strict=True)]
    report = classification_report(gold, predicted, output_dict=True, zero_division=0)
    rows = {
        name: Score(
            float(row["precision"]),
            float(row["recall"]),
            float(row["f1-score"]),
            int(row["support"]),
        )
        for name, row in report.items()
        if name != "weighted avg"
    }
    return Evaluation(rows.pop("micro avg"), rows.pop("macro avg"), rows)


def _token_tags(sentence: Example, spans: Sequence[Span]) -> list[str]:
    tags = [OUTSIDE] * len(sentence.tokens or ())
    for first, after, label in token_spans(sentence.tokens or (), spans):
        tags[first:after] = [f"B-{label}", *[f"I-{label}"] * (after - first - 1)]
    return tags


def score_overlaps(examples: Sequence[Example], predictions: Predictions) -> Score:
    """An entity counts if one of its label touches it, for long spans whose edges are vague."""
    gold = [example.spans for example in examples]
    precision, recall = _share_touched(predictions, gold), _share_touched(gold, predictions)
    f1 = 2 * precision * recall / (precision + recall) if precision and recall else 0.0
    return Score(precision, recall, f1, sum(map(len, gold)))


def _share_touched(spans: Predictions, others: Predictions) -> float:
    touched = 0
    for own, other in zip(spans, others, strict=True):
        starts, ends = [each.start for each in other], [each.end for each in other]
        for span in own:
            near = other[bisect_right(ends, span.start) : bisect_left(starts, span.end)]
            touched += any(each.label == span.label for each in near)
    return touched / max(1, sum(map(len, spans)))


def score_words(examples: Sequence[Example], predictions: Predictions) -> Score:
    """Each word inside an entity counts by itself. Words outside all entities count for nothing."""

    def by_word(example: Example, spans: Sequence[Span]) -> list[Span]:
        words = split_words(example.text)
        tokens = list(zip(words.starts.tolist(), words.ends.tolist(), strict=True))
        return [
            Span(at, at + 1, label)
            for first, after, label in token_spans(tokens, spans)
            for at in range(first, after)
        ]

    gold = [by_word(example, example.spans) for example in examples]
    return score_spans(gold, list(map(by_word, examples, predictions))).micro


MEASURES: dict[str, Callable[[Sequence[Example], Predictions], Score]] = {
    "exact": lambda examples, predictions: score(examples, predictions).micro,
    "overlap": score_overlaps,
    "words": score_words,
}
