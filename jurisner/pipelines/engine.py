"""Run one step over many tasks as a Beam pipeline, and bring its summaries back.

The pipeline is one straight line, with counts and errors as data, because that is what every
runner executes alike. Only task descriptions and summaries travel through it, never text.
"""

import json
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.runners.runner import create_runner

from jurisner.errors import JurisnerError, UsageError

Task = TypeVar("Task")
Summary = dict[str, Any]

_FAILED = "failed"
_POLL_SECONDS = 0.5


class Engine:
    def __init__(self, beam_options: Sequence[str], *, scratch: Path) -> None:
        self._arguments = list(beam_options)
        self._scratch = scratch
        self.is_local = isinstance(self._runner(self._options()), FnApiRunner)

    def _options(self) -> PipelineOptions:
        return PipelineOptions(self._arguments)

    @staticmethod
    def _runner(options: PipelineOptions) -> Any:
        # Named outright: Beam's own default first tries to download Prism.
        if not (name := options.view_as(StandardOptions).runner):
            return FnApiRunner()
        try:
            return create_runner(name)
        except (ValueError, ImportError) as error:
            raise UsageError(f"Beam cannot start --runner={name}: {error}") from error

    def run(
        self,
        name: str,
        step: Callable[[Task], Summary],
        tasks: Sequence[Task],
        *,
        on_progress: Callable[[float], None] = lambda share: None,
    ) -> list[Summary]:
        """A summary for each task, in order. A runner may repeat a task, so steps must allow it."""
        if not tasks:
            return []
        options = self._options()
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            receipts = Path(folder)
            with (
                _polling(lambda: on_progress(len(list(receipts.iterdir())) / len(tasks))),
                beam.Pipeline(self._runner(options), options) as pipeline,
            ):
                _ = (
                    pipeline
                    | "Tasks" >> beam.Create(list(enumerate(tasks)))
                    | name >> beam.Map(_attempt, step=step, receipts=folder)
                    | "Summarise" >> beam.Map(_write_receipt, receipts=folder)
                )
            return _read_receipts(name, receipts, len(tasks))


def _attempt(
    numbered: tuple[int, Task], *, step: Callable[[Task], Summary], receipts: str
) -> tuple[str, Summary]:
    number, task = numbered
    # After one failure the rest would only wait for the same time-outs.
    if FileSystems.exists(FileSystems.join(receipts, _FAILED)):
        return "abandoned", {}
    try:
        return str(number), step(task)
    except (JurisnerError, OSError) as error:
        return _FAILED, {"error": str(error)}


def _write_receipt(named: tuple[str, Summary], *, receipts: str) -> None:
    name, summary = named
    with FileSystems.create(FileSystems.join(receipts, name)) as file:
        file.write(json.dumps(summary).encode())


def _read_receipts(name: str, receipts: Path, count: int) -> list[Summary]:
    if (receipts / _FAILED).exists():
        raise JurisnerError(json.loads((receipts / _FAILED).read_bytes())["error"])
    try:
        return [json.loads((receipts / str(number)).read_bytes()) for number in range(count)]
    except FileNotFoundError:
        raise JurisnerError(
            f"The runner ended the step {name} with work undone. "
            "Check that every worker sees the store at the same path."
        ) from None


@contextmanager
def _polling(action: Callable[[], None]) -> Iterator[None]:
    done = threading.Event()

    def repeat() -> None:
        while not done.wait(_POLL_SECONDS):
            action()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
