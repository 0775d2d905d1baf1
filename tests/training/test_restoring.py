from dataclasses import replace

import pytest

from jurisner.errors import ModelError, UsageError
from jurisner.export.exporter import export
from jurisner.recognition.model_folder import ModelFolder
from jurisner.training.checkpoints import load_checkpoint, load_language_model
from jurisner.training.finetune import train
from jurisner.training.scoring import predict, score_spans
from tests.helpers import RULINGS
from tests.toy import OPTIONS, save_base


@pytest.mark.parametrize("int8", [True, False])
def test_an_exported_bert_gives_its_checkpoint_back(toy, tmp_path, int8):
    export(toy.checkpoint, out=tmp_path, int8=int8)
    original, restored = load_checkpoint(toy.checkpoint), load_checkpoint(tmp_path)
    assert (restored.tags, restored.settings) == (original.tags, original.settings)
    assert restored.history == original.history != []
    weights = restored.model.state_dict()
    for name, exact in original.model.state_dict().items():
        assert (weights[name] - exact).abs().max() <= exact.abs().max() / 50, name


def test_the_bundled_model_tags_alike_in_torch(recognizer):
    texts, restored = [ruling["text"] for ruling in RULINGS], load_checkpoint("bundled")
    found = predict(restored.recognizer(), texts)
    assert score_spans(predict(recognizer, texts), found).micro.f1 > 0.97
    assert load_language_model("bundled").tokenizer.mask_token == "[MASK]"


def test_the_bundled_model_learns_new_labels(toy, tmp_path):
    options = replace(OPTIONS, epochs=1, learning_rate=5e-4)
    record = train(base="bundled", train=toy.train, dev=toy.dev, out=tmp_path, options=options)
    assert record.best_f1 > 0.8
    assert load_checkpoint(tmp_path).history[:-1] == ModelFolder.open().history


def test_another_architecture_is_refused_with_the_remedy(toy, tmp_path):
    base = save_base(tmp_path / "base", "xlm-roberta")
    train(base=str(base), train=toy.train, dev=toy.dev, out=tmp_path / "trained", options=OPTIONS)
    export(tmp_path / "trained", out=tmp_path / "model", int8=False)
    with pytest.raises(ModelError, match="Give the checkpoint that it was exported from"):
        load_checkpoint(tmp_path / "model")


def test_training_into_a_model_folder_is_refused(toy, toy_model):
    model = toy_model.path
    with pytest.raises(UsageError, match="holds an exported model"):
        train(base=str(model), train=toy.train, dev=toy.dev, out=model, options=OPTIONS)
