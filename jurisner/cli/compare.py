from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def compare(
    grid: Annotated[Path, Argument(help="A TOML file in which each setting lists its values.")],
    out: Annotated[
        Path, Option(help="Folder for the runs, tables and plot; it resumes from there.")
    ],
    keep_models: Annotated[
        bool, Option("--keep-models", help="Keep each run's checkpoint.")
    ] = False,
) -> None:
    """Train and score every combination of models, settings, corpora and seeds.

    \b
    jurisner compare grid.toml --out comparison
    """
    from jurisner.training import comparison

    print(comparison.compare(grid, out=out, keep_models=keep_models), end="")
