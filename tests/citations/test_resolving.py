import datetime
import json
import os
import unicodedata
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jurisner import tag
from jurisner.citations.keys import is_key, with_ancestors
from jurisner.citations.names import body_key, person_key
from jurisner.citations.resolving import resolve
from jurisner.citations.typed import cite
from jurisner.citations.wording import name_of
from jurisner.documents import Document, Mention
from jurisner.errors import UsageError
from tests.citations.test_grammar import CITATIONS, expand
from tests.helpers import RULINGS, cli, stored, write_jsonl


def marked(text, **fields):
    """[LABEL:words] is a mention."""
    plain, mentions = "", []
    for outside, *inside in (part.split("[") for part in text.split("]")):
        plain += outside
        for label, _, words in (each.partition(":") for each in inside):
            mentions.append(Mention(len(plain), len(plain + words), label, words))
            plain += words
    return resolve(Document("d", plain, mentions=tuple(mentions), **fields))


def found(document):
    return [(m.text, m.origin, [k.rpartition(";")[2] for k in m.keys]) for m in document.mentions]


def test_a_citation_cut_short_keeps_its_span_and_gets_its_whole_key():
    document = marked("Viola o [LEGISLACAO:art. 5º], LV, da CF.")
    assert found(document) == [("art. 5º", "model", ["1988!art5_cpt_inc55"])]


def test_a_list_cut_in_two_shares_its_keys():
    document = marked("Os [LEGISLACAO:arts. 12] e [LEGISLACAO:14 do CDC].")
    assert [keys for _, _, keys in found(document)] == [["8078!art12"], ["8078!art14"]]


def test_a_missed_citation_is_added_beside_the_models_mentions():
    document = marked("Incide a Súmula 7 do [ORGANIZACAO:STJ].")
    assert found(document) == [
        ("Súmula 7", "grammar", ["sumula:stj:7"]),
        ("STJ", "model", ["org:stj"]),
    ]
    assert resolve(document) == document


def test_a_missed_repeat_adds_nothing():
    document = marked("A Súmula 7/STJ, isto é, a [JURISPRUDENCIA:Súmula 7 do STJ].")
    assert [mention.origin for mention in document.mentions] == ["model"]


def test_no_label_is_added_that_the_model_lacks():
    assert resolve(Document("d", "Súmula 7 do STJ"), ["DROGA"]).mentions == ()


def test_the_mention_says_what_chose_the_edition():
    text = "O art. 1º do CPC/73, o art. 2º do CPC e o art. 3º do Código Civil e o CDC."
    document = marked(text, date=datetime.date(2020, 1, 1))
    assert [m.edition for m in document.mentions] == ["text", "document", "date", None]


@pytest.mark.parametrize(
    ("text", "fields", "expected"),
    [
        (
            "[JURISPRUDENCIA:RECURSO ESPECIAL Nº 12.345] - SP\nDECISÃO\nVeja REsp 9.999 e "
            "[JURISPRUDENCIA:REsp 12.345].",
            {},
            "+-+",
        ),
        ("AgRg no REsp 12.345 - SP RELATOR : MINISTRO X. Veja o REsp 9.999.", {}, "+-"),
        ("Autos nº 0000373-18.2014.5.06.0141\nSENTENÇA", {}, "+"),
        ("REsp 12.345/SP\nÉ o precedente.", {}, "-"),
        ("Conforme o Recurso Especial 12.345/SP\nnego provimento.", {}, "-"),
        ("Nego provimento ao REsp 12.345.", {"metadata": {"Nº do processo": "12345"}}, "+"),
    ],
)
def test_a_rulings_own_number(text, fields, expected):
    assert "".join("-+"[m.own] for m in marked(text, **fields).mentions) == expected


def test_dates():
    dates = [
        "7 de agosto de 2006",
        "07/08/06",
        "1º de MARÇO de 2010",
        "3 fev. 2004",
        "2010",
        "31/02/2010",
    ]
    document = marked(" e ".join(f"[TEMPO:{date}]" for date in dates))
    expected = ["2006-08-07", "2006-08-07", "2010-03-01", "2004-02-03", "2010"]
    assert [k for m in document.mentions for k in m.keys] == [f"data:{day}" for day in expected]


@pytest.mark.parametrize(
    ("key_of", "spellings", "expected"),
    [
        (
            person_key,
            ["Dra. Célia  Leal", "MIN. CELIA\nLEAL", "Célia Leal 529.982.247-25"],
            "pessoa:celia.leal",
        ),
        (
            body_key,
            [
                "S.T.J.",
                "colendo Superior Tribunal de Justiça",
                "Superior Tribunal de Justiça - STJ",
            ],
            "org:stj",
        ),
        (body_key, ["TJ/SP", "Tribunal de Justiça do Estado de São Paulo"], "org:tjsp"),
        (body_key, ["TRF-4", "Tribunal Regional Federal da 4.ª Região"], "org:trf4"),
        (
            body_key,
            ["Aérea Boreal S/A", "AEREA BOREAL LTDA - ME", "Aérea Boreal S.A."],
            "org:aerea.boreal",
        ),
    ],
)
def test_names(key_of, spellings, expected):
    assert set(map(key_of, spellings)) == {expected}


def test_ancestors_are_whole_segments():
    key = "urn:lex:br:federal:lei:1973;5869!art543-3_par1"
    assert [k.rpartition(":")[2] for k in with_ancestors(key)][-3:] == [
        "1973;5869",
        "1973;5869!art543-3",
        "1973;5869!art543-3_par1",
    ]
    assert with_ancestors("data:2006-08-07") == ["data:2006", "data:2006-08", "data:2006-08-07"]


@given(
    st.sampled_from(CITATIONS),
    st.sampled_from([str, str.upper, lambda text: unicodedata.normalize("NFD", text)]),
    st.sampled_from([" ", "\r\n", "\u00a0", "  \t", "\u00ad "]),
)
@settings(max_examples=600)
def test_case_accents_and_spacing_change_no_key(citation, respell, space):
    text = respell(f"Veja {citation[0]}; nada mais.").replace(" ", space)
    assert [k for m in resolve(Document("d", text)).mentions for k in m.keys] == expand(citation[1])


WORDS = sorted({word for text, _ in CITATIONS for word in text.split()})
FRAGMENTS = st.lists(
    st.sampled_from([*WORDS, *",.;()/-§\n0²٣", "do mesmo diploma", "desta Corte"])
    | st.text(max_size=3),
    max_size=25,
)


@given(
    FRAGMENTS,
    st.sampled_from([" ", ""]),
    st.sampled_from([None, "STJ", "TJSP", "TCE-RN"]),
    st.data(),
)
@settings(max_examples=500)
def test_any_text_gives_sound_mentions_and_keys(words, joint, court, data):
    text = joint.join(words)
    edges = sorted(data.draw(st.sets(st.integers(0, len(text)), max_size=6)))
    labels = st.sampled_from(["LEGISLACAO", "JURISPRUDENCIA", "TEMPO", "PESSOA", "ORGANIZACAO"])
    given = [
        Mention(s, e, data.draw(labels), text[s:e])
        for s, e in zip(edges[::2], edges[1::2], strict=False)
    ]
    mentions = resolve(Document("d", text, court, mentions=tuple(given))).mentions
    assert all(m.text == text[m.start : m.end] != "" for m in mentions)
    assert all(before.end <= after.start for before, after in pairwise(mentions))
    assert [
        replace(m, keys=(), edition=None, own=False) for m in mentions if m.origin == "model"
    ] == given
    assert all(is_key(key) and name_of(key) for m in mentions for key in m.keys)
    try:
        assert all(map(name_of, cite(text)))
    except UsageError as error:
        assert "Examples" in str(error)


def test_users_extend_the_tables_and_reindex_applies_them(tmp_path):
    text = "Aplica-se o art. 2º da Lei do Silêncio Fictício."
    cli(
        "run",
        write_jsonl(tmp_path / "in.jsonl", [{"id": "a", "text": text}, RULINGS[0]]),
        "--store",
        tmp_path / "s",
    )
    before = stored(tmp_path / "s")
    (tmp_path / "norms.toml").write_text(
        '[x]\nid = "lei:1999;9999"\nnames = ["Lei do Silencio Ficticio"]'
    )
    env = os.environ | {"JURISNER_TABLES": str(tmp_path)}
    assert cli("reindex", "--store", tmp_path / "s", env=env).returncode == 0
    hits = cli("search", "--cites", "Lei 9.999/99", "--store", tmp_path / "s", "--format", "jsonl")
    assert json.loads(hits.stdout)["id"] == "a"
    assert stored(tmp_path / "s")["ficticio-01"]["commit"] == before["ficticio-01"]["commit"]
    (tmp_path / "norms.toml").write_text('[x]\nnames = ["Sem id"]')
    assert "JURISNER_TABLES have a fault" in cli("cite", "CF/88", env=env).stderr


def test_tag_in_python_gives_keys(recognizer):
    [document] = tag("Aplica-se a Súmula 7 do STJ.", model=recognizer)
    assert document.mentions[0].keys == ("sumula:stj:7",)
