from typing import Annotated

from typer import Option

from jurisner.cli import training_options as shared
from jurisner.cli.field_options import with_fields
from jurisner.cli.groups import option_group
from jurisner.sources.field_names import FieldChoices
from jurisner.training.options import ADAPTATION_TRAINING, AdaptationOptions, TrainingOptions

_ADAPTATION = {
    "words": Annotated[
        int | None, Option(min=1, help="Most words to study in an epoch.  [default: all]")
    ],
    "masked_share": Annotated[float, Option(help="Share of the words to hide.")],
    "next_sentence": Annotated[bool, Option(help="Also learn whether passages follow each other.")],
    "new_words": Annotated[int, Option(min=0, help="Frequent words to add to the vocabulary.")],
}


@option_group(
    "options",
    ADAPTATION_TRAINING,
    shared.TRAINING,
    without=("swap_share", "capitals_share", "outside_weight", "select"),
)
@option_group("adaptation", AdaptationOptions(), _ADAPTATION)
@with_fields
def adapt(
    *,
    unlabelled: shared.Unlabelled,
    base: shared.Base,
    out: shared.Out,
    exclude: shared.Exclude = None,
    fields: FieldChoices,
    adaptation: AdaptationOptions,
    options: TrainingOptions,
) -> None:
    """Continue pretraining an encoder on unlabelled rulings. Repeat the command to resume.

    \b
    jurisner adapt rulings/ --base neuralmind/bert-base-portuguese-cased \\
        --exclude dev.jsonl --exclude test.jsonl --out adapted
    """
    from jurisner.training.adaptation import adapt

    record = adapt(
        base=base,
        unlabelled=unlabelled,
        out=out,
        exclude=exclude or (),
        fields=fields,
        adaptation=adaptation,
        options=options,
    )
    before, *_, after = record.perplexity
    print(f"Held-out perplexity went from {before:,.2f} to {after:,.2f}. Saved in {out}.")
