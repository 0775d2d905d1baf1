import csv
import io
import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import typer

from jurisner.cli.main import app
from jurisner.sample import SAMPLE
from tests.helpers import RULINGS, cli, write_jsonl

DOCS = Path(__file__).parents[2] / "docs"
HOSTILE = {"id": "=1+1", "text": "@SOMA(A1) \x1b[2J achado\u2028[bold]fim", "court": "+STJ"}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cli")
    inputs = write_jsonl(folder / "in.jsonl", [*RULINGS, HOSTILE])
    assert cli("run", inputs, "--store", folder / "store").returncode == 0
    return folder / "store"


def test_demo(tmp_path, store):
    done = cli("demo", cwd=tmp_path)
    assert done.returncode == 0
    assert "12 processed" in done.stdout
    assert "bigquery" not in done.stderr
    assert "«Helena Quaresma Tavolari»" in done.stdout
    assert "real documents" in cli("demo", "--store", store).stderr


def test_tag_reads_text_and_records_from_standard_input():
    text = "Aplica-se a Súmula 7 do STJ.\u2028"
    [line] = cli("tag", "-", "--json", input=text).stdout.splitlines()
    document = json.loads(line)
    [mention] = document["mentions"]
    assert document["text"] == text
    assert mention.pop("score") > 0.5
    assert mention == {
        "start": 12,
        "end": 27,
        "label": "JURISPRUDENCIA",
        "text": "Súmula 7 do STJ",
        "keys": ["sumula:stj:7"],
        "origin": "model",
        "edition": None,
        "own": False,
        "page": None,
    }
    lines = cli("tag", "-", "--json", input=SAMPLE.read_text(encoding="utf-8")).stdout.splitlines()
    assert [json.loads(line)["date"] for line in lines] == [ruling["date"] for ruling in RULINGS]


@pytest.mark.parametrize("command", [["tag"], ["run", "--store", "store"]])
def test_failed_inputs_are_listed_and_give_status_3(tmp_path, command):
    (tmp_path / "a.jsonl").write_text('{"text": "segredo\n{"text": "bom"}\n')
    done = cli(*command, "a.jsonl", "--json", cwd=tmp_path)
    assert done.returncode == 3
    assert "a.jsonl:1: not valid JSON" in done.stderr
    assert "segredo" not in done.stderr
    assert json.loads(done.stdout)


def test_run_reports_as_json_and_takes_beam_options(tmp_path):
    options = ["--json", "--device", "cpu", "--", "--direct_num_workers", "2"]
    report = json.loads(cli("run", SAMPLE, "--store", tmp_path, *options).stdout)
    assert report.keys() >= {"unchanged", "skipped", "failed", "words", "seconds", "model"}
    assert (report["processed"], report["device"]) == (12, "cpu")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["run", "missing", "--store", "s"], 2, "Nothing is at missing"),
        (["run", SAMPLE, "--store", "s", "--index", "embeded"], 2, "is not an index"),
        (["run", SAMPLE, "--store", "s", "--model", "."], 1, "not a model folder"),
        (["run", SAMPLE, "--store", "ftp://host/s"], 2, "give a path"),
        (["tag", SAMPLE, "--device", "tpu"], 2, "tpu"),
        (["search", "x"], 2, "Give --store"),
        (["search", "x", "--store", "s"], 1, "no store"),
        (["search", "--store", "s", "--from", "31/02/2020"], 2, "is not a date"),
        (["search", "--store", "s", "--cites", "dano moral"], 2, "Examples"),
        (["cite", "Súmula 7"], 2, "its court"),
        (["evaluate", "bundled", "missing"], 1, "Cannot read missing"),
    ],
)
def test_errors_name_the_cause(tmp_path, arguments, status, message):
    done = cli(*arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_tagging_leaves_no_telemetry_behind(tmp_path):
    assert cli("tag", SAMPLE, env={"HOME": str(tmp_path)}).returncode == 0
    assert not list(tmp_path.rglob("*Microsoft*"))


def test_search_formats(store):
    def output(kind):
        arguments = ["--entity", "PESSOA:tavolari", "--to", "31/12/2023", "--format", kind]
        return cli("search", "--store", store, *arguments, encoding=None).stdout

    [from_json] = map(json.loads, output("jsonl").splitlines())
    [from_csv] = csv.DictReader(io.StringIO(output("csv").decode("utf-8-sig")))
    [from_parquet] = pq.read_table(io.BytesIO(output("parquet"))).to_pylist()
    for hit in (from_json, from_csv, from_parquet):
        assert (hit["id"], hit["court"], str(hit["date"])) == ("ficticio-01", "TJSC", "2023-03-14")
        assert "Helena Quaresma Tavolari" in hit["snippet"]


def test_cite_top_and_show(store):
    assert json.loads(cli("cite", "Súmula", "7/STJ", "--json").stdout) == ["sumula:stj:7"]
    ranked = cli("top", "laws", "--store", store, "--by", "court", "--format", "jsonl").stdout
    row = {
        "court": "TJSC",
        "key": "urn:lex:br:federal:lei:1990;8078",
        "name": "Código de Defesa do Consumidor",
        "documents": 1,
    }
    assert row in map(json.loads, ranked.splitlines())
    shown = json.loads(cli("show", "ficticio-01", "--store", store, "--json").stdout)
    assert row["key"] in {cited["key"].partition("!")[0] for cited in shown["cites"]}


@pytest.mark.parametrize("what", ["documents", "mentions", "citations"])
def test_dump_gives_the_same_rows_in_every_format(store, what):
    def output(kind):
        return cli("dump", what, "--store", store, "--format", kind, encoding=None).stdout

    from_json = list(map(json.loads, output("jsonl").splitlines()))
    from_csv = list(csv.DictReader(io.StringIO(output("csv").decode("utf-8-sig"), newline="")))
    from_parquet = pq.read_table(io.BytesIO(output("parquet"))).to_pylist()
    texts = [row["text"] for row in from_json]
    assert len(texts) >= len(RULINGS)
    assert texts == [row["text"] for row in from_parquet]
    assert texts == [row["text"].removeprefix("'") for row in from_csv]
    assert not any(cell.startswith(tuple("=+-@")) for row in from_csv for cell in row.values())


def test_text_stays_text_in_terminals_and_spreadsheets(store):
    table = cli("search", "achado", "--store", store).stdout
    assert "\x1b" not in table
    assert "«achado» [bold]fim" in table
    sheet = cli("search", "achado", "--store", store, "--format", "csv").stdout
    [row] = csv.DictReader(io.StringIO(sheet.removeprefix("\ufeff")))
    assert (row["id"], row["court"], row["snippet"][:2]) == ("'=1+1", "'+STJ", "'@")


def test_from_a_corpus_to_a_model_in_use(toy, tmp_path):
    data = ["--train", toy.train, "--dev", toy.dev, "--learning-rate", "4e-3", "--batch-size", "4"]
    small = ["--base", toy.base, "--layers", "1", "--vocabulary", "200", "--window", "32"]
    for arguments in (
        ["train", "--base", toy.base, *data, "--out", "teacher"],
        ["distill", toy.train, "--teacher", "teacher", *data, *small, "--out", "student"],
        ["export", "student", "--out", "model", "--check", toy.dev],
        ["evaluate", "model", toy.dev, "--json"],
    ):
        done = cli(*arguments, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert result.keys() == {"micro", "macro", "labels", "overlap", "words", "interval"}
    assert 0.9 < result["micro"]["f1"] <= 1


def test_every_command_and_option_is_documented():
    manual = " ".join(page.read_text(encoding="utf-8") for page in DOCS.glob("*.md"))
    commands = dict(typer.main.get_command(app).commands)
    commands |= {f"data {name}": each for name, each in commands.pop("data").commands.items()}
    for name, command in commands.items():
        options = [o for parameter in command.params for o in parameter.opts if o.startswith("--")]
        missing = [o for o in options if o not in manual and f"--no-{o[2:]}" not in manual]
        assert (f"jurisner {name}" in manual, missing) == (True, [])
