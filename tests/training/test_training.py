import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from jurisner.errors import ModelError, UsageError
from jurisner.recognition.recognizer import Recognizer
from jurisner.recognition.words import split_words
from jurisner.training import loop, tagging_course, teacher_labels
from jurisner.training.checkpoints import load_checkpoint
from jurisner.training.corpora import Example, Span
from jurisner.training.distillation import distill
from jurisner.training.evaluation import evaluate
from jurisner.training.finetune import train
from jurisner.training.lessons import Excerpt, cut_excerpts, gold_labels, lesson_of, stack
from jurisner.training.narrowing import narrow
from jurisner.training.options import StudentOptions
from jurisner.training.passages import choose_passages
from jurisner.training.swapping import EntitySwapper
from tests.helpers import interrupt, write_jsonl
from tests.toy import ENTITIES, OPTIONS, records, write_conll


def train_toy(toy, out, **changes):
    options = replace(OPTIONS, **changes)
    return train(base=str(toy.base), train=toy.train, dev=toy.dev, out=out, options=options)


def weights(folder):
    return torch.cat([p.flatten() for p in load_checkpoint(folder).model.parameters()])


def test_learns_the_labels_in_the_data_and_keeps_the_best_epoch(toy):
    result = evaluate(toy.checkpoint, toy.dev, device="cpu")
    record = json.loads((toy.checkpoint / "training.json").read_text())
    assert list(result.labels) == ["DROGA", "JUIZ"]
    assert result.micro.f1 == pytest.approx(max(record["dev_f1"]), abs=0.01)
    assert result.micro.f1 > 0.95


def test_trains_and_scores_on_conll(toy, tmp_path):
    corpus = write_conll(tmp_path / "train.conll", records(150, seed=3, entities=2))
    dev = write_conll(tmp_path / "dev.conll", records(30, seed=4, entities=2))
    train(base=str(toy.base), train=corpus, dev=dev, out=tmp_path / "out", options=OPTIONS)
    assert evaluate(tmp_path / "out", dev, device="cpu").micro.f1 > 0.95


def test_only_first_pieces_are_labelled_and_windows_cover_all(toy):
    encoder = load_checkpoint(toy.checkpoint).recognizer().encoder
    labelled = gold_labels(Example("de maconha " * 100, (Span(3, 10, "X"),)), ["X"])
    lesson = lesson_of(labelled, encoder, capitals=0, random=None)
    _, targets = stack([Excerpt(lesson, 0, 4)], encoder)
    assert targets[0].tolist() == [[0] * 3, [1, 0, 0], [0, 1, 0], [0] * 3, [1, 0, 0], [0] * 3]
    for seed in range(20):
        excerpts = cut_excerpts([lesson], size=30, overlap=8, random=np.random.default_rng(seed))
        assert {at for e in excerpts for at in range(e.start, e.end)} == set(range(300))
        assert all(0 < e.end - e.start <= 30 for e in excerpts)


def test_a_resumed_job_equals_an_undisturbed_one(toy, tmp_path, monkeypatch):
    options = {"epochs": 2, "accumulate": 3}
    whole = train_toy(toy, tmp_path / "whole", **options)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "SECONDS_BETWEEN_SAVES", 0)
        interrupt(patch, loop.Trainer, "_learn", after=whole.step - 3)
        train_toy(toy, tmp_path / "resumed", **options)
    interrupt(monkeypatch, loop.Trainer, "_learn", after=3)
    assert train_toy(toy, tmp_path / "resumed", **options) == whole
    assert torch.equal(weights(tmp_path / "resumed"), weights(tmp_path / "whole"))
    assert train_toy(toy, tmp_path / "resumed", **options) == whole


def test_another_job_does_not_overwrite_a_checkpoint(toy):
    for folder in (toy.checkpoint, toy.base):
        with pytest.raises(UsageError, match="other data or settings"):
            train_toy(toy, folder, seed=9)


def test_wrong_settings_are_explained(toy, tmp_path):
    with pytest.raises(UsageError, match="at most 66 pieces"):
        train_toy(toy, tmp_path, window=128)
    with pytest.raises(ModelError, match="no trained token-classification head"):
        evaluate(toy.base, toy.dev)


def test_distilling_learns_from_the_teacher_and_resumes_its_labels(toy, tmp_path, monkeypatch):
    unlabelled = write_jsonl(tmp_path / "raw.jsonl", records(120, seed=5))
    monkeypatch.setattr(teacher_labels, "CHUNK_PASSAGES", 40)

    def teach():
        return distill(
            teacher=str(toy.checkpoint),
            unlabelled=[unlabelled],
            train=toy.train,
            dev=toy.dev,
            out=tmp_path / "student",
            student=StudentOptions(base=str(toy.base), layers=1, vocabulary=200, gold_repeats=0),
            options=OPTIONS,
        )

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        interrupt(patch, Recognizer, "word_probabilities", after=2)
        teach()
    interrupt(monkeypatch, Recognizer, "word_probabilities", after=1)
    teach()
    student = load_checkpoint(tmp_path / "student")
    assert student.model.config.num_hidden_layers == 1
    assert student.tokenizer.tokenize("COCAÍNA") == ["cocaina"]
    assert evaluate(tmp_path / "student", toy.dev, device="cpu").micro.f1 > 0.9


def test_a_student_adapts_first_and_can_go_on_learning(toy, tmp_path):
    def teach(out, *more_teachers, **student):
        distill(
            teacher=[str(toy.checkpoint), *more_teachers],
            unlabelled=[toy.train],
            train=toy.train,
            dev=toy.dev,
            out=tmp_path / out,
            student=StudentOptions(layers=1, vocabulary=200, **student),
            options=replace(OPTIONS, epochs=1, swap_share=0.3),
        )
        return load_checkpoint(tmp_path / out)

    first = teach("first", base=str(toy.base), adapt_words=10_000)
    second = teach(
        "second",
        str(tmp_path / "first"),
        base=str(tmp_path / "first"),
        feed_forward=96,
        arbiter=str(toy.checkpoint),
    )
    assert second.model.config.intermediate_size == 96
    assert [step["step"] for step in second.history] == ["train", "adapt", "distill", "distill"]
    assert second.tokenizer.get_vocab() == first.tokenizer.get_vocab()
    assert second.history[-1]["dev_f1"] > 0.9


def test_stretches_in_capitals_are_read_as_real_capitals_would_be(recognizer):
    text, encoder = "Art. 5º da Lei nº 1, de Ana " * 3000, recognizer.encoder
    plain, upper = (encoder.encode(split_words(t)).rows for t in (text, text.upper()))
    labelled, random = gold_labels(Example(text, ()), ["X"]), np.random.default_rng(0)
    assert (lesson_of(labelled, encoder, capitals=1, random=random).pieces.rows == upper).all()
    some = lesson_of(labelled, encoder, capitals=0.3, random=random).pieces.rows
    assert 0.15 < (some != plain).sum() / (upper != plain).sum() < 0.45


def test_frozen_layers_stay_as_they_were(toy, tmp_path):
    train_toy(toy, tmp_path / "out", epochs=1, freeze_layers=1)
    before, after = (
        load_checkpoint(folder, new_tags=["O", "B-X"]).model.bert.state_dict()
        for folder in (toy.base, tmp_path / "out")
    )
    changed = {name[:15] for name in before if not torch.equal(before[name], after[name])}
    assert changed == {"encoder.layer.1"}
    with pytest.raises(UsageError, match="which is 2 in this model"):
        train_toy(toy, tmp_path / "all", freeze_layers=2)


def test_narrowing_drops_a_twin_unit_at_no_cost(toy, tmp_path):
    student, texts = load_checkpoint(toy.checkpoint), [r["text"] for r in records(40, seed=7)]
    for layer in student.model.bert.encoder.layer:
        for values in layer.intermediate.dense.parameters():
            values.data[64:] = values.data[:64]
    expected = np.concatenate(list(student.recognizer().word_probabilities(texts)))
    narrow(student, texts, width=64)
    student.save(tmp_path)
    narrowed = load_checkpoint(tmp_path)
    assert narrowed.model.bert.encoder.layer[0].output.dense.weight.shape == (48, 64)
    found = np.concatenate(list(narrowed.recognizer().word_probabilities(texts)))
    assert np.abs(found - expected).max() < 0.01
    with pytest.raises(UsageError, match="at most the base's 64"):
        narrow(narrowed, texts, width=65)


def test_the_arbiter_is_asked_only_about_the_most_doubtful_passages(toy, tmp_path):
    teacher = load_checkpoint(toy.checkpoint)
    arbiter = load_checkpoint(toy.base, new_tags=teacher.tags)
    passages = ["o recurso foi negado .", "Prado base Leal pasta xyz Ana Ana", "o pedido ."]
    alone, helped = (
        teacher_labels.consult(
            [teacher], passages, arbiter=a, arbiter_share=0.3, cache=tmp_path, mixed_precision=False
        )
        for a in (None, arbiter)
    )
    same = [np.array_equal(a.targets, b.targets) for a, b in zip(alone, helped, strict=True)]
    assert same == [True, False, True]
    assert np.allclose(helped[1].targets.sum(axis=1), 1, atol=0.01)


def test_curves_are_drawn(toy):
    for name in ("loss.png", "f1.png"):
        assert (toy.checkpoint / name).read_bytes().startswith(b"\x89PNG")


def test_a_diverging_loss_stops_training(toy, tmp_path):
    with pytest.raises(ModelError, match=r"diverged at step.*learning rate below 50"):
        train_toy(toy, tmp_path, learning_rate=50)


def test_a_model_that_only_says_o_stops_training(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(tagging_course, "PATIENT_STEPS", 40)
    with pytest.raises(ModelError, match=r"says O for every word.*collapsed"):
        train_toy(toy, tmp_path, learning_rate=0.3, epochs=20)


@given(st.integers(0, 1000))
def test_swapping_changes_only_entities(seed):
    examples = [
        Example(r["text"], tuple(Span(**e) for e in r["entities"])) for r in records(3, seed)
    ]
    swapped = EntitySwapper(examples, share=1).swap(examples[0], np.random.default_rng(seed))

    def outside(example):
        edges = [0, *(edge for span in example.spans for edge in span[:2]), None]
        return [example.text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True)]

    assert outside(swapped) == outside(examples[0])
    assert [s.label for s in swapped.spans] == [s.label for s in examples[0].spans]
    assert all(swapped.text[s:e].strip() in ENTITIES[label] for s, e, label in swapped.spans)


def test_passages_with_new_names_go_first():
    boilerplate = [f"nego provimento ao recurso {n}" for n in range(100, 200)]
    named = "Ana Prado e Bruno Leal contra Célia Matoso"
    assert choose_passages([*boilerplate, named], words=8000, seed=0)[0] == named
