import base64
import json
import os
import shutil
import subprocess
import sys
import urllib.error
import urllib.request
from urllib.parse import urlencode

import pytest

from jurisner import run
from tests.helpers import cli, write_jsonl
from tests.web.conftest import serving


def ask(site, path, *, headers=None, data=None, **parameters):
    request = urllib.request.Request(
        f"{site}{path}?{urlencode(parameters, True)}", data, headers or {}
    )
    try:
        answer = urllib.request.urlopen(request)
    except urllib.error.HTTPError as error:
        answer = error
    with answer:
        body = answer.read().decode()
        return answer.status, json.loads(body) if answer.headers[
            "content-type"
        ] == "application/json" else body


@pytest.mark.parametrize(
    ("typed", "read_as", "expected"),
    [
        ("art. 5º, LV, da CF", [("citation", "Constituição Federal de 1988, art. 5º, LV")], {12}),
        (
            'cdc "dano moral" voo',
            [
                ("citation", "Código de Defesa do Consumidor"),
                ("phrase", "dano moral"),
                ("words", "voo"),
            ],
            {1},
        ),
        ("helena quaresma tavolari", [("name", "helena quaresma tavolari")], {1, 6}),
        (
            "TCU representação",
            [("name", "Tribunal de Contas da União"), ("words", "representação")],
            {4},
        ),
        ("sumula:stf:691", [("citation", "Súmula 691 do STF")], {5}),
        ("União estável", [("words", "União estável")], set()),
        ("deserção", [("words", "deserção")], {10}),
    ],
)
def test_one_box_reads_words_phrases_names_and_citations(site, typed, read_as, expected):
    _, found = ask(site, "/api/search", q=typed)
    assert [(part["kind"], part["text"]) for part in found["read_as"]] == read_as
    assert {hit["id"] for hit in found["hits"]} == {f"ficticio-{n:02d}" for n in expected}


def test_either_back_end_pages_sorts_and_sees_a_new_run(new_index, toy_model, tmp_path):
    records = [{"id": n, "date": f"{1990 + n}-01-01", "text": "Pedido negado."} for n in range(30)]
    store, index = tmp_path / "store", new_index()
    run(
        write_jsonl(tmp_path / "a.jsonl", records[:25]),
        store=store,
        index=index,
        model=toy_model.path,
    )
    with serving(*(["--store", store] if index == "embedded" else ["--index", index])) as site:
        _, found = ask(
            site, "/api/search", q="pedido", sort="oldest", limit=2, offset=21, facets=True
        )
        assert (found["total"], [hit["id"] for hit in found["hits"]]) == (25, ["21", "22"])
        assert len(found["facets"]["year"]) == 25
        run(write_jsonl(tmp_path / "a.jsonl", records), store=store)
        assert len(ask(site, "/api/download", q="pedido")[1].splitlines()) == 31
        assert "30 decisões" in ask(site, "/", page=2)[1]


def test_people_are_left_out_unless_the_operator_wants_them(site, web_store):
    assert ask(site, "/api/suggest", q="helena")[1] == []
    assert "people" not in ask(site, "/api/search", facets=True)[1]["facets"]
    assert {ask(site, "/api/top", label=label)[0] for label in ("people", "PESSOA", " Pessoa")} == {
        400
    }
    assert ask(site, "/api/suggest", q="sum 69")[1][0]["name"] == "Súmula 691 do STF"
    with serving("--store", web_store, "--people") as open_site:
        assert (
            ask(open_site, "/api/suggest", q="helena")[1][0]["key"]
            == "pessoa:helena.quaresma.tavolari"
        )


def test_cpf_numbers_are_masked(site):
    [hit] = ask(site, "/api/search", q="achado")[1]["hits"]
    pasted = urlencode({"text": "Ana Prado, CPF 529.982.247-25"}).encode()
    answers = [
        hit,
        ask(site, "/api/ruling", id=hit["id"]),
        ask(site, "/api/download"),
        ask(site, "/tag", data=pasted),
    ]
    assert all("***.***" in str(answer) and "982" not in str(answer) for answer in answers)


def test_other_hosts_and_large_requests_are_refused(site):
    assert ask(site, "/", headers={"Host": "localhost.example.org"})[0] == 400
    assert ask(site, "/", headers={"Host": "localhost:1"})[0] == 200
    assert ask(site, "/api/tag", data=b"{}", headers={"Content-Length": "9999999"})[0] == 413
    assert ask(site, "/api/search", q="a" * 9000)[0] == 413
    long_text = json.dumps({"text": "a " * 150_000}).encode()
    assert (
        "over 200,000"
        in ask(site, "/api/tag", data=long_text, headers={"Content-Type": "application/json"})[1][
            "error"
        ]
    )


def test_another_address_needs_a_token(web_store):
    refused = cli("serve", "--store", web_store, "--host", "0.0.0.0")
    assert (refused.returncode, "JURISNER_TOKEN" in refused.stderr) == (2, True)
    token = "a-fictional-secret-token"
    basic = "Basic " + base64.b64encode(f"ana:{token}".encode()).decode()
    with serving("--store", web_store, env=os.environ | {"JURISNER_TOKEN": token}) as site:
        given = ["", "Bearer wrong", "Basic ???", f"Bearer {token}", basic]
        statuses = [ask(site, "/", headers={"Authorization": each})[0] for each in given]
    assert statuses == [401, 401, 401, 200, 200]


def test_errors_say_what_to_do(web_store, tmp_path):
    store = shutil.copytree(web_store, tmp_path / "store")
    with serving("--store", store) as site:
        status, page = ask(
            site, "/", cites="dano moral", headers={"Accept-Language": "fr, en;q=0.8, pt;q=0.3"}
        )
        assert (status, "could not be read" in page, "Examples" in page) == (400, True, True)
        assert ask(site, "/ruling", id="nenhuma")[0] == 404
        assert "Tire uma palavra" in ask(site, "/", q="inexistente")[1]
        shutil.rmtree(store / "index")
        status, page = ask(site, "/")
        assert (status, "fora do ar" in page, "jurisner run" in page) == (503, True, True)


def test_schemathesis_finds_no_server_error(site, tmp_path):
    checks = "not_a_server_error,response_schema_conformance,content_type_conformance"
    command = [
        "run",
        f"{site}/api/openapi.json",
        "--checks",
        checks,
        "--max-examples",
        "25",
        "--seed",
        "0",
    ]
    done = subprocess.run(
        [sys.executable, "-m", "schemathesis.cli", *command],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "passed" in done.stdout) == (0, True), done.stdout + done.stderr
