"""Night after night over a growing archive."""

import json
import os
import shutil

import pytest

from jurisner import forget, reindex, run, search, status
from jurisner.errors import InputError, NotFoundError, SearchIndexError
from jurisner.indexing import connection
from jurisner.pipelines import model_copies, tagging
from jurisner.recognition import model_folder
from jurisner.sources.reader import Reader
from jurisner.store import layout, reports
from tests.helpers import RULINGS, cli, counts, http, interrupt, stored, write_jsonl
from tests.relay import relay_to

A, B, C = RULINGS[:3]


@pytest.fixture
def nightly(tmp_path):
    class Nightly:
        folder, store = tmp_path / "in", tmp_path / "store"

        def put(self, name, *records):
            return write_jsonl(self.folder / name, records)

        def run(self, inputs=None, **options):
            return run(inputs or self.folder, store=self.store, **options)

        def ids(self):
            found = {hit.id for hit in search("", store=self.store, limit=None)}
            assert found == (stored(self.store).keys() if found else set())
            return {int(each.removeprefix("ficticio-")) for each in found}

    return Nightly()


def test_unchanged_files_are_not_read_and_one_changed_record_costs_one_document(
    nightly, monkeypatch
):
    nightly.put("a.jsonl", A, {"text": " "})
    changed = nightly.put("b.jsonl", B, C)
    nightly.run()
    before = changed.stat()
    nightly.put("b.jsonl", B, C | {"text": C["text"].replace("2", "3")})
    os.utime(changed, ns=(before.st_atime_ns, before.st_mtime_ns))  # same size, same time
    interrupt(monkeypatch, Reader, "read_file", after=1)
    report = nightly.run()
    assert (counts(report), report.words) == ((1, 2, 1, 0), len(C["text"].split()))
    assert counts(nightly.run()) == (0, 3, 1, 0)


def test_failed_inputs_are_tried_again_and_shown_by_status(nightly):
    nightly.put("a.jsonl", A, {"corpo do voto": B["text"]})
    assert counts(nightly.run()) == (1, 0, 0, 1)
    assert counts(nightly.run()) == (0, 1, 0, 1)
    shown = cli("status", "--store", nightly.store).stdout
    assert "1 documents" in shown
    assert "It agrees" in shown
    assert "a.jsonl:2: no text" in shown


def test_an_old_version_returns_when_its_revision_leaves(nightly):
    nightly.put("a.jsonl", A)
    nightly.run()
    revision = nightly.put("b.jsonl", A | {"text": A["text"] + " Retificado."})
    nightly.run()
    revision.unlink()
    assert counts(nightly.run()) == (1, 0, 0, 0)
    assert stored(nightly.store)[A["id"]]["text"] == A["text"]
    assert counts(nightly.run()) == (0, 1, 0, 0)


def test_a_new_model_tags_the_store_again_and_resumes(nightly, toy_model, small_waves, monkeypatch):
    nightly.put("a.jsonl", *RULINGS[:6])
    nightly.run()
    (nightly.folder / "a.jsonl").unlink()
    nightly.put("b.jsonl", A)
    with monkeypatch.context() as patch, pytest.raises(RuntimeError, match="Interrupt"):
        interrupt(patch, tagging.TagShard, "__call__", after=3)
        nightly.run(model=toy_model.path)
    halfway = status(store=nightly.store)
    assert (len(halfway.models), search("", store=nightly.store).total) == (2, 6)
    assert nightly.run().processed == 6 - halfway.models[toy_model.fingerprint]
    assert status(store=nightly.store).models == {toy_model.fingerprint: 6}


def test_a_new_bundled_model_tags_only_what_is_new(nightly, toy_model, monkeypatch):
    nightly.put("a.jsonl", A)
    nightly.run(model="bundled")
    for module in (model_folder, model_copies):
        monkeypatch.setattr(module, "BUNDLED", toy_model.path)
    nightly.put("b.jsonl", B)
    assert counts(nightly.run()) == (1, 1, 0, 0)
    assert len(status(store=nightly.store).models) == 2


@pytest.mark.parametrize("caches", ["kept", "lost"])
def test_only_prune_removes_what_left_the_input(nightly, tmp_path, caches):
    nightly.run(write_jsonl(tmp_path / "elsewhere/x.jsonl", [RULINGS[4]]))
    nightly.put("a.jsonl", A, B)
    nightly.put("c.jsonl", C)
    nightly.put("d.jsonl", RULINGS[3])
    nightly.run()
    nightly.put("a.jsonl", A)
    (nightly.folder / "c.jsonl").unlink()
    (nightly.folder / "d.jsonl").write_text("{broken")
    nightly.run()
    assert nightly.ids() == {1, 2, 3, 4, 5}
    for cache in nightly.store.glob("*.sqlite") if caches == "lost" else ():
        cache.unlink()
    assert nightly.run(prune=True).removed == 2
    assert nightly.ids() == {1, 4, 5}
    nightly.put("c.jsonl", C)
    assert nightly.run().processed == 1


def test_prune_refuses_an_empty_or_unreadable_input(nightly, monkeypatch):
    nightly.put("2020/a.jsonl", A)
    nightly.run()
    real = os.scandir

    def denying(path):
        if str(path).endswith("2020"):
            raise PermissionError(13, "Permission denied")
        return real(path)

    with monkeypatch.context() as patch, pytest.raises(InputError, match="Permission denied"):
        patch.setattr(os, "scandir", denying)
        nightly.run(prune=True)
    shutil.rmtree(nightly.folder / "2020")
    with pytest.raises(InputError, match="is empty"):
        nightly.run(prune=True)
    assert nightly.ids() == {1}


@pytest.mark.parametrize("name", ["0.jsonl", "m.jsonl", "z.jsonl"])
@pytest.mark.parametrize("text", [A["text"], "Processo em segredo de justiça.", None])
def test_a_record_that_is_later_sealed_is_removed_and_stays_out(nightly, name, text):
    nightly.put("m.jsonl", A)
    nightly.put("other.jsonl", B)
    nightly.run()
    nightly.put(name, A | {"sigiloso": True, "text": text})
    assert nightly.run().removed == 1
    nightly.put("1-copy.jsonl", A)
    assert nightly.run().processed == 0
    assert nightly.ids() == {2}
    nightly.put(name, A)
    nightly.run()
    assert nightly.ids() == {1, 2}


def test_a_sealed_record_removes_no_other_ruling_with_its_id(nightly):
    nightly.put("a.jsonl", A)
    nightly.run()
    nightly.put("b.jsonl", B | {"id": A["id"], "sigiloso": True})
    nightly.run()
    assert nightly.ids() == {1}


def test_many_small_runs_leave_few_files(nightly, toy_model, monkeypatch):
    monkeypatch.setattr(layout, "COMMITS_A_LOG", 5)
    monkeypatch.setattr(reports, "KEPT_REPORTS", 3)
    for night in range(24):
        nightly.put(f"{night}.jsonl", {"id": f"ficticio-{night}", "text": f"Noite {night}."})
        nightly.run(model=toy_model.path)
    sizes = [len(os.listdir(nightly.store / name)) for name in ("documents", "commits", "runs")]
    assert max(sizes) <= 10
    for cache in nightly.store.glob("*.sqlite"):
        cache.unlink()
    shutil.rmtree(nightly.store / "index")
    assert counts(nightly.run()) == (0, 24, 0, 0)
    assert nightly.ids() == set(range(24))


def test_forget_leaves_no_trace_and_lasts(nightly, new_index, toy_model):
    secret = {"id": "ficticio-99", "text": "Ação de Zuleica Xistófanes contra o banco."}
    nightly.put("a.jsonl", A, secret)
    nightly.run(index="embedded")
    old, current = new_index(), new_index()
    nightly.run(index=old)
    nightly.run(index=current)
    with pytest.raises(NotFoundError):
        forget(["ficticio-99", "typo"], store=nightly.store)
    assert forget("ficticio-99", store=nightly.store) == ["ficticio-99"]
    for index in ("embedded", old, current):
        assert search("xistofanes", store=nightly.store, index=index).total == 0
    files = [file for file in nightly.store.rglob("*") if file.is_file()]
    assert not any(
        b"istofan" in file.read_bytes() or b"uleica" in file.read_bytes() for file in files
    )

    (nightly.folder / "copy.txt").write_text(secret["text"], encoding="utf-8")
    nightly.put("b.jsonl", secret | {"text": secret["text"] + " Retificado."})
    (nightly.store / "catalog.sqlite").unlink()
    assert nightly.run(model=toy_model.path).skip_reasons == {"forgotten": 3}
    assert nightly.ids() == {1}


def test_forget_fails_until_every_index_is_reached(nightly, elasticsearch, monkeypatch):
    monkeypatch.setattr(connection, "FIRST_PAUSE_SECONDS", 0.001)
    nightly.put("a.jsonl", A, B, C)
    with relay_to(elasticsearch) as relay:
        nightly.run(index=relay.url)
        nightly.run(index="embedded")
        relay.faults = ["busy"] * 100
        with pytest.raises(SearchIndexError, match="an index is not"):
            forget(A["id"], store=nightly.store)
        relay.faults = []
        forget(A["id"], store=nightly.store)
        assert search("", index=relay.url).total == 2
    with pytest.raises(SearchIndexError, match="--abandon"):
        forget(B["id"], store=nightly.store)
    forget(B["id"], store=nightly.store, abandon=[relay.url])
    assert nightly.ids() == {3}


def test_reindex_swaps_the_alias_and_touches_no_other_index(nightly, server):
    url = f"{server}/test-{nightly.store.parent.name.lower()}"
    nightly.put("a.jsonl", A, B)
    nightly.run(index=url, shards=2)
    http(f"{url}-mine", "PUT")
    [before] = http(url)
    reindex(store=nightly.store)
    [(after, described)] = http(url).items()
    assert (after != before, described["settings"]["index"]["number_of_shards"]) == (True, "2")
    assert http(f"{url}-*").keys() == {after, url.rpartition("/")[2] + "-mine"}
    with pytest.raises(SearchIndexError, match="did not create it"):
        reindex(store=nightly.store, index=f"{url}-mine")

    http(f"{url}/_doc/{A['id']}?refresh", "DELETE")
    assert not status(store=nightly.store).index_agrees
    nightly.run()
    assert nightly.ids() == {1, 2}


def test_logs_as_json(nightly):
    nightly.put("a.jsonl", A, {"x": 1})
    done = cli("--log-format", "json", "run", nightly.folder, "--store", nightly.store)
    assert {json.loads(line)["level"] for line in done.stderr.splitlines()} == {"info", "warning"}
