from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from jurisner.cli import common


def evaluate(
    model: Annotated[str, Argument(help="A model folder, a checkpoint, or the word bundled.")],
    file: Annotated[Path, Argument(help="Labelled text.")],
    train: Annotated[
        Path | None, Option(help="The training corpus, to score seen and unseen entities apart.")
    ] = None,
    html: Annotated[Path | None, Option(help="Write a page of the errors in context.")] = None,
    grammar: Annotated[
        bool, Option(help="Also score the citations that the grammar adds, as `tag` does.")
    ] = True,
    as_json: common.AsJson = False,
    device: common.Device = "auto",
) -> None:
    """Give entity-level precision, recall and F1.

    \b
    jurisner evaluate bundled dev.jsonl --train train.jsonl --html errors.html
    """
    from jurisner.training import evaluation

    result = evaluation.evaluate(
        model, file, train=train, html=html, grammar=grammar, device=device
    )
    if as_json:
        common.print_json({name: part for name, part in asdict(result).items() if part is not None})
        return
    totals = {
        name: getattr(result, name)
        for name in ("micro", "macro", "overlap", "words", "seen", "unseen")
    }
    rows = [*result.labels.items(), *((name, s) for name, s in totals.items() if s)]
    width = max(len(name) for name, _ in rows)
    print(f"{'':<{width}}  precision  recall      F1   support")
    for name, score in rows:
        print(
            f"{name:<{width}}  {100 * score.precision:9.2f}  {100 * score.recall:6.2f}"
            f"  {100 * score.f1:6.2f}  {score.support:8,}"
        )
    if result.interval:
        low, high = result.interval
        print(f"95% interval of micro F1: {100 * low:.2f} to {100 * high:.2f}")
