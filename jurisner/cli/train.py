from typing import Annotated

from typer import Option

from jurisner.cli import common
from jurisner.training.options import TrainingOptions

_DEFAULT = TrainingOptions()


def train(
    base: Annotated[str, Option(help="A Hugging Face encoder: its hub name or folder.")],
    train: common.TrainFile,
    dev: common.DevFile,
    out: common.CheckpointFolder,
    epochs: common.Epochs = _DEFAULT.epochs,
    learning_rate: common.LearningRate = _DEFAULT.learning_rate,
    batch_size: common.BatchSize = _DEFAULT.batch_size,
    batch_pieces: common.BatchPieces = _DEFAULT.batch_pieces,
    accumulate: common.Accumulate = _DEFAULT.accumulate,
    window: common.WindowPieces = _DEFAULT.window,
    freeze_embeddings: Annotated[
        bool, Option(help="Keep the word embeddings fixed: far faster with a large vocabulary.")
    ] = _DEFAULT.freeze_embeddings,
    mixed_precision: common.MixedPrecision = _DEFAULT.mixed_precision,
    seed: common.Seed = _DEFAULT.seed,
    device: common.Device = "auto",
) -> None:
    """Fine-tune an encoder on labelled text. Repeat the command to resume.

    \b
    jurisner train --base neuralmind/bert-base-portuguese-cased \\
        --train train.conll --dev dev.conll --out teacher
    """
    from jurisner.training import finetune

    options = TrainingOptions(
        epochs=epochs,
        learning_rate=learning_rate,
        batch_size=batch_size,
        batch_pieces=batch_pieces,
        accumulate=accumulate,
        window=window,
        freeze_embeddings=freeze_embeddings,
        mixed_precision=mixed_precision,
        seed=seed,
        device=device,
    )
    record = finetune.train(base=base, train=train, dev=dev, out=out, options=options)
    print(f"Best dev F1 {100 * record.best_f1:.2f}, saved in {out}.")
