"""Fine-tune a Hugging Face encoder on labelled text."""

from dataclasses import replace
from pathlib import Path

import torch

from jurisner.errors import InputError, UsageError
from jurisner.recognition.decoding import bio_tags
from jurisner.training.checkpoints import Checkpoint, load_checkpoint, longest_window
from jurisner.training.corpora import labels_in, read_corpus
from jurisner.training.lessons import gold_lesson
from jurisner.training.loop import Trainer, TrainingRecord
from jurisner.training.options import TrainingOptions


def train(
    *, base: str, train: Path, dev: Path, out: Path, options: TrainingOptions | None = None
) -> TrainingRecord:
    """Train `base` on the labels found in `train`, and keep in `out` the best epoch on `dev`."""
    options = options or TrainingOptions()
    examples, dev_examples = read_corpus(train), read_corpus(dev)
    labels = labels_in(examples)
    for path, found in ((train, labels), (dev, labels_in(dev_examples))):
        if not found:
            raise InputError(f"{path} has no entities. Give a corpus with labels other than O.")
    torch.manual_seed(options.seed)
    checkpoint = load_checkpoint(base, device=options.device, new_tags=bio_tags(labels))
    set_window(checkpoint, options.window)
    checkpoint.history.append(
        {"step": "train", "base": public_name(base), "data": [train.name], "epochs": options.epochs}
    )
    encoder = checkpoint.recognizer().encoder
    lessons = [gold_lesson(example, encoder, labels) for example in examples]
    return Trainer(checkpoint, lessons, dev_examples, dev_file=dev, out=out, options=options).run()


def set_window(checkpoint: Checkpoint, window: int | None) -> None:
    if window is None:
        return
    if window > (longest := longest_window(checkpoint.model)):
        raise UsageError(
            f"This model reads at most {longest} pieces, not {window}. Lower --window."
        )
    overlap = min(32, window // 4)
    checkpoint.settings = replace(checkpoint.settings, window=window, overlap=overlap)


def public_name(model: str | Path) -> str:
    """A hub name as it is, a folder without its path: model cards get published."""
    return Path(model).resolve().name if Path(model).exists() else str(model)
