"""Open what is compressed, within a limit on how far it may expand."""

import gzip
import io
import shutil
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, Self, cast

from jurisner.errors import InputError
from jurisner.sources import limits

_BUFFER_BYTES = 2**18
_IN_MEMORY_BYTES = 16 * 2**20


class ExpansionError(InputError):
    """Stops the whole archive, and not only the member that was being read."""


class Allowance:
    """Bytes that one input file may unpack to, at all its levels together."""

    def __init__(self, file_bytes: int) -> None:
        self._left = limits.FREE_EXPANSION_BYTES + limits.MAX_EXPANSION * file_bytes

    def spend(self, count: int) -> None:
        self._left -= count
        if self._left < 0:
            raise ExpansionError(
                f"unpacks to over {limits.MAX_EXPANSION} times its size; "
                "if that is meant, unpack it first"
            )


class _Metered(io.RawIOBase):
    def __init__(self, stream: Any, allowance: Allowance | None) -> None:
        self._stream, self._allowance = stream, allowance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        if self._allowance:
            self._allowance.spend(len(data))
        buffer[: len(data)] = data
        return len(data)


def buffered(stream: Any, allowance: Allowance | None = None) -> io.BufferedReader:
    """A stream that can be peeked at, and whose bytes count against `allowance`."""
    return io.BufferedReader(_Metered(stream, allowance), _BUFFER_BYTES)


def decompressed(stream: IO[bytes], kind: str, allowance: Allowance) -> io.BufferedReader:
    if kind == "gzip":
        return buffered(gzip.open(stream), allowance)
    import pyarrow as pa  # slow to import; unlike zstandard's reader, it notices a file cut short

    return buffered(pa.CompressedInputStream(stream, "zstd"), allowance)


@contextmanager
def seekable(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    if stream.seekable():
        yield stream
        return
    with tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES) as copy:
        shutil.copyfileobj(stream, cast(Any, copy))
        copy.seek(0)
        yield cast(IO[bytes], copy)


class WholeTarHeader(tarfile.TarInfo):
    """`tarfile` takes a damaged or missing header for the archive's end, and says nothing."""

    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> Self:
        try:
            return super().frombuf(buf, encoding, errors)
        except tarfile.HeaderError as error:
            if buf == bytes(tarfile.BLOCKSIZE):
                raise
            raise tarfile.ReadError(str(error)) from error
