"""Pictures of how a training job went."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from jurisner.files import replacing


def draw_curves(
    folder: Path, *, losses: Sequence[Sequence[float]], dev_f1: Sequence[float]
) -> None:
    _draw(folder / "loss.png", losses, "Step", "Training loss", scale="log", marker="")
    if dev_f1:
        points = [(epoch, 100 * f1) for epoch, f1 in enumerate(dev_f1, 1)]
        _draw(folder / "f1.png", points, "Epoch", "Dev micro F1", scale="linear", marker="o")


def _draw(
    path: Path, points: Sequence[Sequence[float]], across: str, up: str, *, scale: str, marker: str
) -> None:
    figure = Figure(figsize=(6, 3.5), layout="constrained")
    axes = figure.subplots()
    axes.plot(*zip(*points, strict=True), marker=marker)
    axes.set(xlabel=across, ylabel=up, yscale=scale)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(alpha=0.3)
    with replacing(path) as partial:
        figure.savefig(partial, format="png", dpi=120)
