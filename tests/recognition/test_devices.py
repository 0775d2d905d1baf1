import pytest

from jurisner.errors import DeviceError
from jurisner.recognition import devices, session
from jurisner.recognition.recognizer import Recognizer
from jurisner.recognition.session import OnnxNetwork, load_recognizer
from jurisner.training.scoring import predict, score_spans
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


def test_the_path_for_processors_without_vnni_finds_the_same(recognizer, monkeypatch):
    monkeypatch.setattr(session, "has_vnni", lambda: False)
    texts = [ruling["text"] for ruling in RULINGS]
    assert predict(load_recognizer(device="cpu"), texts) == predict(recognizer, texts)


@pytest.mark.skipif(not devices.gpu_present(), reason="needs an NVIDIA GPU")
def test_the_gpu_agrees_with_the_cpu(recognizer):
    texts = [ruling["text"] for ruling in RULINGS]
    on_gpu = load_recognizer(device="cuda")
    assert on_gpu.network.device == "cuda"
    assert score_spans(predict(recognizer, texts), predict(on_gpu, texts)).micro.f1 > 0.98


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
