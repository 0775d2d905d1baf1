"""Train and score every combination in a grid, and tabulate the results."""

import json
import statistics
import time
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, fields
from itertools import product
from pathlib import Path
from typing import Any

from jurisner.documents import text_hash
from jurisner.errors import CollapseError, UsageError
from jurisner.files import empty_folder, replacing
from jurisner.progress import log
from jurisner.sources.text import read_text
from jurisner.spreadsheets import csv_lines
from jurisner.training.corpora import read_corpus
from jurisner.training.curves import draw_bars
from jurisner.training.evaluation import evaluate
from jurisner.training.finetune import train
from jurisner.training.options import TrainingOptions

Cell = dict[str, Any]

_OPTIONS = [option.name for option in fields(TrainingOptions)]
_AXES = ("corpus", "base", *_OPTIONS, "second_outside_weight")
_SPLITS = ("train", "dev", "test")


def compare(grid: Path, *, out: Path, keep_models: bool = False) -> str:
    """Gives the Markdown table, which is also in `out`. Finished runs are not repeated."""
    axes, corpora = _read_grid(grid)
    cells = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    for cell in cells:
        _options(cell)  # a wrong setting shows before any training
    shown = [name for name in axes if name != "seed" and len(axes[name]) > 1] or ["base"]
    contents = {
        name: text_hash(repr(list(map(read_corpus, paths)))) for name, paths in corpora.items()
    }
    results: dict[tuple[str, ...], list[dict[str, Any]]] = {}
    for number, cell in enumerate(cells, 1):
        log.info("Run %d of %d: %s", number, len(cells), cell)
        folder = (
            out / "runs" / text_hash(repr((sorted(cell.items()), contents[cell["corpus"]])))[:12]
        )
        if not (saved := folder / "result.json").exists():
            result = _run(cell, corpora[cell["corpus"]], folder / "models")
            with replacing(saved) as partial:
                partial.write_text(json.dumps({"settings": cell, **result}, indent=1))
        if not keep_models:
            empty_folder(folder / "models")
        results.setdefault(tuple(str(cell[name]) for name in shown), []).append(
            json.loads(saved.read_bytes())
        )
    return _report(shown, results, out)


def _read_grid(path: Path) -> tuple[dict[str, list[Any]], dict[str, list[Path]]]:
    try:
        table = tomllib.loads(read_text(path))
        corpora = {
            name: [path.parent / files[split] for split in _SPLITS]
            for name, files in table.pop("corpora").items()
        }
    except (tomllib.TOMLDecodeError, KeyError, TypeError, AttributeError) as error:
        raise UsageError(
            f"{path} must be TOML with [corpora.NAME] tables of train, dev and test: {error!r}."
        ) from error
    if "base" not in table or table.keys() - _AXES:
        raise UsageError(f"{path} needs `base`, and may have only: {', '.join(_AXES[1:])}.")
    axes = {
        name: values if isinstance(values, list) else [values] for name, values in table.items()
    }
    beside = [path.parent / base for base in axes["base"]]
    axes["base"] = [
        str(near) if near.is_dir() else base
        for base, near in zip(axes["base"], beside, strict=True)
    ]
    return axes | {"corpus": list(corpora)}, corpora


def _options(cell: Cell, **changes: Any) -> TrainingOptions:
    try:
        return TrainingOptions(**{name: cell[name] for name in _OPTIONS if name in cell} | changes)
    except TypeError as error:
        raise UsageError(f"A setting in {cell} has the wrong type: {error}.") from error


def _run(cell: Cell, corpus: Sequence[Path], folder: Path) -> dict[str, Any]:
    stages = [_options(cell)]
    if weight := cell.get("second_outside_weight"):
        stages.append(_options(cell, outside_weight=weight))
    model, seconds = cell["base"], 0.0
    try:
        for number, options in enumerate(stages, 1):
            stage = folder / str(number)
            seconds += train(
                base=model, train=corpus[0], dev=corpus[1], out=stage, options=options
            ).seconds
            model = str(stage)
    except CollapseError as error:  # a finding, not a fault
        return {"collapsed": str(error)}
    began = time.perf_counter()
    scores = evaluate(model, corpus[2], grammar=False, device=stages[0].device)
    return {
        "scores": asdict(scores),
        "training s": seconds,
        "prediction s": time.perf_counter() - began,
    }


def _figures(runs: Sequence[Mapping[str, Any]]) -> dict[str, list[float]]:
    figures: dict[str, list[float]] = {}
    for run in (run for run in runs if "scores" in run):
        scores = {name: run["scores"][name] for name in ("micro", "macro")} | run["scores"][
            "labels"
        ]
        own = {name: 100 * score["f1"] for name, score in scores.items()}
        for name, value in (
            own | {name: run[name] for name in ("training s", "prediction s")}
        ).items():
            figures.setdefault(name, []).append(value)
    return figures


def _report(
    shown: Sequence[str], results: Mapping[tuple[str, ...], list[dict[str, Any]]], out: Path
) -> str:
    figures = {settings: _figures(runs) for settings, runs in results.items()}
    measures = list(dict.fromkeys(name for own in figures.values() for name in own))

    def rows(apart: bool) -> Iterator[dict[str, object]]:
        for settings, runs in results.items():
            row: dict[str, object] = dict(zip(shown, settings, strict=True))
            row |= {"runs": len(runs), "collapsed": sum("collapsed" in run for run in runs)}
            for name in measures:
                values = figures[settings].get(name, [])
                mean = f"{statistics.fmean(values):.2f}" if values else ""
                spread = f"{statistics.stdev(values):.2f}" if len(values) > 1 else ""
                row |= (
                    {name: mean, f"{name} sd": spread}
                    if apart
                    else {name: " ± ".join(filter(None, (mean, spread)))}
                )
            yield row

    wide, joined = list(rows(apart=True)), list(rows(apart=False))
    lines: list[Sequence[object]] = [
        list(joined[0]),
        ["---"] * len(joined[0]),
        *(list(row.values()) for row in joined),
    ]
    table = "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)
    (out / "results.md").write_text(table, encoding="utf-8")
    (out / "results.csv").write_text("".join(csv_lines(wide, list(wide[0]))), encoding="utf-8")
    means = {
        ", ".join(settings): {
            n: statistics.fmean(v) for n, v in own.items() if not n.endswith(" s")
        }
        for settings, own in figures.items()
    }
    draw_bars(out / "f1.png", means, "Test F1")
    return table
