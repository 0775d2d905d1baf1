import os
import uuid
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import settings

from jurisner.recognition.session import load_recognizer
from scripts import search_server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def recognizer():
    return load_recognizer(device="cpu")


@pytest.fixture(scope="session")
def start_server():
    """Starts a real server for the rest of the session, and gives its port."""
    with ExitStack() as stack:

        def start(kind, **options):
            try:
                return stack.enter_context(search_server.running(kind, **options))
            except search_server.MissingToolError as error:
                (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))

        yield start


@pytest.fixture(scope="session")
def elasticsearch(start_server):
    return f"http://127.0.0.1:{start_server('elasticsearch')}"


@pytest.fixture(scope="session")
def opensearch(start_server):
    return f"http://127.0.0.1:{start_server('opensearch')}"


@pytest.fixture(scope="session", params=["elasticsearch", "opensearch"])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session", params=["embedded", "elasticsearch", "opensearch"])
def new_index(request):
    """Gives a fresh value for `--index` on each back end in turn."""
    if request.param == "embedded":
        return lambda: "embedded"
    address = request.getfixturevalue(request.param)
    return lambda: f"{address}/test-{uuid.uuid4().hex}"


@pytest.fixture(scope="session")
def public_data():
    if not os.environ.get("JURISNER_DATA"):
        pytest.skip("JURISNER_DATA does not name the folder of public corpora")
    return Path(os.environ["JURISNER_DATA"])


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """A tiny BERT, trained for real on a made-up corpus."""
    from tests.toy import build_toy

    return build_toy(tmp_path_factory.mktemp("toy"))


@pytest.fixture(scope="session")
def toy_model(toy):
    from jurisner.export.exporter import export

    return export(toy.checkpoint, out=toy.folder / "model").folder


@pytest.fixture
def small_waves(monkeypatch):
    from jurisner.pipelines import spool, waves

    monkeypatch.setattr(spool, "SHARD_CHARACTERS", 2000)
    monkeypatch.setattr(waves, "LOCAL_PACE", waves.Pace(90, 5000, 5000, 1000))
