import datetime
import gzip
import json
import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jurisner.documents import text_hash
from jurisner.errors import UsageError
from jurisner.sources import fields, limits
from jurisner.sources.dates import parse_date
from jurisner.sources.field_names import FieldChoices
from jurisner.sources.outcomes import Failed, Read, Skipped
from jurisner.sources.reader import Reader
from tests.helpers import write_jsonl

TEXT = " Decisão “unânime” – nº 7\r\n"
RECORD = {"id": "007", "court": "STJ", "date": "2021-03-04", "text": TEXT, "classe": "REsp"}
LINE = json.dumps(RECORD, ensure_ascii=False) + "\n"
DAY = datetime.date(2021, 3, 4)


def read(path, content=None, **options):
    if content is not None:
        path.write_bytes(content)
    return list(Reader([path], FieldChoices(**options)))


def gist(outcome):
    d = outcome.document
    return d.id, d.court, d.date, d.text, d.metadata


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", LINE.encode()),
        ("a.JSONL", LINE.encode("utf-8-sig")),
        ("a.json", f"\r\n{LINE.strip()}\r\n\r\n".encode("cp1252")),
        ("a.jsonl.gz", gzip.compress(LINE.encode())),
        ("unpacked-by-a-browser.jsonl.gz", LINE.encode()),
        ("a.jsonl", LINE.encode("utf-16")),
        ("a.json", json.dumps([RECORD], indent=1).encode()),
        ("a.json", json.dumps(RECORD, indent=1).encode("utf-8-sig")),
        ("a.ndjson", LINE.replace('"text"', '"Text"').replace("2021-03-04", "4/3/2021").encode()),
    ],
)
def test_json_lines_as_people_save_it(tmp_path, name, content):
    [outcome] = read(tmp_path / name, content)
    assert gist(outcome) == ("007", "STJ", DAY, TEXT, {"classe": "REsp"})


def test_parquet(tmp_path):
    row = RECORD | {"id": 7.0, "date": datetime.datetime(2021, 3, 4, 9), "classe": float("nan")}
    pq.write_table(pa.Table.from_pylist([row]), tmp_path / "a.parquet")
    [outcome] = read(tmp_path / "a.parquet")
    assert gist(outcome) == ("7", "STJ", DAY, TEXT, {"classe": None})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_files(tmp_path, encoding):
    [outcome] = read(tmp_path / "a.txt", TEXT.encode(encoding))
    assert gist(outcome) == (text_hash(TEXT), None, None, TEXT, {})


@given(st.text())
def test_text_is_kept_exactly(text):
    assert fields.read_record({"text": text}, "", FieldChoices()).document.text == text


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('{"text": "cut', "not valid JSON"),
        ('"words"', "not a JSON object"),
        ('{"classe": "x"}', 'among the fields ["classe"]'),
        ('{"text": 5}', "must be a string"),
        ('{"text": "\\ud800"}', "surrogate"),
        ('{"text": "x", "a": ' + "[" * 99 + "]" * 99 + "}", "nested"),
        ('{"a":' + "[" * 100_000, "not valid JSON"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_record_costs_only_itself(tmp_path, line, reason):
    first, bad, last = read(tmp_path / "a.jsonl", f"{LINE}{line}\n{LINE}".encode())
    assert gist(first) == gist(last)
    assert bad.source.endswith("a.jsonl:2")
    assert reason in bad.reason


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.xyz", b"x", "unsupported"),
        ("a.parquet", b"not parquet", "not readable as Parquet"),
        ("a.jsonl.gz", gzip.compress(LINE.encode())[:30], "cut short"),
        ("a.jsonl", LINE.encode("utf-16-le"), "UTF-16"),
        ("a.pdf", b"%PDF-1.4 cut", "damaged PDF"),
        ("a.pdf", b"<!DOCTYPE html><p>Erro 404", "holds a web page"),
        ("a.doc", b"\xd0\xcf\x11\xe0" + bytes(600), "convert-to docx"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + bytes(600), "encrypted"),
        ("a.docx", b"PK\x03\x04 cut", "damaged or cut short"),
        ("a.rtf", b"{\\rtf1 cut", "cut short"),
        ("a.csv", b"numero;classe\n1;REsp\n", '["numero", "classe"]'),
        ("a.txt", b"\x89PNG\0\0\0", "not plain text"),
    ],
)
def test_a_bad_file_costs_only_itself(tmp_path, name, content, reason):
    (tmp_path / name).write_bytes(content)
    write_jsonl(tmp_path / "b.jsonl", [RECORD])
    bad, good = read(tmp_path)
    assert reason in bad.reason
    assert good.document.text == TEXT


def test_limits_refuse_only_what_is_past_them(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DOCUMENT_CHARACTERS", 100)
    monkeypatch.setattr(limits, "MAX_RECORD_BYTES", 1000)
    path = write_jsonl(tmp_path / "a.jsonl", [{"text": "x" * n} for n in (101, 5000, 100)])
    assert [type(outcome) for outcome in read(path)] == [Failed, Failed, Read]


@pytest.mark.parametrize(
    ("flag", "sealed"),
    [
        ({"sigiloso": True}, True),
        ({"ind_segredo_justica": "S"}, True),
        ({"Segredo de Justiça": "sim"}, True),
        ({"nivelSigilo": 2}, True),
        ({"sigiloso": "✓"}, True),
        ({"processo": {"segredoJustica": 1}}, True),
        ({"sigiloso": " "}, False),
        ({"nivelSigilo": 0}, False),
        ({"sigiloso": "Não"}, False),
        ({"sealed": None}, False),
    ],
)
def test_sealed_records(tmp_path, flag, sealed):
    path = write_jsonl(tmp_path / "a.jsonl", [RECORD | flag])
    assert isinstance(read(path)[0], Skipped if sealed else Read)
    assert isinstance(read(path, include_sealed=True)[0], Read)


def test_an_unreadable_date_is_kept_and_reported(tmp_path):
    [outcome] = read(write_jsonl(tmp_path / "a.jsonl", [RECORD | {"date": "12/31/2020"}]))
    assert (outcome.document.date, outcome.document.metadata["date"]) == (None, "12/31/2020")
    assert "DD/MM/YYYY" in outcome.warning


@pytest.mark.parametrize(
    "written",
    [
        "2021-03-04T23:00:00Z",
        "04/03/2021",
        "4.3.21",
        20210304,
        "20210304185559",
        "DJE   DATA:04/03/2021",
        "DJ DATA:04/03/2021 PG:00123",
        "4 de Março de 2021",
        "04-mar-21",
        "March 4, 2021",
        1614826800000,
        1614816000000,
        1614906000000,
        "44259",
    ],
)
def test_dates(written):
    assert parse_date(written) == DAY


def test_folders_and_globs_give_each_file_once(tmp_path):
    for name in ("b/2.txt", "b/[1].txt", "a.txt", ".hidden.txt", "store/x.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    os.symlink(tmp_path, tmp_path / "b" / "loop")

    def texts(*inputs):
        return [o.document.text for o in Reader(inputs, outside=tmp_path / "store")]

    assert texts(tmp_path, tmp_path / "a.txt") == ["a.txt", "b/2.txt", "b/[1].txt"]
    assert texts(tmp_path / "b/*.txt") == ["b/2.txt", "b/[1].txt"]
    assert texts(tmp_path / "b/[1].txt") == ["b/[1].txt"]
    with pytest.raises(UsageError, match="missing"):
        texts(tmp_path / "missing")
