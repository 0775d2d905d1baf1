"""Promise 2, with real processes."""

import random
import resource
import subprocess
import sys
import time

import pytest

from jurisner import run, search, status
from tests.helpers import cli, stored, write_jsonl
from tests.toy import records

SMALL_WAVES = """
import sys, jurisner
from jurisner.pipelines import batch_run, waves
waves.LOCAL_PACE = waves.Pace(90, 20_000, 20_000, 1000)
print(flush=True)
jurisner.run(sys.argv[1], store=sys.argv[2], model=sys.argv[3], index=sys.argv[4])
"""


def contents(store):
    return {key: (row["text"], row["mentions"]) for key, row in stored(store).items()}


def test_runs_killed_at_random_instants_end_as_an_undisturbed_one(tmp_path, toy_model, new_index):
    for seed in range(4):
        numbered = ({"id": n % 70, **r} for n, r in enumerate(records(100, seed)))
        write_jsonl(tmp_path / f"in/{seed}.jsonl", numbered)
    run(tmp_path / "in", store=tmp_path / "calm", model=toy_model.path, index="none")
    store, index, chance = tmp_path / "killed", new_index(), random.Random(0)
    command = [sys.executable, "-c", SMALL_WAVES, tmp_path / "in", store, toy_model.path, index]
    for commits in range(1, 12, 3):
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            while process.poll() is None and len(list(store.glob("commits/*.json"))) < commits:
                time.sleep(0.005)
            time.sleep(chance.random() / 10)
            process.kill()
    report = run(tmp_path / "in", store=store)
    assert 0 < report.unchanged == 400 - report.processed  # finished work survived
    assert contents(store) == contents(tmp_path / "calm")
    assert {hit.id for hit in search("", store=store, limit=None)} == contents(store).keys()


@pytest.mark.parametrize("limit", [100, 30_000, 100_000])
def test_a_full_disk_stops_the_run_and_loses_nothing(tmp_path, toy_model, limit):
    write_jsonl(tmp_path / "in/a.jsonl", records(5, seed=0))
    run(tmp_path / "in", store=tmp_path / "s", model=toy_model.path)
    write_jsonl(tmp_path / "in/b.jsonl", records(400, seed=1))

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    done = cli("run", tmp_path / "in", "--store", tmp_path / "s", preexec_fn=no_room)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert len(stored(tmp_path / "s")) >= 5
    assert run(tmp_path / "in", store=tmp_path / "s").stored == 405
    assert status(store=tmp_path / "s").index_agrees
