import io
import os
from collections.abc import Iterator
from contextlib import chdir, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

from jurisner.cli import common
from jurisner.errors import UsageError

if TYPE_CHECKING:
    from jurisner.training.recipes import Step


def recipe(
    context: Context,
    file: Annotated[Path, Argument(help="A recipe in TOML.")],
    work: Annotated[Path, Option(help="Each step gets a folder in this one.")] = Path("work"),
    overrides: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="Change one of its variables. Repeatable."),
    ] = None,
) -> None:
    """Run the steps of a recipe that are not yet done.

    \b
    jurisner recipe recipes/bundled.toml --work work --set rulings=my-rulings
    """
    from jurisner.training.recipes import Ledger, read_recipe

    variables = {}
    for name, equals, value in (override.partition("=") for override in overrides or ()):
        if not equals:
            raise UsageError(f"--set {name!r} is not NAME=VALUE.")
        variables[name] = os.path.abspath(value) if os.path.exists(value) else value
    ledger = Ledger(work.absolute())
    steps = read_recipe(file, work=ledger.work, variables=variables)
    # All are parsed first, so that a slip in the last step does not wait hours to show.
    calls = [_parse(step, context.find_root(), file) for step in steps]
    with chdir(file.parent):
        for step, call in zip(steps, calls, strict=True):
            if (said := ledger.begin(step)) is None:
                common.tell(f"Step {step.name}: {step.command}.")
                with redirect_stdout(io.StringIO()) as output:
                    call.command.invoke(call)
                ledger.finish(step, said := output.getvalue())
            else:
                common.tell(f"Step {step.name} is already done.")
            print(f"[{step.name}]\n{said}", flush=True)


def _parse(step: "Step", root: Any, file: Path) -> Any:
    command = root.command
    for word in step.command.split():
        command = command.commands[word]
    try:
        return command.make_context(step.command, list(_arguments(step, command.params)))
    except Exception as error:  # typer keeps its parser's errors private
        cause = error.format_message() if hasattr(error, "format_message") else error
        raise UsageError(f"{file}, step {step.name}: {cause}") from error


def _arguments(step: "Step", parameters: list[Any]) -> Iterator[str]:
    """A step's keys are its command's options and arguments."""
    known = {each.opts[0].lstrip("-").replace("-", "_").lower(): each for each in parameters}
    if unknown := step.settings.keys() - known.keys():
        raise UsageError(f"{step.command} has no {min(unknown)!r}. It has: {', '.join(known)}.")
    positional = []
    for name, parameter in known.items():
        given = step.settings.get(name, [])
        for value in given if isinstance(given, list) else [given]:
            if not parameter.opts[0].startswith("--"):
                positional.append(str(value))
            elif parameter.is_flag and isinstance(value, bool):
                yield from parameter.opts if value else parameter.secondary_opts
            else:
                yield f"{parameter.opts[0]}={value}"
    yield from ("--", *positional)
