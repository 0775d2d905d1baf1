"""Plain text: one file is one document."""

from pathlib import Path

from bs4.dammit import UnicodeDammit

from jurisner.errors import InputError

MAX_DOCUMENT_CHARACTERS = 20_000_000
MAX_RECORD_BYTES = 128 * 2**20


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 with a byte-order mark, Latin-1 or Windows-1252. Line ends stay as they are."""
    encodings = ["utf-8", "windows-1252", "latin-1"]
    return UnicodeDammit(data, user_encodings=encodings).unicode_markup or ""


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def document_text(data: bytes) -> str:
    if len(data) > MAX_RECORD_BYTES:
        raise InputError(f"over the limit of {MAX_RECORD_BYTES >> 20} MB a document; split it")
    text = decode(data)
    if text.startswith(("%PDF-", "{\\rtf")) or text.count("\0") * 100 > len(text):
        raise InputError("not plain text, or UTF-16 with no byte-order mark; save it as UTF-8 text")
    return text
