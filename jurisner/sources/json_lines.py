"""JSON Lines: one record on each line."""

import codecs
import json
from collections.abc import Iterator
from functools import partial
from typing import IO

from jurisner.errors import InputError
from jurisner.sources.outcomes import Failed
from jurisner.sources.text import MAX_RECORD_BYTES, decode


def read_json_lines(stream: IO[bytes], name: str) -> Iterator[tuple[str, object] | Failed]:
    """Each record with its place. A broken line costs only itself."""
    next_line = partial(stream.readline, MAX_RECORD_BYTES + 1)
    for number, line in enumerate(iter(next_line, b""), 1):
        source = f"{name}:{number}"
        if number == 1:
            _refuse_other_layouts(line)
        if len(line) > MAX_RECORD_BYTES:
            while line and not line.endswith(b"\n"):
                line = stream.readline(2**20)
            yield Failed(
                source, f"over the limit of {MAX_RECORD_BYTES >> 20} MB a record; split it"
            )
        elif (text := decode(line)).strip():
            try:
                yield source, json.loads(text, strict=False)
            except (ValueError, RecursionError) as error:
                yield Failed(source, f"not valid JSON: {error}".replace("line 1 column", "column"))


def _refuse_other_layouts(first_line: bytes) -> None:
    """One message for the file serves better than one for each of its lines."""
    if first_line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError("JSON Lines in UTF-16; save it as UTF-8")
    start = b"".join(first_line[:64].removeprefix(codecs.BOM_UTF8).split())
    if start in (b"[", b"{") or start.startswith(b"[{"):
        raise InputError(
            "a JSON array or indented JSON, not JSON Lines; write one record on each line "
            "(for an array: jq -c '.[]')"
        )
