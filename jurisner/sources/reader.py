"""Read files, folders and globs as a stream of outcomes."""

import io
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from jurisner.errors import InputError
from jurisner.progress import log
from jurisner.sources.field_names import FieldChoices
from jurisner.sources.file_reading import FileReading
from jurisner.sources.isolation import ParserProcess
from jurisner.sources.kinds import STANDARD_INPUT
from jurisner.sources.listing import list_files, printable, resolve_inputs
from jurisner.sources.outcomes import Failed, Outcome, Read, Skipped
from jurisner.sources.stj_archive import Companions
from jurisner.sources.unpacking import Allowance, buffered

READER_VERSION = 1
"""Raised when a file would be read otherwise, so that the next run reads unchanged files again."""
_MAPPINGS_SHOWN = 20


class Reader:
    """Iterates over every record of `inputs`, holding one at a time. A bad one stops nothing."""

    def __init__(
        self,
        inputs: Iterable[str | Path],
        choices: FieldChoices | None = None,
        *,
        outside: Path | None = None,
    ) -> None:
        self.roots = dict.fromkeys(resolve_inputs(inputs))
        self.choices = choices or FieldChoices()
        self.companions = Companions()
        self.bytes_read = 0
        self.outside = outside
        self._parsers = ParserProcess()
        self._mappings: set[str] = set()

    def close(self) -> None:
        self._parsers.close()

    def __iter__(self) -> Iterator[Outcome]:
        with closing(self):
            for path in self.files():
                yield from [path] if isinstance(path, Failed) else self.read_file(path)

    def files(self) -> Iterator[Path | Failed]:
        """Without the metadata files that are read with the texts that they describe."""
        files = list_files(self.roots, outside=self.outside)
        return (
            f
            for f in files
            if isinstance(f, Failed) or f in self.roots or not self.companions.is_one(f)
        )

    def total_bytes(self) -> int:
        return sum(
            f.stat().st_size for f in self.files() if not isinstance(f, Failed) and f.is_file()
        )

    def read_file(self, path: Path) -> Iterator[Outcome]:
        name, before = printable(path), self.bytes_read
        if path in self.roots and self.companions.is_one(path):
            yield Skipped(name, "metadata, which is read with the texts beside it")
            return
        try:
            if not path.is_file():
                raise InputError("not a regular file, or a link to nothing")
            size = path.stat().st_size
            reading = FileReading(
                self.choices, self._parsers, Allowance(size), self.companions.descriptions(path)
            )
            with path.open("rb") as file:
                stream = file if isinstance(file, io.BufferedReader) else io.BufferedReader(file)
                for outcome in self._announced(reading.outcomes(stream, name), name):
                    self.bytes_read = max(self.bytes_read, before + file.tell())
                    yield outcome
            self.bytes_read = before + size
        except InputError as error:
            yield Failed(name, str(error))
        except OSError as error:
            yield Failed(name, f"cannot be read: {error.strerror or error}")

    def read_stream(self, stream: io.BufferedIOBase) -> Iterator[Outcome]:
        """A stream has no name to go by: it is one text unless its first bytes say otherwise."""
        reading = FileReading(self.choices, self._parsers, Allowance(2**30), {})
        with closing(self):
            yield from self._announced(
                reading.outcomes(buffered(stream), STANDARD_INPUT), STANDARD_INPUT
            )

    def _announced(self, outcomes: Iterable[Outcome], name: str) -> Iterator[Outcome]:
        for outcome in outcomes:
            mapping = outcome.mapping if isinstance(outcome, Read) else None
            if mapping and mapping not in self._mappings and len(self._mappings) < _MAPPINGS_SHOWN:
                self._mappings.add(mapping)
                log.info("Fields in %s - %s", name, mapping)
            yield outcome
