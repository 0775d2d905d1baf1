"""Run parsers in a process of their own, so that a crash or a hang costs one file."""

import contextlib
import importlib
import sys
import threading
from collections.abc import Iterator
from itertools import islice
from typing import Any

from jurisner.child_processes import GONE, Channel, Child
from jurisner.errors import InputError
from jurisner.sources import limits

_ROWS_A_REPLY = 64


class ParserProcess:
    """Started at first use, and again after it dies. It ends when its pipe closes."""

    def __init__(self) -> None:
        self._child: Child | None = None

    def close(self) -> None:
        if child := self._child:
            self._child = None
            child.close()

    def call(self, parser: str, *arguments: object) -> Iterator[Any]:
        """What `module:function` returns, or each thing that it yields."""
        is_finished = False
        try:
            kind, value = self._exchange((parser, arguments))
            while kind == "items":
                yield from value
                kind, value = self._exchange(None)
            is_finished = True
        finally:
            if not is_finished:
                self.close()
        if kind == "refused":
            raise InputError(value)

    def _exchange(self, request: object) -> tuple[str, Any]:
        self._child = child = self._child or Child(__name__)
        alarm = threading.Timer(limits.PARSER_SECONDS, child.process.kill)
        alarm.start()
        try:
            if request:
                child.send(request)
            reply: tuple[str, Any] = child.receive()
        except GONE:
            if alarm.finished.wait(0.05):
                raise InputError(
                    f"its parser hung for {limits.PARSER_SECONDS:g} s; save it again"
                ) from None
            raise InputError("its parser crashed; save it again, or as text") from None
        finally:
            alarm.cancel()
        return reply


def _replies(parser: str, arguments: tuple[Any, ...]) -> Iterator[tuple[str, Any]]:
    module, _, function = parser.partition(":")
    try:
        result = getattr(importlib.import_module(module), function)(*arguments)
        items = result if isinstance(result, Iterator) else iter([result])
        # Rows go in batches; a page may take seconds, and goes alone.
        while some := list(islice(items, _ROWS_A_REPLY if "workbook" in parser else 1)):
            yield "items", some
        yield "done", None
    except InputError as error:
        yield "refused", str(error)
    except MemoryError:
        yield "refused", f"its parser needs over {limits.PARSER_BYTES >> 30} GB; split it"
    except Exception as error:  # parsers share no base class for a damaged file
        yield "refused", f"damaged ({type(error).__name__}); save it again"


def _serve() -> None:
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):  # a lower limit is already set
            resource.setrlimit(resource.RLIMIT_DATA, (limits.PARSER_BYTES, limits.PARSER_BYTES))
    parent = Channel.to_parent()
    with contextlib.suppress(EOFError):
        while True:
            for reply in _replies(*parent.receive()):
                parent.send(reply)


if __name__ == "__main__":
    _serve()
