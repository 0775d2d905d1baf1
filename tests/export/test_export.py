import shutil

import onnx
import pytest

from jurisner.errors import ModelError, UsageError
from jurisner.export import quantise, verify
from jurisner.export.convert import fused_attention_count
from jurisner.export.exporter import export
from jurisner.recognition.model_folder import ModelFolder
from jurisner.recognition.recognizer import Recognizer
from jurisner.recognition.session import OnnxNetwork, load_recognizer
from jurisner.training.checkpoints import load_checkpoint
from jurisner.training.evaluation import evaluate
from jurisner.training.finetune import train
from jurisner.training.scoring import predict, score_spans
from tests.helpers import RULINGS, write_jsonl
from tests.toy import OPTIONS, records, save_base


def graph(folder, device):
    return onnx.load(folder.graph(device), load_external_data=False)


def test_the_folder_is_complete_fused_and_as_good(toy, toy_model):
    card = (toy_model.path / "README.md").read_text(encoding="utf-8")
    assert toy_model.fingerprint in card
    assert "mentions in dev.jsonl" in card
    assert str(toy.folder) not in card
    assert (toy_model.labels, toy_model.settings.window) == (["DROGA", "JUIZ"], 32)
    cpu, gpu = graph(toy_model, "cpu"), graph(toy_model, "cuda")
    assert fused_attention_count(cpu) == fused_attention_count(gpu) == 2
    assert "QAttention" in {node.op_type for node in cpu.graph.node}
    assert onnx.TensorProto.FLOAT16 in {tensor.data_type for tensor in gpu.graph.initializer}
    assert evaluate(toy_model.path, toy.dev).micro.f1 > 0.95


@pytest.mark.parametrize("model_type", ["xlm-roberta", "distilbert", "electra"])
def test_other_architectures(toy, tmp_path, model_type):
    base = save_base(tmp_path / "base", model_type)
    train(base=str(base), train=toy.train, dev=toy.dev, out=tmp_path / "trained", options=OPTIONS)
    done = export(tmp_path / "trained", out=tmp_path / "model", check=toy.dev)
    assert [check.f1 > 0.9 for check in done.checks] == [True, True]


@pytest.mark.parametrize(("labelled", "message"), [(True, "may lose"), (False, "disagrees")])
def test_a_lossy_export_is_refused(toy, toy_model, tmp_path, monkeypatch, labelled, message):
    real = quantise._quantised_tables

    def coarse(model):
        return {name: (rows // 120, scales) for name, (rows, scales) in real(model).items()}

    monkeypatch.setattr(quantise, "_quantised_tables", coarse)
    plain = write_jsonl(tmp_path / "plain.jsonl", [{"text": r["text"]} for r in records(9, seed=6)])
    check, out = toy.dev if labelled else plain, shutil.copytree(toy_model.path, tmp_path / "model")
    with pytest.raises(ModelError, match=message):
        export(toy.checkpoint, out=out, check=check)
    assert ModelFolder.open(out).fingerprint == toy_model.fingerprint
    exact = export(toy.checkpoint, out=out, check=check, int8=False)
    assert exact.checks[0].disagreement == 0
    assert exact.folder.fingerprint != toy_model.fingerprint


def test_smoothing_saves_a_model_with_outliers(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(quantise, "_SMALL_MATRIX_COLUMNS", 16)
    checkpoint = load_checkpoint(toy.checkpoint)
    for layer in checkpoint.model.bert.encoder.layer:
        # A huge channel that nothing reads leaves the torch model's other channels as they were.
        layer.intermediate.dense.bias.data[0] = 3000
        layer.output.dense.weight.data[:, 0] = 0
    checkpoint.save(tmp_path)

    def error(name):
        folder = export(tmp_path, out=tmp_path / name, check=toy.dev).folder
        pair = (checkpoint.recognizer(), load_recognizer(folder, device="cpu"))
        exact, rounded = (next(r.word_probabilities([RULINGS[0]["text"]])) for r in pair)
        return abs(exact - rounded).mean()

    with_smoothing = error("smoothed")
    monkeypatch.setattr(quantise, "find_divisors", lambda *_: {})
    monkeypatch.setattr(verify, "MAX_F1_LOSS", 1)
    assert with_smoothing < error("plain") / 2


def test_no_two_products_can_saturate_sixteen_bits(toy_model):
    tensors = onnx.load(toy_model.graph("cpu")).graph.initializer
    matrices = [onnx.numpy_helper.to_array(t) for t in tensors if t.name.endswith("_quantized")]
    assert toy_model.weight_bits == 7
    assert 2 * 255 * max(abs(matrix.astype(int)).max() for matrix in matrices) < 2**15


def test_a_folder_that_names_no_weight_bits_is_guarded(toy_model, tmp_path):
    older = shutil.copytree(toy_model.path, tmp_path / "model")
    folder = ModelFolder.seal(older, list(toy_model.tags), toy_model.settings)
    assert (folder.weight_bits, folder.fingerprint) == (8, toy_model.fingerprint)


def test_other_files_are_not_overwritten(toy):
    with pytest.raises(UsageError, match="not a model folder"):
        export(toy.checkpoint, out=toy.checkpoint)


def test_the_bundled_gpu_graph_agrees_on_padded_batches(recognizer):
    folder = ModelFolder.open()
    assert (
        fused_attention_count(graph(folder, "cuda"))
        == fused_attention_count(graph(folder, "cpu"))
        > 0
    )
    network = OnnxNetwork(folder.graph("cuda"), device="cpu")
    network.batch_pieces, network.batch_rows = 4096, 64
    batched = Recognizer(network, folder.tokenizer(), folder.tags, folder.settings)
    texts = [ruling["text"][: 100 * (n + 1)] for n, ruling in enumerate(RULINGS)]
    assert score_spans(predict(recognizer, texts), predict(batched, texts)).micro.f1 > 0.97
