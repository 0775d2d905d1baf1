"""Fine-tune a Hugging Face encoder on labelled text."""

from collections.abc import Sequence
from pathlib import Path

import torch

from jurisner.errors import InputError, UsageError
from jurisner.recognition.decoding import bio_tags
from jurisner.training.baselines.starting import ELMO, LSTM_CRF, new_baseline
from jurisner.training.checkpoints import load_checkpoint, public_name
from jurisner.training.corpora import labels_in, read_corpora, read_corpus
from jurisner.training.loop import Trainer, TrainingRecord
from jurisner.training.options import TrainingOptions
from jurisner.training.tagging_course import TaggingCourse


def train(
    *,
    base: str,
    train: Path | Sequence[Path],
    dev: Path,
    out: Path,
    options: TrainingOptions | None = None,
    word_vectors: Path | None = None,
) -> TrainingRecord:
    """Train `base` on the labels found in `train`, and keep in `out` the best epoch on `dev`."""
    options = options or TrainingOptions()
    (examples, names), dev_examples = read_corpora(train), read_corpus(dev)
    labels = labels_in(examples)
    for path, found in ((", ".join(names), labels), (dev, labels_in(dev_examples))):
        if not found:
            raise InputError(f"{path} has no entities. Give a corpus with labels other than O.")
    torch.manual_seed(options.seed)
    if base == LSTM_CRF:
        texts, tags = (example.text for example in examples), bio_tags(labels)
        checkpoint = new_baseline(
            texts, elmo=False, device=options.device, tags=tags, word_vectors=word_vectors
        )
    elif word_vectors or (base == ELMO and not Path(base).exists()):
        raise UsageError(
            "--word-vectors goes with --base lstm-crf. For an ELMo, run `adapt --base elmo` first, "
            "and give its folder as --base."
        )
    else:
        checkpoint = load_checkpoint(base, device=options.device, new_tags=bio_tags(labels))
    if checkpoint.is_baseline:
        options = options.for_a_baseline()
        if options.outside_weight != 1:
            raise UsageError(
                "A baseline's CRF scores whole sequences, so it takes no --outside-weight."
            )
    checkpoint.set_window(options.window)
    checkpoint.history.append(
        {"step": "train", "base": public_name(base), "data": names, "epochs": options.epochs}
    )
    course = TaggingCourse(
        checkpoint, examples, dev_examples, dev_file=dev, out=out, options=options
    )
    return Trainer(course, out=out, options=options).run()
