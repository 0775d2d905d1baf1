"""The same pipeline on a real Dask cluster, whose workers are separate processes."""

import os
import signal
import subprocess
import sys
import threading
import time
import zipfile

import distributed
import pytest

from jurisner import run, search
from jurisner.errors import UsageError
from jurisner.pipelines import spool
from jurisner.pipelines.runners import build_wheel
from jurisner.sample import SAMPLE
from tests.helpers import RULINGS, stored, write_jsonl
from tests.toy import records


@pytest.fixture
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as running:
        yield running


def test_a_cluster_that_loses_a_worker_gives_the_local_result(
    cluster, toy_model, elasticsearch, tmp_path, monkeypatch
):
    monkeypatch.setattr(spool, "SHARD_CHARACTERS", 20_000)
    inputs = write_jsonl(tmp_path / "in.jsonl", records(300, seed=9, entities=40))
    store, killed = tmp_path / "far", []

    def kill_a_worker_at_work():
        deadline = time.monotonic() + 120
        while not list((store / "staging").glob("*.tagged")) and time.monotonic() < deadline:
            time.sleep(0.005)
        killed.append(cluster.workers[0].pid)
        os.kill(killed[0], signal.SIGKILL)

    killer = threading.Thread(target=kill_a_worker_at_work)
    killer.start()
    options = ["--runner=DaskRunner", f"--dask_client_address={cluster.scheduler_address}"]
    index = f"{elasticsearch}/test-{os.getpid()}-dask"
    report = run(inputs, store=store, model=toy_model.path, index=index, beam_options=options)
    killer.join()
    run(inputs, store=tmp_path / "near", model=toy_model.path, index="none")
    assert stored(store) == stored(tmp_path / "near")
    assert (len(killed), report.processed, search("", store=store).total) == (1, 300, 300)
    assert (store / "models" / toy_model.fingerprint / "model.json").exists()
    with distributed.Client(cluster) as client:
        homes = client.run(lambda: __import__("jurisner").__file__).values()
    assert all("from-the-driver" in home for home in homes)


def test_dask_with_no_address_starts_its_own_workers(tmp_path):
    run(SAMPLE, store=tmp_path, workers=1, beam_options=["--runner=DaskRunner"])
    assert len(stored(tmp_path)) == len(RULINGS)


def test_modes_that_would_hang_are_refused(tmp_path):
    with pytest.raises(UsageError, match="hang"):
        run(SAMPLE, store=tmp_path, beam_options=["--direct_running_mode=multi_processing"])


def test_the_wheel_for_other_runners_installs_and_tags(tmp_path):
    wheel = build_wheel(tmp_path)
    install = [
        "pip",
        "install",
        "-q",
        "--no-deps",
        "--no-index",
        "--target",
        tmp_path / "site",
        wheel,
    ]
    subprocess.run([sys.executable, "-m", *install], check=True)
    script = (
        "import jurisner; print(jurisner.__file__, next(jurisner.tag('Súmula 7 do STJ')).mentions)"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path / "site", text=True
    )
    assert str(tmp_path) in output
    assert "sumula:stj:7" in output
    assert b"Requires-Dist: tokenizers" in zipfile.ZipFile(wheel).read(
        f"{wheel.name.partition('-py3')[0]}.dist-info/METADATA"
    )
