import base64
import datetime
import gzip
import json
import logging

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jurisner.sources import limits, text
from jurisner.sources.outcomes import Failed, Read, Sealed, Skipped
from tests import makers
from tests.sources.test_reader import DAY, LINE, gist, read

TEXT = 'Dano moral; "voo" | atraso,\tmulta.\nRecurso não provido.'
HEADER = ["ID Documento", "Tribunal", "Data de Julgamento", "Ementa", "Nº Processo"]
ROW = ["007", "STJ", "04/03/2021", TEXT, "00123"]
EXPECTED = ("007", "STJ", DAY, TEXT, {"Nº Processo": "00123"})
RECORD = dict(zip(HEADER, ROW, strict=True))


def kinds(outcomes):
    return [type(outcome) for outcome in outcomes]


@given(
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "latin-1", "cp1252"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(
        [[], [["Acórdãos"]], [["Decisão", "", ""], [], ["Gerado em 2024"]], [["sep=;"]]]
    ),
    st.sampled_from([[], [[]], [[""] * 5]]),
)
def test_csv_as_people_save_it(tmp_path_factory, separator, encoding, line_end, titles, gap):
    rows = [*titles, HEADER, *gap, ROW, HEADER, ROW, *gap]
    content = makers.delimited(rows, encoding, delimiter=separator, lineterminator=line_end)
    assert (
        list(map(gist, read(tmp_path_factory.getbasetemp() / "a.csv", content))) == [EXPECTED] * 2
    )


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        (",tipo,ementa\n0,Acórdão,dano moral\n1,Voto,outro dano", ["dano moral", "outro dano"]),
        (
            'n;ementa\n1;"Veja:\nAcórdão, tribunal, data\nfim, sim"',
            ["Veja:\nAcórdão, tribunal, data\nfim, sim"],
        ),
        ("Relatório;2024\nn;ementa\n1;dano moral", ["dano moral"]),
        ("ementa\ndano, moral; sim\nvoo | atraso", ["dano, moral; sim", "voo | atraso"]),
        ('id, ementa\n1, "dano, moral"', ["dano, moral"]),
    ],
)
def test_what_only_looks_like_a_header_is_not_one(tmp_path, content, texts):
    assert [o.document.text for o in read(tmp_path / "a.csv", content.encode())] == texts


def test_a_workbook_keeps_zeros_and_dates_and_skips_other_sheets(tmp_path):
    rows = [["Acórdãos"], [], HEADER, [7, "STJ", datetime.datetime(2021, 3, 4), TEXT, "00123"]]
    content = makers.workbook([["total"], [1]], rows, formats={"A4": "000"})
    record, other = read(tmp_path / "a.xlsx", content)
    assert (gist(record), type(other)) == (EXPECTED, Skipped)


def test_a_broken_row_costs_only_itself(tmp_path):
    content = b'id,texto\n1,"sem fim\n2,um texto\n3,"outro texto"\n4,a,mais\n5\n6,fim do arquivo'
    outcomes = read(tmp_path / "a.csv", content)
    assert kinds(outcomes) == [Failed, Read, Read, Failed, Failed, Read]
    assert [o.source[-2:] for o in outcomes if isinstance(o, Failed)] == [":2", ":5", ":6"]


@pytest.mark.parametrize("indent", [None, 1])
def test_a_broken_record_in_an_array_costs_only_itself(tmp_path, indent):
    records = [{"id": n, "texto": f"texto {n}", "partes": [{"a": 1}, {"a": 2}]} for n in range(4)]
    content = json.dumps(records, indent=indent).replace('texto 1"', "texto 1")[:-9]
    assert kinds(read(tmp_path / "a.json", content.encode())) == [Read, Failed, Read, Failed]


@given(st.lists(st.text(max_size=5), min_size=1, max_size=9), st.integers(30, 60), st.booleans())
def test_no_text_depends_on_where_blocks_end(tmp_path_factory, texts, size, as_csv):
    texts = [f"um {each.replace(chr(0), '')} fim" for each in texts]
    records = json.dumps([{"text": each, "n": 1.5} for each in texts], ensure_ascii=False).encode()
    content = (
        makers.delimited([["text", "n"], *([each, 1] for each in texts)]) if as_csv else records
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "_BLOCK_BYTES", size)
        outcomes = read(tmp_path_factory.getbasetemp() / ("a.csv" if as_csv else "a.json"), content)
    assert [outcome.document.text for outcome in outcomes] == texts


@pytest.mark.parametrize(
    "reply",
    [
        {"count": 1, "items": [RECORD]},
        {"content": [RECORD], "page": 0},
        {
            "responseHeader": {"params": {"text": "q"}},
            "response": {"docs": [RECORD | {"Ementa": [TEXT]}]},
        },
        {
            "hits": {
                "hits": [
                    {"_score": 2.5, "_source": RECORD, "highlight": {"ementa": ["<b>x</b> y"]}}
                ]
            }
        },
        {"data": {"busca": {"edges": [{"node": RECORD}]}}},
        [[RECORD]],
    ],
)
def test_records_nested_in_a_reply(tmp_path, reply):
    assert list(map(gist, read(tmp_path / "a.json", json.dumps(reply).encode()))) == [EXPECTED]


def test_a_case_passes_its_court_and_its_seal_to_its_documents(tmp_path):
    cases = [
        {"id": n, "tribunal": "TJSC", "nivelSigilo": n, "documentos": [{"texto": "um voto"}] * 2}
        for n in (0, 1)
    ]
    outcomes = read(tmp_path / "a.json", json.dumps(cases).encode())
    assert kinds(outcomes) == [Read, Read, Sealed, Sealed]
    assert (outcomes[0].document.court, outcomes[0].document.id != "0") == ("TJSC", True)


def test_a_reply_with_no_text_lists_its_fields_and_an_empty_one_is_skipped(tmp_path):
    reply = {"hits": {"hits": [{"_source": {"numeroProcesso": "1", "grau": "G1"}}]}}
    assert (
        '["numeroProcesso", "grau"]'
        in read(tmp_path / "a.json", json.dumps(reply).encode())[0].reason
    )
    assert kinds(read(tmp_path / "a.json", b'{"count": 0, "items": []}')) == [Skipped]


def test_text_fields_are_joined_without_repeats_or_markup(tmp_path, caplog):
    page = base64.b64encode(("<p>Relatório " + "longo " * 9 + "</p>").encode()).decode()
    record = {
        "VOTO": "<p>Voto de <b>Ana</b>&nbsp;&amp; <nome do réu></p><p>Nego.</p>",
        "ementa": "DANO  MORAL.",
        "inteiro_teor": "Ementa: dano moral.<br>Fim.",
        "relatorio": page,
        "decisao": "Provido",
        "acordao": "None",
        "linha": 1,
    }
    with caplog.at_level(logging.INFO, "jurisner"):
        [outcome] = read(tmp_path / "a.json", json.dumps(record).encode())
    expected = (
        f"Ementa: dano moral.\nFim.\n\nRelatório{' longo' * 9}\n\nVoto de Ana & <nome do "
        "réu>\n\nNego."
    )
    assert outcome.document.text == expected
    assert outcome.document.metadata == {"decisao": "Provido", "acordao": "None", "linha": 1}
    assert "text: ementa + inteiro_teor + relatorio + VOTO; id: a hash" in caplog.text


def test_long_prose_in_an_unknown_field_is_pointed_out(tmp_path):
    records = [{"ementa": ementa, "peca": "um voto " * 200} for ementa in ("Dano moral.", "")]
    short, blank = read(tmp_path / "a.json", json.dumps(records).encode())
    assert "`peca` is far longer" in short.warning
    assert '["ementa", "peca"]' in blank.reason


def test_named_fields_win(tmp_path):
    content = json.dumps(RECORD | {"obs": "outro texto", "vara": "1ª", "dj": "2020-01-02"}).encode()
    named = {"id_field": "nº processo", "court_field": "vara", "date_field": "DJ"}
    [outcome] = read(tmp_path / "a.json", content, text_field="OBS", **named)
    assert gist(outcome)[:4] == ("00123", "1ª", datetime.date(2020, 1, 2), "outro texto")
    assert "no field txt among" in read(tmp_path / "a.json", text_field="txt")[0].reason


MEMBERS = {"x/a.jsonl": LINE.encode(), "x/b.xyz": b"?", "x/.DS_Store": b"?", "x/c.txt": b"um texto"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.zip", makers.zipped(MEMBERS)),
        ("a.tar", makers.tarred(MEMBERS)),
        ("a.tgz", gzip.compress(makers.tarred(MEMBERS))),
        ("a.tar.zst", pa.compress(makers.tarred(MEMBERS), "zstd", asbytes=True)),
        ("a.tar", makers.tarred({"b.zip": makers.zipped(MEMBERS)})),
    ],
    ids=lambda value: str(value)[:9],
)
def test_containers(tmp_path, name, content):
    record, unknown, plain = read(tmp_path / name, content)
    assert (record.document.id, plain.document.text) == ("007", "um texto")
    assert unknown.source.endswith("/x/b.xyz")
    assert isinstance(read(tmp_path / name, content[: len(content) // 9])[-1], Failed)


@pytest.mark.parametrize("layout", ["beside", "inside", "unpacked"])
def test_the_stjs_texts_get_their_metadata(tmp_path, layout):
    described = [
        {"SeqDocumento": 12, "dataPublicacao": 1614826800000, "teor": "Negando seguimento"},
        {"SeqDocumento": 13, "sigiloso": True},
    ]
    texts = {"12.txt": b"Um voto.<br>Nego.", "13.txt": b"Em segredo."}
    metadata = {"metadados20210304.json": json.dumps(described).encode()}
    files = {
        "beside": metadata
        | {"textos20210304.zip": makers.zipped(texts), "20210305.zip": makers.zipped({})},
        "inside": {"a.zip": makers.zipped(texts | metadata)},
        "unpacked": texts | metadata,
    }
    for name, content in files[layout].items():
        (tmp_path / name).write_bytes(content)
    *_, record, sealed = read(tmp_path)
    assert gist(record) == ("12", "STJ", DAY, "Um voto.\nNego.", {"teor": "Negando seguimento"})
    assert isinstance(sealed, Sealed)
    assert Failed not in kinds(read(tmp_path))


def test_archives_past_a_limit_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 1000)
    spaces = b" " * 5_000_000
    for name, content in (
        ("a.zip", makers.zipped({"a.txt": spaces})),
        ("a.json.gz", gzip.compress(spaces)),
    ):
        assert ["times its size" in o.reason for o in read(tmp_path / name, content)] == [True]
    content = b"um texto"
    for _ in range(limits.MAX_ARCHIVE_DEPTH + 1):
        content = gzip.compress(content)
    assert "levels deep" in read(tmp_path / "a.txt.gz", content)[0].reason
