import pytest
from hypothesis import given
from hypothesis import strategies as st

from jurisner.errors import InputError
from jurisner.training.corpora import Span, read_corpus
from jurisner.training.scoring import Score, score_spans, score_tokens


def corpus(tmp_path, content, encoding="utf-8"):
    path = tmp_path / "corpus.txt"
    path.write_bytes(content.encode(encoding))
    return read_corpus(path)


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("José B-P\nLeal I-P\ne O\nAna B-P\n\nfim O", "utf-8"),
        ("José B-P\rLeal I-P\re O\rAna B-P\r\rfim O", "utf-16"),
        ("-DOCSTART- O\n\nJosé N I-P\nLeal N I-P\ne C O\nAna N I-P\n\n\nfim N O\n", "latin-1"),
        ("# id = 1\r\nJosé\tB-P\r\nLeal\tE-P\r\ne\tO\r\nAna\tS-P\r\n\r\nfim\tO\r\n", "utf-8-sig"),
    ],
)
def test_conll_dialects(tmp_path, content, encoding):
    first, second = corpus(tmp_path, content, encoding)
    assert (first.text, first.spans) == ("José Leal e Ana", (Span(0, 9, "P"), Span(12, 15, "P")))
    assert (second.text, second.spans) == ("fim", ())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a O\nb\n", "line 2: expected a token"),
        ('{"text": "a"}', "line 1: a record needs"),
        (
            '\n{"text": "a", "entities": [{"start": 0, "end": 2, "label": "X"}]}',
            "line 2: entity 0:2",
        ),
        ('{"text": "a", "entities": [{"start": 0, "end": 1}]}', "an entity needs"),
        ("\n", "no examples"),
    ],
)
def test_a_malformed_corpus_is_explained(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        corpus(tmp_path, content)


def test_only_exact_edges_and_labels_count():
    gold = [[Span(0, 3, "A"), Span(5, 9, "A"), Span(10, 12, "B")]]
    result = score_spans(
        gold, [[Span(0, 3, "A"), Span(5, 8, "A"), Span(10, 12, "A"), Span(14, 15, "A")]]
    )
    assert result.micro == Score(1 / 4, 1 / 3, 2 / 7, 3)
    assert result.labels == {"A": Score(1 / 4, 1 / 2, 1 / 3, 2), "B": Score(0, 0, 0, 1)}
    assert result.macro.f1 == 1 / 6


TAG = st.sampled_from(["O", "B-A", "I-A", "B-B", "I-B"])


@given(st.lists(st.lists(st.tuples(TAG, TAG), min_size=1, max_size=8), max_size=5))
def test_the_span_scorer_agrees_with_seqeval(tmp_path_factory, sentences):
    from seqeval.metrics import f1_score

    sentences = [*sentences, [("B-A", "B-A")]]
    sides = [[[pair[side] for pair in sentence] for sentence in sentences] for side in (0, 1)]
    gold, guessed = (
        corpus(
            tmp_path_factory.getbasetemp(), "\n".join("w " + "\nw ".join(s) + "\n" for s in side)
        )
        for side in sides
    )
    predictions = [example.spans for example in guessed]
    ours = score_spans([example.spans for example in gold], predictions)
    theirs = score_tokens(gold, predictions)

    assert ours.micro.f1 == pytest.approx(f1_score(*sides))
    assert ours.labels.keys() == theirs.labels.keys()
    pairs = [(ours.micro, theirs.micro), (ours.macro, theirs.macro)]
    for own, other in [*pairs, *((ours.labels[k], theirs.labels[k]) for k in ours.labels)]:
        assert vars(own) == pytest.approx(vars(other))
