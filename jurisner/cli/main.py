"""The `jurisner` program: its commands, its logging and its exit statuses."""

import gc
import logging
import os
import sys
from typing import Annotated, Literal

import typer

import jurisner
from jurisner.cli import (
    adapt,
    cite,
    compare,
    data,
    demo,
    distill,
    dump,
    evaluate,
    export,
    forget,
    recipe,
    reindex,
    run,
    search,
    serve,
    show,
    status,
    tag,
    top,
    train,
)
from jurisner.cli.common import COULD_NOT_FINISH, WRONG_USAGE, tell
from jurisner.errors import JurisnerError, UsageError
from jurisner.indexing import clients
from jurisner.progress import log

# Plain help starts faster, and plain tracebacks show no variables, which hold documents.
app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    demo.demo,
    tag.tag,
    run.run,
    search.search,
    top.top,
    cite.cite,
    show.show,
    dump.dump,
    serve.serve,
    status.status,
    reindex.reindex,
    forget.forget,
    adapt.adapt,
    train.train,
    distill.distill,
    evaluate.evaluate,
    export.export,
    recipe.recipe,
    compare.compare,
):
    app.command()(command)
app.add_typer(data.data, name="data")

_TRAINING_PACKAGES = {
    "torch",
    "transformers",
    "onnx",
    "seqeval",
    "sympy",
    "matplotlib",
    "rapidfuzz",
}


def _show_version(asked: bool) -> None:
    if asked:
        print(jurisner.__version__)
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
    log_format: Annotated[
        Literal["text", "json"],
        typer.Option(envvar="JURISNER_LOG_FORMAT", help="Of standard error."),
    ] = "text",
) -> None:
    """Turn Brazilian court documents into searchable entities. Start with: jurisner demo"""
    os.environ["JURISNER_LOG_FORMAT"] = log_format


class _ToStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Other libraries warn of faults that we retry or explain ourselves.
        if record.name.startswith(("jurisner", "apache_beam.")):
            tell(record.getMessage(), record.levelname.lower())


def main() -> None:
    logging.basicConfig(handlers=[_ToStandardError()], force=True)
    log.setLevel(logging.INFO)
    clients.skip_extras()
    gc.set_threshold(50_000)  # mentions are many and form no cycles, so frequent sweeps only cost
    # Output is UTF-8 even under cron's bare locale.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        app(prog_name="jurisner")
    except (JurisnerError, OSError) as error:
        tell(f"Error: {error}", "error")
        sys.exit(WRONG_USAGE if isinstance(error, UsageError) else COULD_NOT_FINISH)
    except ModuleNotFoundError as error:
        if (package := str(error.name).partition(".")[0]) not in _TRAINING_PACKAGES:
            raise
        tell(f"Error: this needs {package}. In the project's folder: pip install '.[train]'")
        sys.exit(COULD_NOT_FINISH)
