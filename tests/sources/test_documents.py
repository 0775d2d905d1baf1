import io
import os
import shutil

import pytest
from reportlab.pdfgen.canvas import Canvas

from jurisner import Query, run, search, tag
from jurisner.sources import file_reading, limits
from jurisner.sources.outcomes import Failed, Read
from jurisner.sources.reader import Reader
from tests import makers
from tests.helpers import cli, needs, stored
from tests.sources.test_reader import read

PARAGRAPHS = [
    "Decisão “unânime” de Célia & Davi <ré>.",
    "Aplica-se o art. 5º, LV, da Constituição.",
]


@pytest.mark.parametrize("kind", ["html", "docx", "odt", "rtf"])
@pytest.mark.parametrize("ending", [None, "doc"])
def test_documents_by_their_content(tmp_path, kind, ending):
    [outcome] = read(tmp_path / f"a.{ending or kind}", getattr(makers, kind)(PARAGRAPHS))
    assert [line for line in outcome.document.text.splitlines() if line] == PARAGRAPHS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_html_in_any_encoding(tmp_path, encoding):
    page = makers.html(PARAGRAPHS).decode().encode(encoding)
    assert read(tmp_path / "a.html", page)[0].document.text == "\n\n".join(PARAGRAPHS)


def test_html_keeps_text_under_unclosed_tags(tmp_path):
    page = b"<html>" + b"<font><div>palavra " * 3000 + b"</body></html>fim"
    assert read(tmp_path / "a.htm", page)[0].document.text.split() == ["palavra"] * 3000 + ["fim"]


def test_docx_keeps_tables_and_insertions_but_not_deletions(tmp_path):
    inside = (
        "<tbl><tr><tc><p><ins><r><t>novo</t></r></ins><del><r><t>velho</t></r></del></p></tc></tr></tbl"
        ">"
    )
    assert (
        read(tmp_path / "a.docx", makers.docx(["Texto"], inside))[0].document.text == "Texto\nnovo"
    )


def test_page_furniture_splits_no_citation_and_mentions_know_their_page(tmp_path):
    lines = [
        "O pedido é procedente.",
        "Aplica-se o art. 5º,",
        "LV, da Constituição Federal, e",
        "nada mais.",
        "Incide a Súmula 7 do STJ.",
    ]
    (tmp_path / "in").mkdir()
    [outcome] = read(tmp_path / "in/a.pdf", makers.pdf(lines, lines_a_page=2))
    assert outcome.document.text.splitlines() == ["Tribunal Fictício", *lines]
    assert "Assinado digitalmente sob o código 7001" in outcome.document.metadata["running_lines"]
    run(tmp_path / "in", store=tmp_path / "store")
    [row] = stored(tmp_path / "store").values()
    pages = {key.split(";")[-1]: m["page"] for m in row["mentions"] for key in m["keys"]}
    assert (pages["1988!art5_cpt_inc55"], pages["sumula:stj:7"]) == (1, 3)
    assert search(Query(cites=["art. 5º, LV, da CF"]), store=tmp_path / "store").total == 1
    assert [m.to_dict() for m in next(tag([outcome.document])).mentions] == row["mentions"]


def test_small_capitals_and_hyphens_leave_words_whole(tmp_path):
    file = io.BytesIO()
    canvas = Canvas(file)
    for size, left, words in ((14, 60, "A"), (10, 69.4, "GRAVO")):
        canvas.setFont("Helvetica", size)
        canvas.drawString(left, 600, words)
    for row, words in enumerate(["previsto na Consti-", "tuição e no Decreto-", "Lei 911."], 1):
        canvas.drawString(60, 600 - 14 * row, words)
    canvas.save()
    [outcome] = read(tmp_path / "a.pdf", file.getvalue())
    assert outcome.document.text == "AGRAVO\nprevisto na Constituição e no Decreto-Lei 911.\n"


def test_an_encrypted_pdf_is_named(tmp_path):
    [outcome] = read(tmp_path / "a.pdf", makers.pdf(PARAGRAPHS, encrypt="senha"))
    assert "encrypted" in outcome.reason


def test_a_scan_is_read_by_tesseract_or_says_that_it_needs_ocr(tmp_path):
    (tmp_path / "a.pdf").write_bytes(
        makers.scanned(makers.pdf(["O recurso foi julgado improcedente."]))
    )
    without = cli("tag", tmp_path / "a.pdf", env=os.environ | {"PATH": ""})
    assert (without.returncode, "page 1 is a scan and needs OCR" in without.stderr) == (3, True)
    needs("Tesseract", shutil.which("tesseract"))
    assert "recurso foi julgado improcedente" in read(tmp_path / "a.pdf")[0].document.text


@pytest.mark.parametrize(
    ("fault", "reason"), [("os.abort()", "crashed"), ("time.sleep(99)", "hung")]
)
def test_a_parser_that_crashes_or_hangs_costs_one_file(tmp_path, monkeypatch, fault, reason):
    (tmp_path / "faulty.py").write_text(f"import os, time\ndef parse(data): {fault}")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(file_reading.PARSERS, "rtf", "faulty:parse")
    monkeypatch.setattr(limits, "PARSER_SECONDS", 4)
    (tmp_path / "a.rtf").write_bytes(makers.rtf(PARAGRAPHS))
    (tmp_path / "b.odt").write_bytes(makers.odt(PARAGRAPHS))
    bad, good = Reader([tmp_path / "a.rtf", tmp_path / "b.odt"])
    assert reason in bad.reason
    assert good.document.text == "\n".join(PARAGRAPHS)


def test_the_public_formats_are_read_or_refused_for_the_right_reason(public_data):
    outcomes = list(Reader([public_data / "formats"]))
    refused = {o.source.split("/")[-1][:7]: o.reason for o in outcomes if isinstance(o, Failed)}
    assert refused.keys() == {"datajud", "stf_re_"}
    assert "no text" in refused["datajud"]
    assert "convert" in refused["stf_re_"]
    files = {o.document.source.split(":")[0] for o in outcomes if isinstance(o, Read)}
    assert len(files) == len(os.listdir(public_data / "formats")) - 3  # one reply is empty
