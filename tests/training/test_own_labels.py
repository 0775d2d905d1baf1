import csv
import json
import random

import pytest

from jurisner import run
from jurisner.sample import SAMPLE
from jurisner.training import comparison
from jurisner.training.corpora import Example, Span, read_corpus
from jurisner.training.corpus_facts import describe
from jurisner.training.doubts import sample_doubts
from jurisner.training.evaluation import evaluate
from jurisner.training.finetune import train
from jurisner.training.scoring import score_overlaps, score_words
from jurisner.training.splitting import split_evenly
from jurisner.training.weak_labels import find_values
from tests.helpers import cli, interrupt, stored, write_jsonl
from tests.toy import FILLER, OPTIONS


@pytest.mark.parametrize(
    ("text", "values", "expected"),
    [
        ("Réu: CELIA  LAEL PRADO.", ["Célia Leal Prado"], ["CELIA  LAEL PRADO"]),
        ("Na Rua Sete, 123 e na Rua Sete, 128.", ["Rua Sete, 128"], ["Rua Sete, 128"]),
        ("Ana e banana, e Ane.", ["Ana"], ["Ana"]),
        (
            "Davi Leal, ou Leal, e Davi Leal.",
            ["Leal", "Davi Leal"],
            ["Davi Leal", "Leal", "Davi Leal"],
        ),
        ("Era maconha e Dado.", ["maconha", "Davi"], ["maconha"]),
    ],
)
def test_values_are_found_nearly_on_word_edges(text, values, expected):
    spans, _ = find_values(text, [("X", value) for value in values])
    assert [text[start:end] for start, end, _ in spans] == expected


def test_weak_labels_give_splits_a_selective_scenario_and_a_report(tmp_path):
    write_jsonl(
        tmp_path / "in.jsonl",
        [{"id": f"0{n}", "text": f"Davi Leal tinha maconha, caso {n}."} for n in range(10)],
    )
    rows = [
        "ID;REU;DROGA",
        *(f"0{n};Davi Leal;maconha" for n in range(10)),
        "00;;crack|maconha",
        "99;Ana;",
    ]
    (tmp_path / "values.csv").write_text("\n".join(rows), encoding="latin-1")
    options = ["--values", "values.csv", "--out", "out", "--supertype", "REU=PESSOA"]
    assert "2 of 22 values" in cli("data", "weak-label", "in.jsonl", *options, cwd=tmp_path).stdout
    splits = [read_corpus(tmp_path / f"out/{name}.jsonl") for name in ("train", "dev", "test")]
    assert list(map(len, splits)) == [7, 1, 2]
    [selective] = read_corpus(tmp_path / "out/selective/dev.jsonl")
    assert (selective.id, [span.label for span in selective.spans]) == (
        splits[1][0].id,
        ["PESSOA", "DROGA"],
    )
    report = (tmp_path / "out/not-found.csv").read_text(encoding="utf-8-sig")
    assert [row[2:] for row in csv.reader(report.splitlines()[1:])] == [
        ["crack", "not in the text"],
        ["Ana", "no such document"],
    ]


def test_doubts_go_out_as_tasks_and_come_back_as_a_corpus(tmp_path):
    run(SAMPLE, store=tmp_path / "store", index="none")
    assert sample_doubts(store=tmp_path / "store", out=tmp_path / "tasks.json", count=3) == 3
    tasks = json.loads((tmp_path / "tasks.json").read_bytes())
    scores = [m["score"] for row in stored(tmp_path / "store").values() for m in row["mentions"]]
    assert tasks[0]["predictions"][0]["score"] == min(scores)
    tasks[0]["annotations"] = tasks[0]["predictions"]
    tasks[1]["annotations"] = [{"was_cancelled": True, "result": []}]
    (tmp_path / "export.json").write_text(json.dumps(tasks))
    [example] = read_corpus(tmp_path / "export.json")
    expected = [result["value"]["text"] for result in tasks[0]["predictions"][0]["result"]]
    assert [example.text[start:end] for start, end, _ in example.spans] == expected


@pytest.mark.parametrize(
    "labels",
    [{"label": [[0, 3, "P"]]}, {"entities": [{"start_offset": 0, "end_offset": 3, "label": "P"}]}],
)
def test_doccanos_exports(tmp_path, labels):
    [example] = read_corpus(
        write_jsonl(tmp_path / "a.jsonl", [{"id": 1, "text": "Ana e"} | labels])
    )
    assert example.spans == (Span(0, 3, "P"),)


def test_overlap_and_word_scores():
    examples = [Example("a b c d e f", (Span(0, 7, "X"), Span(10, 11, "X")))]
    predictions = [[Span(2, 5, "X"), Span(10, 11, "Y")]]
    overlap, words = score_overlaps(examples, predictions), score_words(examples, predictions)
    assert (overlap.precision, overlap.recall) == (0.5, 0.5)
    assert (words.precision, words.recall) == (2 / 3, 2 / 5)


def test_an_even_split_shares_a_rare_label():
    examples = [Example(f"t{n}", (Span(0, 1, "RARA" if n < 10 else "COMUM"),)) for n in range(200)]
    parts = split_evenly([*examples, *examples[:5]], seed=0)
    assert [sum(e.spans[0].label == "RARA" for e in part) for part in parts] == [7, 1, 2]
    assert list(map(len, parts)) == [140, 20, 40]


def test_stats(toy, tmp_path):
    _, dev, again = describe(
        [toy.train, toy.dev, toy.train], tokenizer=str(toy.base), plots=tmp_path
    ).values()
    assert (dev.texts, sum(dev.labels.values()), dev.texts_in_first, dev.entities_in_first) == (
        15,
        120,
        0,
        120,
    )
    assert (again.texts_in_first, (tmp_path / "labels.png").exists()) == (60, True)
    assert "labels DROGA" in cli("data", "stats", toy.train, toy.dev).stdout


def test_a_grid_gives_a_table_counts_collapses_and_resumes(toy, tmp_path, monkeypatch):
    (tmp_path / "grid.toml").write_text(
        f"base = '{toy.base}'\nwindow = 32\nbatch_size = 4\nepochs = 1\nlearning_rate = "
        "[4e-3, 50]\n"
        f"second_outside_weight = 0.5\nselect = 'words'\nseed = [0, 1]\n"
        f"[corpora.toy]\ntrain = '{toy.train}'\ndev = '{toy.dev}'\ntest = '{toy.dev}'"
    )
    table = comparison.compare(tmp_path / "grid.toml", out=tmp_path / "out")
    good, bad = csv.DictReader(
        (tmp_path / "out/results.csv").read_text(encoding="utf-8-sig").splitlines()
    )
    assert (good["runs"], good["collapsed"], bad["collapsed"], bad["micro"]) == ("2", "0", "2", "")
    assert float(good["micro"]) > 70
    assert f"{good['JUIZ']} ± {good['JUIZ sd']}" in table
    interrupt(monkeypatch, comparison, "_run", after=0)
    assert comparison.compare(tmp_path / "grid.toml", out=tmp_path / "out") == table
    assert not list((tmp_path / "out").rglob("*.safetensors"))


def test_a_span_longer_than_a_window_comes_out_whole(toy, tmp_path):
    def examples(seed):
        chance = random.Random(seed)
        for _ in range(40):
            before, after = (
                " ".join(chance.choices(FILLER, k=chance.randint(3, 30))) for _ in "ab"
            )
            span = " ".join(["Ana", *chance.choices(["Leal", "Prado"], k=chance.randint(40, 90))])
            place = {"start": len(before) + 1, "end": len(before) + 1 + len(span), "label": "FRASE"}
            yield {"text": f"{before} {span} {after}", "entities": [place]}

    learnt, dev = (write_jsonl(tmp_path / f"{seed}.jsonl", examples(seed)) for seed in (1, 2))
    train(base=str(toy.base), train=learnt, dev=dev, out=tmp_path / "out", options=OPTIONS)
    assert OPTIONS.window < 40
    assert evaluate(tmp_path / "out", dev, device="cpu").micro.f1 == 1
