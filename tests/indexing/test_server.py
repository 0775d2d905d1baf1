"""What only a server can do, or do wrong."""

import socket
import uuid

import pytest

from jurisner import JurisnerError, run, search
from jurisner.indexing import connection
from jurisner.indexing import server as server_index
from jurisner.sample import SAMPLE
from tests.helpers import RULINGS, counts, http, stored, write_jsonl
from tests.relay import relay_to


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(connection, "FIRST_PAUSE_SECONDS", 0.01)


@pytest.fixture
def url(server):
    return f"{server}/test-{uuid.uuid4().hex}"


@pytest.fixture
def relay(server):
    with relay_to(server) as running:
        yield running


def test_the_name_is_an_alias_with_an_entry_for_each_document(tmp_path, url):
    run(SAMPLE, store=tmp_path, index=url, shards=3, replicas=0)
    [(name, index)] = http(url).items()
    settings = index["settings"]["index"]
    assert list(index["aliases"]) == [url.rpartition("/")[2]] != [name]
    assert (settings["number_of_shards"], settings["number_of_replicas"]) == ("3", "0")
    assert http(f"{url}/_count")["count"] == search("", index=url).total == len(RULINGS)

    run(SAMPLE, store=tmp_path, replicas=2)
    assert http(url)[name]["settings"]["index"]["number_of_replicas"] == "2"
    with pytest.raises(JurisnerError, match="has 3 shards"):
        run(SAMPLE, store=tmp_path, shards=2)


def test_metadata_cannot_grow_the_mapping(tmp_path, url):
    def properties():
        [index] = http(f"{url}/_mapping").values()
        return index["mappings"]["properties"]

    run(write_jsonl(tmp_path / "empty.jsonl", []), store=tmp_path / "s", index=url)
    before = properties()
    records = [{"id": n, "text": "a", **{f"f{n}_{k}": k for k in range(50)}} for n in range(100)]
    run(write_jsonl(tmp_path / "in.jsonl", records), store=tmp_path / "s")
    assert properties() == before
    assert len({name for hit in search("", index=url, limit=None) for name in hit.metadata}) == 5000


def test_bulk_requests_are_bounded_retried_and_idempotent(tmp_path, relay, monkeypatch):
    monkeypatch.setattr(server_index, "BULK_BYTES", 20_000)
    relay.faults = ["item", "busy", "lost"]
    run(SAMPLE, store=tmp_path, index=relay.url)
    assert not relay.faults
    assert max(relay.bulk_sizes) <= 20_000
    assert search("", store=tmp_path).total == len(RULINGS)


def test_the_next_run_levels_an_index_that_failed(tmp_path, relay):
    relay.faults = ["busy"] * 100
    with pytest.raises(JurisnerError, match="429"):
        run(SAMPLE, store=tmp_path, index=relay.url)
    assert len(stored(tmp_path)) == len(RULINGS)
    relay.faults = []
    assert counts(run(SAMPLE, store=tmp_path)) == (0, len(RULINGS), 0, 0)
    assert search("", store=tmp_path).total == len(RULINGS)


def test_an_index_of_someone_else_is_not_touched(tmp_path, url):
    http(url, "PUT")
    with pytest.raises(JurisnerError, match="did not create it"):
        run(SAMPLE, store=tmp_path / "a", index=url)
    assert http(f"{url}/_count")["count"] == 0
    run(SAMPLE, store=tmp_path / "a", index=f"{url}-2")
    with pytest.raises(JurisnerError, match="another store"):
        run(SAMPLE, store=tmp_path / "b", index=f"{url}-2")


def test_a_server_that_is_down_stops_the_run_before_tagging(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(JurisnerError, match="cannot be reached"):
            run(SAMPLE, store=tmp_path, index=f"http://127.0.0.1:{closed.getsockname()[1]}")
    assert not list(tmp_path.rglob("*.parquet"))
