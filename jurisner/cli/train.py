from pathlib import Path
from typing import Annotated

from typer import Option

from jurisner.cli import training_options as shared
from jurisner.cli.groups import option_group
from jurisner.training.options import TrainingOptions


@option_group("options", TrainingOptions(), shared.TRAINING)
def train(
    base: shared.Base,
    train: shared.TrainFile,
    dev: shared.DevFile,
    out: shared.Out,
    options: TrainingOptions,
    word_vectors: Annotated[
        Path | None, Option(help="For --base lstm-crf: GloVe or word2vec, as text.")
    ] = None,
) -> None:
    """Fine-tune an encoder on labelled text. Repeat the command to resume.

    \b
    jurisner train --base neuralmind/bert-base-portuguese-cased \\
        --train train.conll --dev dev.conll --out teacher
    """
    from jurisner.training import finetune

    record = finetune.train(
        base=base, train=train, dev=dev, out=out, options=options, word_vectors=word_vectors
    )
    print(f"Best dev F1 {100 * record.best_f1:.2f}, saved in {out}.")
