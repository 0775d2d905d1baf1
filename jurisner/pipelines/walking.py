"""Walk the input, reading only the files that changed, and hand each record to the planner."""

import pickle
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from jurisner.documents import Document, text_hash
from jurisner.files import is_remote, locate
from jurisner.pipelines.planning import InputFile, Placed, Planner
from jurisner.sources.listing import printable
from jurisner.sources.outcomes import Failed, Read, Sealed, Skipped
from jurisner.sources.reader import READER_VERSION, Reader
from jurisner.store.ledger import OLDER_VERSION, Ledger
from jurisner.store.reports import RunLog

_COARSE_CLOCK_SECONDS = 3


@dataclass
class _Tally:
    file: InputFile
    stamp: str | None
    documents: int = 0
    undecided: int = 0
    skips: Counter[str] = field(default_factory=Counter)


class InputWalk:
    def __init__(self, reader: Reader, planner: Planner, ledger: Ledger, log: RunLog) -> None:
        self.failed_paths: set[str] = set()
        self._reader = reader
        self._planner = planner
        self._ledger = ledger
        self._log = log
        self._options = text_hash(repr((READER_VERSION, reader.choices)))[:8]
        self._waiting: dict[int, _Tally] = {}
        self._all_read = False

    def steps(self) -> Iterator[None]:
        """Yields wherever a wave may be committed."""
        with tempfile.TemporaryFile() as undecided:
            for path in self._reader.files():
                if isinstance(path, Failed):
                    self.failed_paths.add(path.source)
                    self._log.fail(path.source, path.reason)
                elif not self._is_unchanged(path):
                    yield from self._read(path, undecided)
            self._all_read = True
            undecided.seek(0)
            for _ in range(sum(tally.undecided for tally in self._waiting.values())):
                number, document = pickle.load(undecided)
                self._place(document, self._waiting[number], undecided)
                yield
            for tally in self._waiting.values():
                self._finish(tally)
            for name in self._ledger.left_with_older_versions():
                if self._is_unchanged(locate(name), count=-1):
                    yield from self._read(locate(name), undecided)

    def _is_unchanged(self, path: Path, *, count: int = 1) -> bool:
        """If so, its records go into the report `count` times."""
        stamp = self._stamp(path)
        if not (known := stamp and self._ledger.if_unchanged(printable(path), stamp)):
            return False
        self._log.report.unchanged += count * known[0]
        for reason, times in known[1].items():
            self._log.skip(reason, count * times)
        self._reader.bytes_read += int(stamp.partition(" ")[0]) if stamp else 0
        return True

    def _stamp(self, path: Path) -> str | None:
        stamps = [_stamp_of(file) for file in (path, *self._reader.companions.of(path))]
        return " ".join([*filter(None, stamps), self._options]) if all(stamps) else None

    def _read(self, path: Path, undecided: IO[bytes]) -> Iterator[None]:
        name = printable(path)
        # Stamped first, so that a change made during the reading shows next time.
        tally = _Tally(InputFile(self._ledger.begin(name), name), self._stamp(path))
        for outcome in self._reader.read_file(path):
            match outcome:
                case Failed(source, reason):
                    tally.stamp = None
                    self.failed_paths.add(name)
                    self._log.fail(source, reason)
                case Skipped(_, reason):
                    self._skip(tally, reason)
                    if isinstance(outcome, Sealed):
                        self._planner.seal(outcome, tally.file)
                case Read(document) if not document.text.strip():
                    self._skip(tally, "no text")
                case Read(document, whole_file, warning):
                    if warning:
                        self._log.warn(str(document.source), warning)
                    if whole_file:
                        self._planner.follow_file(document)
                    self._place(document, tally, undecided)
            yield
        if tally.undecided:
            self._waiting[tally.file.number] = tally
        else:
            self._finish(tally)

    def _place(self, document: Document, tally: _Tally, undecided: IO[bytes]) -> None:
        entitled = self._reader.choices.include_sealed
        placed = self._planner.place(
            document, tally.file, all_read=self._all_read, include_sealed=entitled
        )
        if placed is Placed.UNDECIDED:
            tally.undecided += 1
            pickle.dump((tally.file.number, document), undecided)
        elif placed in (Placed.DONE, Placed.OLDER):
            tally.documents += 1
            self._log.skip(OLDER_VERSION, placed is Placed.OLDER)
        else:
            self._skip(tally, placed.value)

    def _skip(self, tally: _Tally, reason: str) -> None:
        tally.skips[reason] += 1
        self._log.skip(reason)

    def _finish(self, tally: _Tally) -> None:
        if tally.stamp:
            self._ledger.finish(tally.file.number, tally.stamp, tally.documents, tally.skips)


def _stamp_of(path: Path) -> str | None:
    """Changes whenever the file does. None if that cannot be promised."""
    try:
        status = path.stat()
    except OSError:
        return None
    if is_remote(path):
        described = status.as_info()  # type: ignore[attr-defined]
        return (
            f"{status.st_size} {described.get('ETag') or described.get('etag')} {status.st_mtime}"
        )
    # Where times are kept in whole seconds, a second write may not move them.
    if not status.st_ctime_ns % 10**9 and time.time() - status.st_ctime < _COARSE_CLOCK_SECONDS:
        return None
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
