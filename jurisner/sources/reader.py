"""Read any supported input as a stream of outcomes."""

import gzip
import io
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, cast

from jurisner.documents import Document, text_hash
from jurisner.errors import InputError
from jurisner.sources.fields import checked_text, read_record
from jurisner.sources.json_lines import read_json_lines
from jurisner.sources.listing import list_files, printable, resolve_inputs
from jurisner.sources.outcomes import Failed, Outcome, Read
from jurisner.sources.parquet import read_parquet
from jurisner.sources.text import MAX_RECORD_BYTES, document_text

RecordFormat = Callable[[IO[bytes], str], Iterator[tuple[str, object] | Failed]]

_RECORD_FORMATS: dict[str, RecordFormat] = {
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
    ".json": read_json_lines,
    ".parquet": read_parquet,
}
_GZIP_MAGIC = b"\x1f\x8b"
_JSON_OBJECT_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"')


class Reader:
    """Iterates over every record of `inputs`, holding one at a time. A bad one stops nothing."""

    def __init__(
        self,
        inputs: Iterable[str | Path],
        *,
        include_sealed: bool = False,
        outside: Path | None = None,
    ) -> None:
        self._roots = resolve_inputs(inputs)
        self._include_sealed = include_sealed
        self._outside = outside
        self.bytes_read = 0

    def total_bytes(self) -> int:
        files = list_files(self._roots, outside=self._outside)
        return sum(os.path.getsize(f) for f in files if isinstance(f, Path) and os.path.isfile(f))

    def __iter__(self) -> Iterator[Outcome]:
        for path in list_files(self._roots, outside=self._outside):
            if isinstance(path, Failed):
                yield path
                continue
            try:
                yield from self._read_file(path)
            except InputError as error:
                yield Failed(printable(path), str(error))
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                yield Failed(printable(path), f"the gzip data is damaged or cut short: {error}")
            except OSError as error:
                yield Failed(printable(path), f"cannot be read: {error.strerror or error}")

    def _read_file(self, path: Path) -> Iterator[Outcome]:
        suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        if suffix != ".txt" and suffix not in _RECORD_FORMATS:
            raise InputError("unsupported kind of file; give .txt, .jsonl, .jsonl.gz or .parquet")
        if not path.is_file():
            raise InputError("not a regular file, or a link to nothing")
        before = self.bytes_read
        with ExitStack() as stack:
            raw = stack.enter_context(path.open("rb"))
            stream: IO[bytes] = raw
            if raw.peek(2).startswith(_GZIP_MAGIC):
                stream = cast(IO[bytes], stack.enter_context(gzip.open(raw)))
            for outcome in _read(stream, printable(path), suffix, self._include_sealed):
                self.bytes_read = before + raw.tell()
                yield outcome
        self.bytes_read = before + path.stat().st_size


def read_stream(stream: io.BufferedReader, name: str, *, include_sealed: bool) -> Iterator[Outcome]:
    """A stream with no file name: JSON Lines if it starts as a JSON object does, else one text."""
    suffix = ".jsonl" if _JSON_OBJECT_START.match(stream.peek(64)) else ".txt"
    try:
        yield from _read(stream, name, suffix, include_sealed)
    except InputError as error:
        yield Failed(name, str(error))


def _read(stream: IO[bytes], name: str, suffix: str, include_sealed: bool) -> Iterator[Outcome]:
    if suffix == ".txt":
        text = checked_text(document_text(stream.read(MAX_RECORD_BYTES + 1)))
        yield Read(Document(text_hash(text), text, source=name), whole_file=True)
        return
    for item in _RECORD_FORMATS[suffix](stream, name):
        if isinstance(item, Failed):
            yield item
        else:
            source, record = item
            yield read_record(record, source, include_sealed=include_sealed)
