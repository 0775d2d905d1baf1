import os
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from jurisner import Query, dump, run, search
from jurisner.errors import StoreError, UsageError
from jurisner.sample import SAMPLE
from jurisner.store.layout import Store
from jurisner.store.writer import open_writer
from tests.helpers import RULINGS, counts, stored, write_jsonl


class Killed(BaseException):
    pass


def contents(store):
    return {key: (row["text"], row["mentions"]) for key, row in stored(store).items()}


def test_a_run_cut_short_at_any_file_operation_ends_the_same(tmp_path, monkeypatch):
    start = tmp_path / "start"
    run(write_jsonl(tmp_path / "a.jsonl", RULINGS[:2]), store=start)
    revised = RULINGS[0] | {"text": RULINGS[0]["text"] + " Retificado."}
    inputs = write_jsonl(tmp_path / "a.jsonl", [revised, *RULINGS[1:3]])
    undisturbed = shutil.copytree(start, tmp_path / "undisturbed")
    run(inputs, store=undisturbed)

    def dying(operation, left):
        def wrapped(*arguments, **options):
            left[0] -= 1
            if left[0] < 0:
                raise Killed
            return operation(*arguments, **options)

        return wrapped

    for allowed in range(100):
        store = shutil.copytree(start, tmp_path / str(allowed))
        with monkeypatch.context() as patch:
            left = [allowed]
            for name in ("rename", "replace", "unlink"):
                patch.setattr(Path, name, dying(getattr(Path, name), left))
            try:
                run(inputs, store=store)
            except Killed:
                pass
            else:
                break
        run(inputs, store=store)
        assert contents(store) == contents(undisturbed)
        assert (search("", store=store).total, search("retificado", store=store).total) == (3, 1)
        assert os.listdir(store / "staging") == []
    assert 10 < allowed < 99


def test_the_catalogue_and_the_index_are_rebuilt_from_the_store(tmp_path):
    run(SAMPLE, store=tmp_path)
    (tmp_path / "catalog.sqlite").unlink()
    shutil.rmtree(tmp_path / "index")
    assert counts(run(SAMPLE, store=tmp_path)) == (0, len(RULINGS), 0, 0)
    assert search("", store=tmp_path).total == len(RULINGS)


def test_a_second_writer_is_refused(tmp_path):
    with (
        open_writer(Store(tmp_path), create=True),
        pytest.raises(StoreError, match="Another jurisner"),
    ):
        run(SAMPLE, store=tmp_path)
    assert run(SAMPLE, store=tmp_path).processed == len(RULINGS)


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "staging").mkdir()
    with pytest.raises(UsageError, match="neither a store nor empty"):
        run(SAMPLE, store=tmp_path)
    assert os.listdir(tmp_path) == ["staging"]


def test_a_later_format_is_refused(tmp_path):
    (tmp_path / "store.json").write_text('{"format": 99}')
    with pytest.raises(StoreError, match="Upgrade"):
        run(SAMPLE, store=tmp_path)


def test_a_store_of_format_1_opens_whole(tmp_path):
    store = shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "store")
    before = stored(store)
    assert [row["text"] for row in dump("documents", store=store, show_cpf=True)] == [
        r["text"] for r in before.values()
    ]
    records = [r | {"text": before.get(r["id"], r)["text"]} for r in RULINGS[:3]]
    assert counts(run(write_jsonl(tmp_path / "a.jsonl", records), store=store)) == (1, 2, 0, 0)
    for key, old in before.items():
        new = stored(store)[key]
        kept = old.keys() - {"mentions", "grammar", "commit"}
        assert {name: new[name] for name in kept} == {name: old[name] for name in kept}
        by_model = [m for m in new["mentions"] if m["origin"] == "model"]
        for was, now in zip(old["mentions"], by_model, strict=True):
            assert was | {"keys": now["keys"]} == {name: now[name] for name in was}
    assert {pq.read_schema(file) for file in Store(store).files()} == {
        pq.read_schema(Store(store).files()[0])
    }
    assert search("", store=store).total == 3
    assert "ficticio-01" in {hit.id for hit in search(Query(cites=["CDC"]), store=store)}


def test_a_store_of_format_2_opens_whole(tmp_path):
    store = shutil.copytree(Path(__file__).with_name("format-2"), tmp_path / "store")
    before = stored(store)
    records = [r | {"text": before.get(r["id"], r)["text"]} for r in RULINGS[:4]]
    report = run(write_jsonl(tmp_path / "a.jsonl", records), store=store, index="embedded")
    assert (counts(report), report.skip_reasons) == ((1, 2, 1, 0), {"forgotten": 1})
    for key, old in before.items():
        kept = old.keys() - {"mentions", "grammar", "commit"}
        assert {name: stored(store)[key][name] for name in kept} == {
            name: old[name] for name in kept
        }
    assert search(Query(cites=["Súmula 7 do STJ"]), store=store).total == 2
    assert {row["page"] for row in dump("citations", store=store)} == {None, 2}
