from pathlib import Path
from typing import Annotated

from typer import Option

from jurisner.cli import training_options as shared
from jurisner.cli.field_options import with_fields
from jurisner.cli.groups import option_group
from jurisner.sources.field_names import FieldChoices
from jurisner.training.options import STUDENT_TRAINING, StudentOptions, TrainingOptions

_STUDENT = {
    "base": Annotated[str, Option(help="The BERT to start from, or an earlier student.")],
    "layers": Annotated[int, Option(min=1, help="The student's layers.")],
    "feed_forward": Annotated[
        int | None, Option(min=1, help="Units in each feed-forward block.  [default: the base's]")
    ],
    "vocabulary": Annotated[int, Option(min=100, help="Pieces to learn.")],
    "adapt_words": Annotated[
        int, Option(min=0, help="Words to study by masked language modelling first.")
    ],
    "words": Annotated[int, Option(min=1, help="Words for the teacher to label.")],
    "arbiter": Annotated[
        str | None, Option(help="A slow, strong teacher, for the most doubtful passages only.")
    ],
    "arbiter_share": Annotated[
        float, Option(min=0, max=1, help="Share of the passages that the arbiter labels.")
    ],
    "gold_repeats": Annotated[
        int, Option(min=0, help="Times that the gold data appears in an epoch.")
    ],
}


@option_group(
    "options", STUDENT_TRAINING, shared.TRAINING, without=("freeze_embeddings", "freeze_layers")
)
@option_group("student", StudentOptions(), _STUDENT)
@with_fields
def distill(
    *,
    unlabelled: shared.Unlabelled,
    teacher: Annotated[list[str], Option(help="A checkpoint from `train`. Several are averaged.")],
    train: shared.TrainFile,
    dev: shared.DevFile,
    out: shared.Out,
    cache: Annotated[
        Path | None, Option(help="Folder for the teacher's labels.  [default: OUT/cache]")
    ] = None,
    exclude: shared.Exclude = None,
    fields: FieldChoices,
    student: StudentOptions,
    options: TrainingOptions,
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
        exclude=exclude or (),
        fields=fields,
        student=student,
        options=options,
    )
    print(f"Best dev F1 {100 * record.best_f1:.2f}, saved in {out}.")
