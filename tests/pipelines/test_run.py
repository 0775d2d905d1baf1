import gzip
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from jurisner import Document, run, search, tag
from jurisner.errors import DeviceError, UsageError
from jurisner.sample import SAMPLE
from tests.helpers import RULINGS, counts, stored, write_jsonl


def test_every_input_is_accounted_for(tmp_path, recognizer):
    inputs = tmp_path / "in"
    odd = [{"text": " "}, {"text": "x", "sigiloso": True}, {"other": 1}, RULINGS[0]]
    write_jsonl(inputs / "a.jsonl", [*RULINGS[:2], *odd])
    (inputs / "b.jsonl.gz").write_bytes(gzip.compress(json.dumps(RULINGS[2]).encode()))
    pq.write_table(pa.Table.from_pylist(RULINGS[3:5]), inputs / "c.parquet")
    (inputs / "d.txt").write_text(RULINGS[5]["text"], encoding="utf-8")
    (inputs / "e.xyz").write_text("?")

    report = run(inputs, store=inputs / "store", device="cpu")

    assert counts(report) == (6, 1, 2, 2)
    assert report.words == sum(len(ruling["text"].split()) for ruling in RULINGS[:6])
    assert [Path(f["source"]).name for f in report.failures] == ["a.jsonl:5", "e.xyz"]
    assert len(Path(report.problems_file).read_text().splitlines()) == 2
    rows = stored(inputs / "store").values()
    assert [row["text"] for row in rows] == [ruling["text"] for ruling in RULINGS[:6]]
    for row in rows:
        document = Document(row["id"], row["text"], row["court"], row["date"])
        assert row["mentions"] == [
            m.to_dict() for m in next(tag([document], model=recognizer)).mentions
        ]
        assert row["model"] == report.model
    assert counts(run(inputs, store=inputs / "store", device="cpu")) == (0, 7, 2, 2)


def test_shards_waves_and_workers_change_nothing(tmp_path, request, new_index):
    run(SAMPLE, store=tmp_path / "one", index="none", workers=1)
    request.getfixturevalue("small_waves")
    run(SAMPLE, store=tmp_path / "many", index=new_index(), workers=3)

    def mentions(store):
        return {key: row["mentions"] for key, row in stored(store).items()}

    assert len(list((tmp_path / "many" / "commits").iterdir())) > 2
    assert mentions(tmp_path / "many") == mentions(tmp_path / "one")
    assert search("", store=tmp_path / "many").total == len(RULINGS)


def test_beam_options_choose_the_runner(tmp_path):
    run(SAMPLE, store=tmp_path / "a", beam_options=["--runner=BundleBasedDirectRunner"])
    assert len(stored(tmp_path / "a")) == len(RULINGS)
    with pytest.raises(UsageError, match="NoSuchRunner"):
        run(SAMPLE, store=tmp_path / "b", beam_options=["--runner=NoSuchRunner"])


def test_the_store_remembers_its_model(tmp_path, toy_model):
    store, model = tmp_path / "store", shutil.copytree(toy_model.path, tmp_path / "model")
    first = write_jsonl(tmp_path / "a.jsonl", [{"id": "a", "text": "contra Ana Prado ."}])
    second = write_jsonl(tmp_path / "b.jsonl", [{"id": "b", "text": "por Bruno Leal ."}])
    run(first, store=store)
    assert counts(run(first, store=store, model=model)) == (1, 0, 0, 0)
    assert counts(run([first, second], store=store)) == (1, 1, 0, 0)
    assert [m["label"] for row in stored(store).values() for m in row["mentions"]] == ["JUIZ"] * 2


def test_a_missing_gpu_stops_the_run_before_it_makes_a_store(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with pytest.raises(DeviceError):
        run(SAMPLE, store=tmp_path / "store", device="cuda", workers=5)
    assert not (tmp_path / "store").exists()


def test_running_imports_no_training_library(tmp_path):
    script = (
        "import sys, jurisner; jurisner.run(sys.argv[1], store=sys.argv[2]);"
        "print({'torch', 'transformers'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", script, SAMPLE, tmp_path], text=True)
    assert output == "set()\n"
