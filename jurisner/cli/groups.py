"""Options that several commands share, declared once and passed as one object."""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any

Command = Callable[..., None]


def option_group(
    parameter: str, defaults: Any, options: Mapping[str, Any], *, without: tuple[str, ...] = ()
) -> Callable[[Command], Command]:
    """Shows the fields of the dataclass `defaults` as `options`, in the place of `parameter`."""
    shown = {name: option for name, option in options.items() if name not in without}

    def expand(command: Command) -> Command:
        @functools.wraps(command)
        def gathered(**given: Any) -> None:
            chosen = {name: given.pop(name) for name in shown if name in given}
            command(**given, **{parameter: dataclasses.replace(defaults, **chosen)})

        keyword = inspect.Parameter.KEYWORD_ONLY
        parameters = []
        for own in inspect.signature(command).parameters.values():
            if own.name != parameter:
                parameters.append(own.replace(kind=keyword))
                continue
            parameters += [
                inspect.Parameter(name, keyword, default=getattr(defaults, name), annotation=option)
                for name, option in shown.items()
            ]
        gathered.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        gathered.__annotations__ = {each.name: each.annotation for each in parameters}
        return gathered

    return expand
