import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from jurisner.errors import DeviceError
from jurisner.recognition import devices, session
from jurisner.recognition.model_folder import ModelFolder
from jurisner.recognition.recognizer import Recognizer
from jurisner.recognition.session import OnnxNetwork, load_recognizer
from jurisner.training.corpora import read_corpus
from jurisner.training.scoring import predict, score, score_spans
from tests.helpers import RULINGS
from tests.toy import records


def test_without_a_gpu_cuda_fails_and_auto_takes_the_cpu(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with pytest.raises(DeviceError, match="no NVIDIA GPU"):
        load_recognizer(device="cuda")
    assert load_recognizer(device="auto").network.device == "cpu"


@pytest.mark.skipif(devices.gpu_present(), reason="needs a machine where CUDA cannot start")
@pytest.mark.parametrize("device", ["auto", "cuda"])
def test_an_unusable_gpu_never_falls_back(monkeypatch, capfd, device):
    monkeypatch.setattr(devices, "gpu_present", lambda: True)
    with pytest.raises(DeviceError, match="--device cpu"):
        load_recognizer(device=device)
    assert capfd.readouterr().out == ""


def test_the_guard_against_saturation_changes_nothing_with_seven_bits(recognizer, monkeypatch):
    monkeypatch.setattr(session, "has_vnni", lambda: False)
    folder = ModelFolder.open()
    assert folder.weight_bits == 7
    guarded = load_recognizer(replace(folder, weight_bits=8), device="cpu")
    texts = [ruling["text"] for ruling in RULINGS]
    assert predict(guarded, texts) == predict(recognizer, texts)


@pytest.mark.skipif(not devices.gpu_present(), reason="needs an NVIDIA GPU")
def test_the_gpu_agrees_with_the_cpu(recognizer):
    texts = [ruling["text"] for ruling in RULINGS]
    on_gpu = load_recognizer(device="cuda")
    assert on_gpu.network.device == "cuda"
    assert score_spans(predict(recognizer, texts), predict(on_gpu, texts)).micro.f1 > 0.98


@pytest.mark.skipif(not devices.gpu_present(), reason="needs an NVIDIA GPU")
def test_the_gpu_scores_as_the_cpu_does(recognizer, public_data):
    dev = read_corpus(public_data / "lener-br/spans/dev.jsonl")
    on_cpu, on_gpu = (
        score(dev, predict(each, [example.text for example in dev])).micro.f1
        for each in (recognizer, load_recognizer(device="cuda"))
    )
    assert on_gpu == pytest.approx(on_cpu, abs=0.003)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_every_layer_runs_fused_on_the_device(device, tmp_path):
    if device == "cuda" and not devices.gpu_present():
        pytest.skip("needs an NVIDIA GPU")
    options = session.ort.SessionOptions()
    options.enable_profiling, options.profile_file_prefix = True, str(tmp_path / "profile")
    start = session._cuda_session if device == "cuda" else session._cpu_session
    running = start(ModelFolder.open().graph("cuda"), options)
    running.run(None, {each.name: np.ones((2, 8), np.int64) for each in running.get_inputs()})
    events = json.loads(Path(running.end_profiling()).read_text())
    nodes = [event["args"] for event in events if "provider" in event.get("args", {})]
    heavy = [n for n in nodes if re.search("Attention|MatMul|Gemm|Gelu|Norm", n["op_name"])]
    assert {node["provider"] for node in heavy} == {f"{device.upper()}ExecutionProvider"}
    assert sum(node["op_name"] == "Attention" for node in heavy) == 6


def test_running_out_of_memory_shrinks_the_batch(toy_model, monkeypatch):
    """The fp16 graph on the CPU, behind a session with room for 100 pieces."""
    network = OnnxNetwork(toy_model.graph("cuda"), device="cpu")
    network.batch_pieces, network.batch_rows = 1000, 100
    recognizer = Recognizer(network, toy_model.tokenizer(), toy_model.tags, toy_model.settings)
    texts = [record["text"] for record in records(30, seed=3)]
    expected, real = predict(recognizer, texts), network._session.run

    def cramped(names, inputs):
        if inputs["input_ids"].size > 100:
            raise RuntimeError("BFCArena::AllocateRawInternal Failed to allocate memory")
        return real(names, inputs)

    monkeypatch.setattr(network._session, "run", cramped)
    assert predict(recognizer, texts) == expected
    assert network.batch_pieces < 200
