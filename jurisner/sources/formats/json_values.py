"""JSON of any layout, a value at a time: lines, an array, or whole objects."""

import json
import re
from collections.abc import Iterator
from typing import IO

from jurisner.sources import limits
from jurisner.sources.outcomes import Failed, Found
from jurisner.sources.text import text_blocks

_GAP = re.compile(r"[\s,\ufeff\x1e\x1a]*")
_NEXT_LINE = re.compile(r"[\r\n](?=[{\[])")
_FIRST_KEY = re.compile(r'\{\s*("[^"\\]{0,80}")')
_DECODER = json.JSONDecoder(strict=False)
# A fault this near the end of what has been read may only mean that more is needed.
_NEAR_THE_END = 32
_OVERLAP = 4096


def read_json(stream: IO[bytes], name: str) -> Iterator[Found | Failed]:
    """Lines are placed by line, and an array's values by number. A broken one costs only itself."""
    text = _Window(text_blocks(stream))
    number = 0
    in_array = False
    while text.skip_gap():
        if text.next_character == ("]" if in_array else "["):
            text.advance(text.at + 1)
            in_array = not in_array
            continue
        number += 1
        source = f"{name}:{text.line}" + (f" (record {number})" if in_array else "")
        try:
            yield Found(source, text.take_value())
        except ValueError as error:
            yield Failed(source, str(error))
            in_array = in_array and text.next_character == "{"  # or it was no array of records
            if not text.skip_to(_next_record(text) if in_array else _NEXT_LINE):
                return
    if in_array:
        yield Failed(f"{name}:{text.line}", "the JSON array does not end; the file is cut short")


def _next_record(text: "_Window") -> re.Pattern[str]:
    """An array's next object is known by starting as the broken one did."""
    key = _FIRST_KEY.match(text.buffer, text.at)
    return re.compile(rf",\s{{0,200}}(?=\{{\s{{0,200}}{re.escape(key[1]) if key else ''})")


class _Window:
    """The part of a text that is being read."""

    def __init__(self, blocks: Iterator[str]) -> None:
        self._blocks = blocks
        self.buffer = ""
        self.at = 0
        self.line = 1

    @property
    def next_character(self) -> str:
        return self.buffer[self.at]

    def advance(self, to: int) -> None:
        self.line += self.buffer.count("\n", self.at, to)
        self.at = to

    def skip_gap(self) -> bool:
        """False at the end of the text."""
        while True:
            self.advance(next(_GAP.finditer(self.buffer, self.at)).end())
            if self.at < len(self.buffer) or not self._read_more():
                return self.at < len(self.buffer)

    def skip_to(self, pattern: re.Pattern[str]) -> bool:
        while not (found := pattern.search(self.buffer, self.at)):
            self.advance(max(self.at, len(self.buffer) - _OVERLAP))
            if not self._read_more():
                return False
        self.advance(found.end())
        return True

    def take_value(self) -> object:
        too_large = ValueError(
            f"over the limit of {limits.MAX_RECORD_BYTES >> 20} MB for one JSON object; "
            "save its records as an array or as lines"
        )
        while True:
            try:
                value, end = _DECODER.raw_decode(self.buffer, self.at)
            except json.JSONDecodeError as error:
                is_cut = error.pos > len(self.buffer) - _NEAR_THE_END or error.msg.startswith(
                    "Unterminated"
                )
                if is_cut and len(self.buffer) - self.at > limits.MAX_RECORD_BYTES:
                    raise too_large from None
                if is_cut and self._read_more():
                    continue
                line = self.line + self.buffer.count("\n", self.at, error.pos)
                raise ValueError(
                    f"not valid JSON: {error.msg.removesuffix(' at')} at line {line}"
                ) from None
            except RecursionError:
                raise ValueError(
                    f"not valid JSON, or nested over {limits.MAX_NESTING} deep"
                ) from None
            if end - self.at > limits.MAX_RECORD_BYTES:
                raise too_large
            self.advance(end)
            return value

    def _read_more(self) -> bool:
        """As much again as is held, so that a long value is parsed only a few times."""
        parts = [self.buffer[self.at :]]
        wanted = max(1, min(len(parts[0]), limits.MAX_RECORD_BYTES + 1 - len(parts[0])))
        while wanted > 0 and (block := next(self._blocks, None)) is not None:
            parts.append(block)
            wanted -= len(block)
        self.buffer, self.at = "".join(parts), 0
        return len(self.buffer) > len(parts[0])
