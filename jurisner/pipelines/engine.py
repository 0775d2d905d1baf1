"""Run one step over many tasks as a Beam pipeline, and bring its summaries back.

The pipeline is one straight line, with counts and errors as data, because that is what every
runner executes alike. Only task descriptions and summaries travel through it, never text.
"""

import json
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import apache_beam as beam

from jurisner.errors import JurisnerError
from jurisner.files import empty_folder, locate, make_folder, replacing
from jurisner.pipelines.runners import Runner

Task = TypeVar("Task")
Summary = dict[str, Any]

_FAILED = "failed"
_POLL_SECONDS = 0.5


class Engine:
    def __init__(self, beam_options: Sequence[str], *, scratch: Path, device: str = "cpu") -> None:
        self._runner = Runner(beam_options, device=device)
        self._scratch = scratch
        self._starting = threading.Lock()
        self.is_local = self._runner.is_local

    def close(self) -> None:
        self._runner.close()

    def run(
        self,
        name: str,
        step: Callable[[Task], Summary],
        tasks: Sequence[Task],
        *,
        at_once: Callable[[], int] = lambda: 1,
        on_progress: Callable[[float], None] = lambda share: None,
    ) -> list[Summary]:
        """A summary for each task, in order. A runner may repeat a task, so steps must allow it.

        Each worker asks `at_once` how many tasks it may overlap, for a step that mostly waits.
        """
        if not tasks:
            return []
        receipts = self._scratch / f"receipts-{uuid.uuid4().hex[:12]}"
        make_folder(receipts)
        try:
            with self._starting:
                runner, options = self._runner.start()
            pipeline = beam.Pipeline(runner, options)
            _ = (
                pipeline
                | "Tasks" >> beam.Create(list(enumerate(tasks)))
                | name >> beam.ParDo(_Attempts(step, at_once, str(receipts)))
            )
            with _polling(lambda: on_progress(len(list(receipts.glob("[0-9]*"))) / len(tasks))):
                result = pipeline.run()
                result.wait_until_finish()
            if client := getattr(result, "client", None):  # Dask's runner leaves it open
                client.close()
        except Exception as error:
            if self.is_local:
                raise
            raise JurisnerError(
                f"The runner failed in the step {name}: {type(error).__name__}: "
                f"{str(error)[:500]}\n"
                "What was committed is safe; mend the cause and run again."
            ) from error
        summaries = _read_receipts(name, receipts, len(tasks))
        empty_folder(receipts)
        return summaries


class _Attempts(beam.DoFn):  # type: ignore[misc]
    """Leaves a receipt for each task."""

    def __init__(
        self, step: Callable[[Any], Summary], at_once: Callable[[], int], receipts: str
    ) -> None:
        super().__init__()
        self._step = step
        self._at_once = at_once
        self._receipts = receipts

    def start_bundle(self) -> None:
        self._room = self._at_once()
        self._pool = ThreadPoolExecutor(self._room)
        self._running: set[Future[None]] = set()

    def process(self, numbered: tuple[int, Any]) -> None:
        if self._room == 1:  # on this thread, which Ctrl-C can reach
            self._attempt(*numbered)
        else:
            self._wait_for_fewer_than(self._room)
            self._running.add(self._pool.submit(self._attempt, *numbered))

    def finish_bundle(self) -> None:
        self._wait_for_fewer_than(1)
        self._pool.shutdown()

    def _wait_for_fewer_than(self, count: int) -> None:
        try:
            while len(self._running) >= count:
                finished, self._running = wait(self._running, return_when=FIRST_COMPLETED)
                for attempt in finished:
                    attempt.result()
        except BaseException:
            self._pool.shutdown()  # nothing may write once the run has let go of the store
            raise

    def _attempt(self, number: int, task: object) -> None:
        receipts = locate(self._receipts)
        # After one failure the rest would only wait for the same time-outs.
        if (receipts / _FAILED).exists():
            return
        try:
            name, summary = str(number), self._step(task)
        except (JurisnerError, OSError) as error:
            name, summary = _FAILED, {"error": str(error)}
        with replacing(receipts / name) as partial:
            partial.write_text(json.dumps(summary))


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
