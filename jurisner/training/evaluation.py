"""Score a checkpoint or an exported model on a labelled corpus."""

from pathlib import Path

from jurisner.errors import InputError
from jurisner.progress import log
from jurisner.recognition.model_folder import is_model_folder
from jurisner.recognition.recognizer import Recognizer
from jurisner.recognition.session import load_recognizer
from jurisner.training.corpora import labels_in, read_corpus
from jurisner.training.scoring import Evaluation, evaluate_recognizer


def evaluate(model: str | Path, corpus: Path, *, device: str = "auto") -> Evaluation:
    """`model` is a model folder, a checkpoint, or the word `bundled`."""
    examples = read_corpus(corpus)
    if not (labels := labels_in(examples)):
        raise InputError(f"{corpus} has no entities to score against.")
    recognizer = _load(model, device)
    if unknown := sorted(set(labels) - set(recognizer.decoder.labels)):
        log.warning(
            "The model has no label %s: those entities count as missed.", ", ".join(unknown)
        )
    return evaluate_recognizer(recognizer, examples)


def _load(model: str | Path, device: str) -> Recognizer:
    if is_model_folder(model):
        return load_recognizer(model, device=device)
    from jurisner.training.checkpoints import load_checkpoint  # only a checkpoint needs torch

    return load_checkpoint(model, device=device).recognizer()
