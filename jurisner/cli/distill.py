from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from jurisner.cli import common
from jurisner.training.options import STUDENT_TRAINING, StudentOptions, TrainingOptions

_STUDENT = StudentOptions()


def distill(
    unlabelled: Annotated[list[str], Argument(help="Rulings, as `run` reads them.")],
    teacher: Annotated[str, Option(help="A checkpoint from `train`.")],
    train: common.TrainFile,
    dev: common.DevFile,
    out: common.CheckpointFolder,
    cache: Annotated[
        Path | None, Option(help="Folder for the teacher's labels.  [default: OUT/cache]")
    ] = None,
    base: Annotated[str, Option(help="The BERT that the student starts from.")] = _STUDENT.base,
    layers: Annotated[int, Option(min=1, help="The student's layers.")] = _STUDENT.layers,
    vocabulary: Annotated[int, Option(min=100, help="Pieces to learn.")] = _STUDENT.vocabulary,
    words: Annotated[int, Option(min=1, help="Words for the teacher to label.")] = _STUDENT.words,
    gold_repeats: Annotated[
        int, Option(min=0, help="Times that the gold data appears in an epoch.")
    ] = _STUDENT.gold_repeats,
    epochs: common.Epochs = STUDENT_TRAINING.epochs,
    learning_rate: common.LearningRate = STUDENT_TRAINING.learning_rate,
    batch_size: common.BatchSize = STUDENT_TRAINING.batch_size,
    batch_pieces: common.BatchPieces = STUDENT_TRAINING.batch_pieces,
    accumulate: common.Accumulate = STUDENT_TRAINING.accumulate,
    window: common.WindowPieces = STUDENT_TRAINING.window,
    mixed_precision: common.MixedPrecision = STUDENT_TRAINING.mixed_precision,
    seed: common.Seed = STUDENT_TRAINING.seed,
    device: common.Device = "auto",
) -> None:
    """Teach a small, fast BERT from a teacher. Repeat the command to resume.

    \b
    jurisner distill rulings/ --teacher teacher \\
        --train train.jsonl --dev dev.jsonl --out student
    """
    from jurisner.training import distillation

    record = distillation.distill(
        teacher=teacher,
        unlabelled=unlabelled,
        train=train,
        dev=dev,
        out=out,
        cache=cache,
        student=StudentOptions(
            base=base, layers=layers, vocabulary=vocabulary, words=words, gold_repeats=gold_repeats
        ),
        options=TrainingOptions(
            epochs=epochs,
            learning_rate=learning_rate,
            batch_size=batch_size,
            batch_pieces=batch_pieces,
            accumulate=accumulate,
            window=window,
            mixed_precision=mixed_precision,
            seed=seed,
            device=device,
        ),
    )
    print(f"Best dev F1 {100 * record.best_f1:.2f}, saved in {out}.")
