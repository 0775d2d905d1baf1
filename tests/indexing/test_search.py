"""Every test here runs against every back end."""

from datetime import date

import pytest

from jurisner import Entity, Query, run, search
from jurisner.errors import UsageError
from tests.helpers import RULINGS, write_jsonl

UNDATED = {"id": "ficticio-13", "text": "Pedido de vista. <b>OR</b> a*b (c) sem data."}


@pytest.fixture(scope="session")
def store(new_index, tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    inputs = write_jsonl(folder / "in.jsonl", [*RULINGS, UNDATED])
    run(inputs, store=folder / "store", index=new_index())
    return folder / "store"


def numbers(results):
    return [int(hit.id.removeprefix("ficticio-")) for hit in results]


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (Query("deserção"), {10}),
        (Query("DESERCAO"), {10}),
        (Query("execuções fiscais"), {11}),
        (Query("execucoes fiscais"), {11}),
        (Query("cartão ponto"), {12}),
        (Query('"dano moral"'), {1, 2, 6, 8}),
        (Query("“dano moral” voo"), {1}),
        (Query('"moral dano"'), set()),
        (Query("8666"), {3, 4}),
        (Query("8.666/93"), {3}),
        (Query("lei n. 8.666"), {3, 4}),
        (Query('"Lei nº 8.666"'), {3, 4}),
        (Query('<b>OR</b> a*b (c) "'), {13}),
        (Query("deserção voo"), set()),
        (Query(entities=[Entity("PESSOA", "Helena Quaresma Tavolari")]), {1, 6}),
        (Query(entities=[Entity.parse("pessoa:CORDELIA nunes")]), {3, 12}),
        (Query(entities=[Entity("PESSOA", "Heleno")]), set()),
        (Query(entities=[Entity("PESSOA", "Tavolari Otávio")]), set()),
        (Query(entities=[Entity("LOCAL", "Helena")]), set()),
        (Query(entities=[Entity("Legislação", "lei 8666")]), {3, 4}),
        (Query(entities=[Entity("PESSOA")]), set(range(1, 13))),
        (Query(entities=[Entity("PESSOA", "tavolari"), Entity("LOCAL", "joinville")]), {6}),
        (Query(court="tj-sc"), {1, 6}),
        (Query(court="TJ"), set()),
        (Query(date_from=date(2024, 2, 6)), {2, 6}),
        (Query(date_to=date(2020, 11, 17)), {5, 10}),
        (Query("moral", court="TJSC", date_from=date(2023, 3, 14), date_to=date(2023, 3, 14)), {1}),
    ],
    ids=repr,
)
def test_finds(store, query, expected):
    results = search(query, store=store, limit=50)
    assert (results.total, set(numbers(results))) == (len(expected), expected)


def test_without_text_the_newest_come_first(store):
    results = search(Query(), store=store, limit=3)
    assert (results.total, numbers(results)) == (13, [2, 6, 12])
    assert numbers(search(Query(), store=store, limit=None))[-2:] == [10, 13]


def test_with_text_the_most_relevant_come_first(store):
    assert numbers(search("município", store=store)) == [3, 11]


def test_passages_show_every_part_of_the_query(store):
    query = Query('"danos morais" hospedagens', [Entity("PESSOA", "tavolari")])
    [hit] = search(query, store=store)
    assert (hit.court, hit.date) == ("TJSC", date(2023, 3, 14))
    assert marked(hit) == ["Helena Quaresma Tavolari", "DANO MORAL", "hospedagem"]
    assert len(hit.snippet) < 700


def test_an_unknown_label_is_an_error(store):
    with pytest.raises(UsageError, match="PESSOA"):
        search(Query(entities=[Entity.parse("Helena")]), store=store)


def test_cpf_numbers_are_masked_unless_asked_for(tmp_path, new_index):
    record = {"text": "Ana Prado, CPF 000.111.222-33, ré.", "parte": {"cpf": 11122233}}
    inputs, store = write_jsonl(tmp_path / "in.jsonl", [record]), tmp_path / "store"
    run(inputs, store=store, index=new_index(), show_cpf=True)
    assert search("000.111.222-33", store=store).total == 1
    run(inputs, store=store)
    assert search("000.111.222-33", store=store).total == 0
    [hit] = search("prado", store=store)
    assert hit.snippet == "Ana Prado, CPF ***.***.***-**, ré."
    assert hit.metadata == {"parte": {"cpf": "********"}}


def test_revisions_and_deletions_reach_the_index(tmp_path, new_index):
    inputs, store, index = tmp_path / "in", tmp_path / "store", new_index()
    for word in ("antigo", "novo"):
        write_jsonl(inputs / "a.jsonl", [{"id": "a", "text": f"{RULINGS[3]['text']} {word}x"}])
        (inputs / "b.txt").write_text(f"{RULINGS[4]['text']} {word}x", encoding="utf-8")
        run(inputs, store=store, index=index)
    assert [search(text, store=store).total for text in ("", "antigox", "novox")] == [2, 0, 2]


def test_awkward_records_are_indexed(tmp_path, new_index):
    records = [
        {"id": "ç" * 2000, "text": "achado", "court": "T" * 40_000},
        {"id": "_a/b?c#d e", "text": "achado " + "x" * 40_000},
        {"id": 1, "text": "achado", "": 1, "a.b": 2, "a": 10**30, "_id": [1, "x", {}]},
        {"id": 2, "text": " " * 1_100_000 + "achado", "date": "0001-01-01"},
    ]
    run(write_jsonl(tmp_path / "in.jsonl", records), store=tmp_path / "s", index=new_index())
    assert [marked(hit) for hit in search("achado", store=tmp_path / "s")] == [["achado"]] * 4


def test_all_hits_are_streamed(tmp_path, new_index):
    records = [{"id": n, "text": "comum", "date": "2020-01-01"} for n in range(450)]
    run(write_jsonl(tmp_path / "in.jsonl", records), store=tmp_path / "s", index=new_index())
    for limit in (None, 10**9):
        hits = search("comum", store=tmp_path / "s", limit=limit)
        assert sorted(int(hit.id) for hit in hits) == list(range(450))
