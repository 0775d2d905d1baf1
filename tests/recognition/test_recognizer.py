import hashlib
import itertools
import json
import re
import shutil
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jurisner.errors import ModelError
from jurisner.recognition.model_folder import BUNDLED, ModelFolder
from jurisner.recognition.session import load_recognizer
from jurisner.spelling import fold
from jurisner.training.evaluation import evaluate
from tests.helpers import RULINGS

TEXTS = [ruling["text"] for ruling in RULINGS]


def test_finds_each_kind_of_entity(recognizer):
    found = {(mention.label, mention.text) for mention in recognizer.tag(TEXTS[0])}
    assert found >= {
        ("PESSOA", "Helena Quaresma Tavolari"),
        ("ORGANIZACAO", "TRIBUNAL DE JUSTIÇA DE SANTA CATARINA"),
        ("LOCAL", "Florianópolis"),
        ("TEMPO", "14 de março de 2023"),
        ("LEGISLACAO", "art. 14 do Código de Defesa do Consumidor"),
        ("JURISPRUDENCIA", "Súmula 362 do STJ"),
    }


@given(st.lists(st.text(max_size=8) | st.sampled_from(["Lei 8.666/93", "Ana Prado", "😀", " "])))
def test_offsets_are_exact_and_in_order(recognizer, parts):
    text = " ".join(parts)
    mentions = recognizer.tag(text)
    assert all(m.text and m.text == text[m.start : m.end] and 0 <= m.score <= 1 for m in mentions)
    assert all(a.end <= b.start for a, b in itertools.pairwise(mentions))


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: re.sub(r"(\w\w)", "\\1\u00ad", text),
        lambda text: text.replace(" ", "\r\n"),
    ],
    ids=["separate accents", "no-break spaces", "soft hyphens", "line breaks"],
)
def test_respelling_changes_only_the_offsets(recognizer, respell):
    def gist(texts):
        tagged = recognizer.tag_texts(texts)
        return [(m.label, fold(m.text).split(), m.score) for found in tagged for m in found]

    assert gist(map(respell, TEXTS)) == gist(TEXTS)


def test_mentions_do_not_depend_on_company_or_workers(recognizer):
    alone = [recognizer.tag(text) for text in TEXTS]
    together = load_recognizer(device="cpu", workers=3).tag_texts(["", *TEXTS[::-1]])
    assert list(together) == [(), *alone[::-1]]


def test_the_last_line_of_a_long_ruling_is_read(recognizer):
    text = "\n".join(TEXTS * 8) + "\nRelator: Ministro Policarpo Teixeira Brandão"
    last = recognizer.tag(text)[-1]
    assert (last.label, last.text, last.end) == ("PESSOA", "Policarpo Teixeira Brandão", len(text))


def test_an_endless_input_is_streamed(recognizer):
    assert next(recognizer.tag_texts(itertools.cycle(TEXTS))) == recognizer.tag(TEXTS[0])


def test_the_bundled_model_is_small():
    assert sum(file.stat().st_size for file in BUNDLED.iterdir()) < 30_000_000


def test_the_bundled_model_keeps_its_accuracy(public_data):
    dev = public_data / "lener-br" / "spans" / "dev.jsonl"
    assert evaluate("bundled", dev, device="cpu").micro.f1 > 0.88


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("model.json", b'"format": ', b'"format": 9', "Upgrade jurisner"),
        ("model.json", b"B-PESSOA", b"B-PERSON", "damaged"),
        ("weights.bin", b"\0", b"", "damaged"),
    ],
)
def test_an_unusable_folder_is_explained(tmp_path, name, old, new, message):
    file = shutil.copytree(BUNDLED, tmp_path / "model") / name
    file.write_bytes(file.read_bytes().replace(old, new, 1))
    with pytest.raises(ModelError, match=message):
        ModelFolder.open(file.parent)


def test_a_model_folder_of_format_1_opens(toy_model, tmp_path):
    folder = shutil.copytree(toy_model.path, tmp_path / "model")
    settings = {"window": 32, "overlap": 8, "open_cost": 1.0, "case_types": False}
    described = {"format": 1, "tags": list(toy_model.tags), "settings": settings}
    digest = hashlib.sha256(json.dumps([described["tags"], settings], sort_keys=True).encode())
    for name in ("tokenizer.json", "weights.bin", "cpu.onnx", "gpu.onnx"):
        digest.update(hashlib.sha256((folder / name).read_bytes()).digest())
    (folder / "model.json").write_text(
        json.dumps(described | {"fingerprint": digest.hexdigest()[:16]})
    )
    [mention] = load_recognizer(folder, device="cpu").tag("o pedido de Ana Prado foi negado")
    assert mention.text == "Ana Prado"
