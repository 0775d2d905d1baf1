from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def export(
    checkpoint: Annotated[str, Argument(help="A token-classification model: folder or hub name.")],
    out: Annotated[Path, Option(help="The model folder to write.")],
    check: Annotated[
        Path | None,
        Option(help="Text to compare on.  [default: its dev corpus, or the bundled sample]"),
    ] = None,
    int8: Annotated[bool, Option(help="Quantise; otherwise the CPU graph is fp32.")] = True,
    open_cost: Annotated[
        float | None, Option(min=0, help="Log odds paid for each entity; choose it on dev data.")
    ] = None,
    overlap: Annotated[
        int | None, Option(min=0, help="Pieces that neighbouring windows share; fewer is faster.")
    ] = None,
    agreement: Annotated[
        float | None, Option(min=0, max=1, help="How far an entity's occurrences sway each other.")
    ] = None,
    notes: Annotated[Path | None, Option(help="Markdown to end the model card with.")] = None,
) -> None:
    """Turn a checkpoint into a model folder, if its graphs agree with it.

    \b
    jurisner export student --out my-model --check dev.jsonl
    """
    from jurisner.export import exporter

    done = exporter.export(
        checkpoint,
        out=out,
        check=check,
        int8=int8,
        open_cost=open_cost,
        overlap=overlap,
        agreement=agreement,
        notes=notes,
    )
    for result in done.checks:
        line = f"{result.graph}: {result.disagreement:.2%} of {result.mentions:,} mentions differ"
        if result.f1 is not None and result.torch_f1 is not None:
            line += f"; F1 {100 * result.f1:.2f} against {100 * result.torch_f1:.2f} in torch"
        print(line)
    print(f"Model {done.folder.fingerprint} is in {out}.")
