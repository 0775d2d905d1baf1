"""Progress on standard error: a bar on a terminal, an occasional line in a log."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

log = logging.getLogger("jurisner")

_SECONDS_BETWEEN_LINES = 30


class Reporter(Protocol):
    def __call__(self, done: float, note: str = "") -> None: ...


@contextmanager
def progress(title: str, total: float) -> Iterator[Reporter]:
    """Yields a function that takes the amount done so far. Silent unless INFO logs are on."""
    if not (sys.stderr.isatty() and log.isEnabledFor(logging.INFO)):
        last_line = time.monotonic()

        def write_line(done: float, note: str = "") -> None:
            nonlocal last_line
            if time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
                last_line = time.monotonic()
                log.info("%s: %.0f%% %s", title, 100 * done / max(total, 1), note)

        yield write_line
        return

    from rich.console import Console
    from rich.progress import Progress, TextColumn

    columns = (*Progress.get_default_columns(), TextColumn("{task.fields[note]}", markup=False))
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task(title, total=total, note="")
        yield lambda done, note="": bar.update(task, completed=done, note=note)
