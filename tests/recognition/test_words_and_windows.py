import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jurisner.recognition.windows import batch_by_length, cut_windows
from jurisner.recognition.words import clean_word, split_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("art. 5º, LV", ["art", ".", "5º", ",", "LV"]),
        ("REsp\u00a01.044/RS", ["REsp", "1", ".", "044", "/", "RS"]),
        ("Jose\u0301 juris\u00adprudência\u00ad", ["Jose\u0301", "juris\u00adprudência"]),
        ("a ........ b...", ["a", "........", "b", ".", ".", "."]),
        ("\ufeff\x00 \r\n", []),
    ],
)
def test_words(text, words):
    assert split_words(text).texts == words


@given(st.text())
def test_offsets_point_at_the_words(text):
    words = split_words(text)
    assert [text[s:e] for s, e in zip(words.starts, words.ends, strict=True)] == words.texts


@given(st.text("aãçéÊüº1 .§\n"))
def test_separate_accents_give_the_same_words(text):
    decomposed = split_words(unicodedata.normalize("NFD", text))
    assert list(map(clean_word, decomposed.texts)) == split_words(text).texts


@given(st.integers(0, 3000), st.integers(14, 300), st.integers(0, 100))
def test_windows_keep_every_piece_once_with_context(count, size, percent):
    overlap = size * percent // 200
    windows = cut_windows(count, size, overlap)
    assert [p for w in windows for p in range(w.keep_start, w.keep_end)] == list(range(count))
    for window in windows:
        assert 0 <= window.start < window.end <= min(count, window.start + size)
        assert window.start == 0 or window.keep_start - window.start >= overlap // 2
        assert window.end == count or window.end - window.keep_end >= overlap // 2


@given(st.lists(st.integers(1, 100)), st.integers(100, 500), st.integers(1, 9))
def test_batches_stay_within_the_budget(lengths, budget, max_rows):
    batches = batch_by_length(lengths, budget=budget, max_rows=max_rows)
    assert sorted(at for batch in batches for at in batch) == list(range(len(lengths)))
    for batch in batches:
        assert len(batch) <= max_rows
        assert len(batch) * max(lengths[at] for at in batch) <= budget
