"""Pictures of how a training job went."""

from collections.abc import Mapping, Sequence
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


def draw_bars(path: Path, series: Mapping[str, Mapping[str, float]], title: str) -> None:
    """A group of bars for each name in the series, and a bar in it for each series."""
    names = list(dict.fromkeys(name for values in series.values() for name in values))
    figure = Figure(figsize=(8, 1.5 + 0.2 * len(names) * (len(series) + 1)), layout="constrained")
    axes = figure.subplots()
    height = 0.85 / len(series)
    for at, (label, values) in enumerate(series.items()):
        places = [place + height * (at - (len(series) - 1) / 2) for place in range(len(names))]
        axes.barh(places, [values.get(name, 0) for name in names], height, label=label)
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.invert_yaxis()
    axes.set_xlabel(title)
    figure.legend(loc="outside upper left")
    figure.savefig(path, dpi=120)
