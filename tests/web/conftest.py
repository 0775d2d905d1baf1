import re
import subprocess
import sys
from contextlib import contextmanager

import pytest

from jurisner import run
from tests.helpers import RULINGS, write_jsonl

HOSTILE = '<img src=x onerror="document.title=`roubado`">'
EXTRA = [
    {
        "id": "cita/../1?",
        "court": "TJSP",
        "date": "2024-09-02",
        "text": "Segue-se o REsp 9.104.331/PR.",
    },
    {
        "id": HOSTILE,
        "court": HOSTILE,
        "text": f"Achado {HOSTILE}, CPF 529.982.247-25.",
        "x": HOSTILE,
    },
    {"id": "longa", "text": "Aplica-se a Súmula 999 do STJ ao caso.\n" * 4000 + "Derradeira."},
    {"sem": "texto"},
]


@contextmanager
def serving(*options, **process):
    command = [sys.executable, "-m", "jurisner", "serve", "--port", "0", *map(str, options)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **process) as server:
        try:
            yield re.search(r"http://\S+(?=/)", server.stderr.readline())[0]
        finally:
            server.terminate()
        # Neither a query nor a traceback.
        assert all("Invalid HTTP request" in line for line in server.stderr)


def filled_store(folder, index):
    run(write_jsonl(folder / "in.jsonl", [*RULINGS, *EXTRA]), store=folder / "store", index=index)
    return folder / "store"


@pytest.fixture(scope="session")
def web_store(tmp_path_factory):
    return filled_store(tmp_path_factory.mktemp("web"), "embedded")


@pytest.fixture(scope="session")
def site(web_store):
    with serving("--store", web_store) as address:
        yield address
