"""What `adapt`, `train` and `distill` share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from jurisner.cli import common

Unlabelled = Annotated[list[str], Argument(help="Rulings, as `run` reads them.")]
Exclude = Annotated[
    list[Path] | None,
    Option(help="A dev or test corpus: rulings that overlap it are left out. Repeatable."),
]
Base = Annotated[
    str, Option(help="A Hugging Face encoder, by hub name or folder; `bundled`; or a baseline.")
]
TrainFile = Annotated[list[Path], Option(help="Labelled text to learn from. Repeatable.")]
DevFile = Annotated[Path, Option(help="Labelled text on which the best epoch is chosen.")]
Out = Annotated[Path, Option(help="Folder for the checkpoint; the job resumes from it.")]

TRAINING = {
    "epochs": Annotated[int, Option(help="Passes over the data.")],
    "learning_rate": Annotated[
        float | None, Option(help="The peak. Unless shown: 5e-5, or 3e-3 for a baseline.")
    ],
    "batch_size": Annotated[int, Option(help="Most windows in a batch.")],
    "batch_pieces": Annotated[int, Option(help="Most pieces in a batch.")],
    "accumulate": Annotated[int, Option(help="Batches in one optimiser step.")],
    "window": Annotated[int | None, Option(help="Pieces that the model reads at once.")],
    "swap_share": Annotated[
        float, Option(help="Share of entities swapped for others of their label in each epoch.")
    ],
    "capitals_share": Annotated[
        float, Option(help="Share of the text put in capitals in each epoch.")
    ],
    "outside_weight": Annotated[float, Option(help="Weight of the tag O in the loss.")],
    "select": Annotated[
        Literal["exact", "overlap", "words"], Option(help="The dev score that chooses the epoch.")
    ],
    "freeze_embeddings": Annotated[
        bool, Option(help="Keep the word embeddings fixed: far faster with a large vocabulary.")
    ],
    "freeze_layers": Annotated[
        int, Option(min=0, help="Keep this many of the lowest layers fixed, and the embeddings.")
    ],
    "mixed_precision": Annotated[bool, Option(help="Use 16 bits where the hardware has them.")],
    "seed": Annotated[int, Option(min=0, help="Seed of every random choice.")],
    "device": common.Device,
}
