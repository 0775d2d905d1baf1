"""Bytes to text."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO

from jurisner.errors import InputError

_BLOCK_BYTES = 2**18
# A block may end after any ASCII byte but the CR of a CRLF.
_UP_TO_A_GAP = re.compile(rb"(?s).*[\x00-\x0c\x0e-\x7f]")


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 with a byte-order mark, Latin-1 or Windows-1252. Line ends stay as they are."""
    from bs4.dammit import UnicodeDammit  # slow to load, and a search needs none of it

    encodings = ["utf-8", "windows-1252", "latin-1"]
    return UnicodeDammit(data, user_encodings=encodings).unicode_markup or ""


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def text_blocks(stream: IO[bytes]) -> Iterator[str]:
    """A file of any size, decoded line by line, so that a stray byte spoils no other record."""
    block = stream.read(_BLOCK_BYTES)
    if block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        rest = iter(lambda: stream.read(_BLOCK_BYTES), b"")
        yield from codecs.iterdecode(chain([block], rest), "utf-16", "replace")
        return
    refuse_binary(block.decode("latin-1"))
    while block:
        more = stream.read(_BLOCK_BYTES)
        whole = _UP_TO_A_GAP.match(block) if more else None
        cut = whole.end() if whole else len(block)
        lines = block[:cut].splitlines(keepends=True)
        yield "".join(line.decode() if line.isascii() else decode(line) for line in lines)
        block = block[cut:] + more


def refuse_binary(text: str) -> str:
    if text.count("\0") * 100 > len(text):
        raise InputError("not plain text, or UTF-16 with no byte-order mark; save it as UTF-8 text")
    return text
