"""The GPU's arrangement of processes, with the real fp16 graph on the CPU in the card's place."""

import signal

import pytest

from jurisner import JurisnerError, run
from jurisner.child_processes import Child
from jurisner.pipelines import feeders, tagging
from jurisner.recognition import devices, session
from tests.helpers import stored, write_jsonl
from tests.toy import records


@pytest.fixture
def children(monkeypatch):
    started = []

    def start(module):
        started.append(Child(module))
        return started[-1]

    monkeypatch.setattr(feeders, "Child", start)
    return started


@pytest.fixture
def run_on_card(tmp_path, toy_model, small_waves, monkeypatch):
    monkeypatch.setattr(devices, "gpu_present", lambda: True)
    monkeypatch.setattr(session, "_cuda_session", session._cpu_session)
    rulings = write_jsonl(tmp_path / "in.jsonl", records(20, seed=1))
    tagging._load_once.cache_clear()
    yield lambda store, workers: run(
        rulings, store=tmp_path / store, model=toy_model.path, index="none", workers=workers
    )
    tagging._load_once.cache_clear()


def test_feeders_change_no_result_and_end_with_the_run(run_on_card, children, tmp_path):
    alone, fed = run_on_card("alone", 1), run_on_card("fed", 2)
    assert (fed.device, fed.processed, fed.words) == ("cuda", 20, alone.words)
    assert stored(tmp_path / "fed") == stored(tmp_path / "alone")
    assert all(len(row["mentions"]) > 5 for row in stored(tmp_path / "fed").values())
    assert [child.process.poll() is None for child in children] == [False, False]


def test_a_feeder_that_dies_stops_the_run_and_the_next_finishes(run_on_card, children, monkeypatch):
    real = session.OnnxNetwork.__call__

    def kill_feeders(network, batch):
        for child in children:
            child.process.send_signal(signal.SIGKILL)
        return real(network, batch)

    with monkeypatch.context() as patch, pytest.raises(JurisnerError, match="fewer --workers"):
        patch.setattr(session.OnnxNetwork, "__call__", kill_feeders)
        run_on_card("store", 2)
    assert run_on_card("store", 2).stored == 20


def test_a_feeders_own_error_reaches_the_user(run_on_card, monkeypatch):
    real = session.OnnxNetwork.__call__
    monkeypatch.setattr(session.OnnxNetwork, "__call__", lambda *a: real(*a) * float("nan"))
    with pytest.raises(JurisnerError, match="not numbers on cuda"):
        run_on_card("store", 2)
