from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument

from jurisner.cli import common


def evaluate(
    model: Annotated[str, Argument(help="A model folder, a checkpoint, or the word bundled.")],
    file: Annotated[Path, Argument(help="Labelled text: CoNLL or span JSONL.")],
    as_json: common.AsJson = False,
    device: common.Device = "auto",
) -> None:
    """Give entity-level precision, recall and F1.

    \b
    jurisner evaluate bundled test.jsonl
    """
    from jurisner.training import evaluation

    result = evaluation.evaluate(model, file, device=device)
    if as_json:
        common.print_json(asdict(result))
        return
    rows = [*result.labels.items(), ("micro", result.micro), ("macro", result.macro)]
    width = max(len(name) for name, _ in rows)
    print(f"{'':<{width}}  precision  recall      F1  entities")
    for name, score in rows:
        print(
            f"{name:<{width}}  {100 * score.precision:9.2f}  {100 * score.recall:6.2f}"
            f"  {100 * score.f1:6.2f}  {score.support:8,}"
        )
