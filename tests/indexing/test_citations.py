"""Questions about citations, on every back end."""

import random
import re
import threading
from collections import Counter

import pytest

from jurisner import Query, dump, reindex, ruling, run, search, top
from jurisner.errors import NotFoundError, UsageError
from jurisner.indexing import ranking
from tests.helpers import stored, write_jsonl

CF = "urn:lex:br:federal:constituicao:1988;1988"
HEADING = "RECURSO ESPECIAL Nº 1.234.567 - SP\nRELATOR : MINISTRO OTÁVIO BRANDÃO LESSA\n\n"
TEXTS = {
    "a": HEADING + "Viola o art. 5º, LV, da CF e a Súmula 7/STJ.",
    "b": "Aplica-se o inciso LV do artigo 5° da Constituição Federal (REsp 1.234.567/SP).",
    "c": "Aplicam-se o art. 54 da CF/88 e o art. 5º-A da Carta Magna.",
    "d": "Nos termos do art. 5º da Constituição, e do enunciado 7 da Súmula do STJ.",
    "e": "Incide a Súmula 70 do STJ. Veja o Processo nº 373-18.2014.5.06.0141.",
    "f": "Recurso provido. Maria José Conceição, CPF 529.982.247-25, é a autora.",
}


@pytest.fixture(scope="session")
def store(new_index, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cites")
    records = [{"id": name, "text": text, "court": "STJ"} for name, text in TEXTS.items()]
    records[-1]["numero_processo"] = "00003731820145060141"
    records[0]["date"] = "2020-05-01"
    run(write_jsonl(folder / "in.jsonl", records), store=folder / "store", index=new_index())
    return folder / "store"


def ids(results):
    return "".join(sorted(hit.id for hit in results))


@pytest.mark.parametrize(
    ("cites", "expected"),
    [
        (["CF, art. 5º, LV"], "ab"),
        (["art. 5 da CF"], "abd"),
        ([CF], "abcd"),
        ([f"{CF}!art5-1"], "c"),
        (["Súmula 7 do STJ"], "ad"),
        (["sumula:stj"], "ade"),
        (["Súmula 7/STJ", "art. 5º, LV, CF"], "a"),
        (["REsp 1234567"], "b"),
        (["Lei 8.666/93"], ""),
    ],
)
def test_a_citation_finds_its_spellings_and_all_below_it(store, cites, expected):
    assert ids(search(Query(cites=cites), store=store)) == expected


def test_the_citation_is_highlighted(store):
    [hit] = search(Query(cites=["art. 54 da CF"]), store=store)
    assert [hit.snippet[start:end] for start, end in hit.highlights] == ["art. 54 da CF/88"]


def test_top_names_and_counts(store):
    def rows(*arguments, **options):
        return [(r.group, r.name, r.documents) for r in top(*arguments, store=store, **options)]

    assert rows("laws") == [(None, "Constituição Federal de 1988", 4)]
    assert rows("articles", limit=1) == [(None, "Constituição Federal de 1988, art. 5º", 3)]
    assert rows("JURISPRUDENCIA", by="year", limit=1) == [
        ("-", "STJ, REsp 1.234.567", 1),
        ("2020", "Súmula 7 do STJ", 1),
    ]
    assert rows("precedents", Query(cites=["Súmula 7/STJ"])) == []
    assert rows("precedents", Query(cites=["art. 5º da CF"]))[0] == (None, "Súmula 7 do STJ", 2)
    assert (None, "Maria José Conceição", 1) in rows("people")
    with pytest.raises(UsageError, match="no label 'leis'"):
        rows("leis")


def test_a_ruling_cites_and_is_cited(store):
    found = ruling("a", store=store)
    assert found.own_keys == ["caso:stj:resp:1234567"]
    assert [each.key for each in found.cites] == [f"{CF}!art5_cpt_inc55", "sumula:stj:7"]
    assert ids(found.cited_by) == "b"
    assert ids(ruling("f", store=store).cited_by) == "e"
    assert ids(ruling("c", store=store).cited_by) == ""
    with pytest.raises(NotFoundError):
        ruling("z", store=store)


def test_cpf_numbers_stay_masked(store):
    served = [ruling("f", store=store).to_dict(), *dump("documents", store=store)]
    digits = re.compile(r"529\W?982|982\W?247")  # a score may hold any three digits
    assert not digits.search(repr([*served, *dump("mentions", store=store)]))
    assert digits.search(repr(list(dump("documents", store=store, show_cpf=True))))


def test_counts_are_exact_on_several_shards(new_index, tmp_path, monkeypatch):
    chance = random.Random(0)
    records = [
        {"text": f"Caso {n}. " + " ".join(f"Súmula {chance.randint(1, 60)} do STJ." for _ in "abc")}
        for n in range(150)
    ]
    index = new_index()
    sharding = {} if index == "embedded" else {"shards": 5}
    for half in (records[:75], records[75:]):
        run(write_jsonl(tmp_path / "in.jsonl", half), store=tmp_path / "s", index=index, **sharding)
    truth = Counter(
        key
        for row in stored(tmp_path / "s").values()
        for key in {key for mention in row["mentions"] for key in mention["keys"]}
    )
    monkeypatch.setattr(ranking, "_FIRST_DEPTH", 1)
    ranked = top("precedents", store=tmp_path / "s", limit=3)
    assert [row.documents for row in ranked] == sorted(truth.values(), reverse=True)[:3]
    assert all(truth[row.key] == row.documents for row in ranked)


def test_labels_without_keys_are_ranked_by_their_words(new_index, toy_model, tmp_path):
    texts = [
        "de maconha por Davi",
        "o pedido de maconha foi negado",
        "recurso de pasta base por Davi",
    ]
    inputs = write_jsonl(tmp_path / "in.jsonl", [{"text": text} for text in texts])
    run(inputs, store=tmp_path / "s", index=new_index(), model=toy_model.path)
    ranked = top("droga", store=tmp_path / "s", limit=2)
    assert [(row.name, row.documents) for row in ranked] == [("maconha", 2), ("pasta base", 1)]


def test_search_has_no_gap_while_the_index_is_built_again(store):
    totals, done = [], threading.Event()

    def keep_searching():
        while not done.is_set():
            try:
                totals.append(search(Query(cites=[CF]), store=store).total)
            except Exception as error:
                totals.append(error)

    thread = threading.Thread(target=keep_searching)
    thread.start()
    try:
        assert [reindex(store=store) for _ in range(3)] == [len(TEXTS)] * 3
    finally:
        done.set()
        thread.join()
    assert set(totals) == {4}


def test_metadata_filters(store):
    assert (
        ids(search(Query(where={"Numero processo": "0000373-18.2014.5.06.0141"}), store=store))
        == "f"
    )
    assert ids(search(Query(where={"numero_processo": "373"}), store=store)) == ""
