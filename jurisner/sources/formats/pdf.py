"""The lines of each page of a PDF, with their heights on the page."""

import ctypes
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from jurisner.errors import InputError
from jurisner.sources.formats.ocr import recognise_page
from jurisner.sources.formats.page_furniture import MARGIN, Line

_FRAGMENT = re.compile(r"\S(?:[^\r\n]*\S)?")
_SAME_LINE = 0.55  # of the font's height: more than a superscript rises, less than a line
_WORD_GAP = 0.12
_SCANNED_SHARE = 0.4


class _Run(NamedTuple):
    start: int
    end: int
    baseline: float


def read_pdf(data: bytes) -> Iterator[list[Line]]:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError("an encrypted PDF; save it without its password") from error
        raise InputError("a damaged PDF, or one cut short; download or save it again") from error
    for number, page in enumerate(document, 1):
        lines = list(_Page(page).lines())
        # A scan may still carry a stamp, in real text, in its margin.
        if not any(
            MARGIN < line.depth < 1 - MARGIN and line.upright for line in lines
        ) and _is_picture(page):
            lines = recognise_page(page, number)
        yield lines
        page.close()


def _is_picture(page: Any) -> bool:
    boxes = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > _SCANNED_SHARE * page.get_width() * page.get_height())


class _Page:
    """PDFium breaks lines inside words in small capitals, and joins page numbers to the text."""

    def __init__(self, page: Any) -> None:
        self._characters = page.get_textpage()
        self._handle = self._characters.raw
        self._text = self._characters.get_text_range()
        count = self._characters.count_chars()
        if len(self._text) != count:  # it left some out, and places must match
            points = (raw.FPDFText_GetUnicode(self._handle, at) for at in range(count))
            self._text = "".join(chr(point) if 1 < point < 0x110000 else " " for point in points)
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._turn = page.get_rotation()
        left, bottom, right, top = page.get_bbox()
        self._top, self._bottom = {
            90: (-left, -right),
            180: (-bottom, -top),
            270: (right, left),
        }.get(self._turn, (top, bottom))

    def lines(self) -> Iterator[Line]:
        text, last = "", None
        for fragment in _FRAGMENT.finditer(self._text):
            for run in self._runs(*fragment.span()):
                words = self._text[run.start : run.end]
                if last and self._same_line(last.end - 1, run.start):
                    text += " " * self._is_apart(last, run) + words
                else:
                    if last:
                        yield self._line(text, last)
                    text = words
                last = run
        if last:
            yield self._line(text, last)

    def _line(self, text: str, run: _Run) -> Line:
        depth = (self._top - run.baseline) / (self._top - self._bottom or 1)
        return Line(text, depth, self._is_upright(run.start))

    def _runs(self, start: int, end: int) -> Iterator[_Run]:
        """A fragment, cut wherever it changes line."""
        while start < end:
            low, high = start, end - 1
            if self._same_line(start, high) or not self._is_upright(start):
                low = high
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if self._same_line(start, middle) else (low, middle)
            words = self._text[start : low + 1].rstrip()
            yield _Run(start, start + len(words), self._baseline(start))
            start = end - len(self._text[low + 1 : end].lstrip())

    def _baseline(self, at: int) -> float:
        raw.FPDFText_GetCharOrigin(self._handle, at, self._x, self._y)
        x, y = self._x.value, self._y.value
        return {90: -x, 180: -y, 270: x}.get(self._turn, y)

    def _is_upright(self, at: int) -> bool:
        angle = round(raw.FPDFText_GetCharAngle(self._handle, at) * 2 / 3.1416) % 2
        return bool(angle == self._turn // 90 % 2)

    def _same_line(self, one: int, other: int) -> bool:
        rise = abs(self._baseline(one) - self._baseline(other))
        return rise < 1 or rise < _SAME_LINE * self._size(one)

    def _size(self, at: int) -> float:
        left, bottom, right, top = self._characters.get_charbox(at, loose=True)
        return float(right - left if self._turn % 180 else top - bottom)

    def _is_apart(self, before: _Run, after: _Run) -> bool:
        if self._turn or " " in self._text[before.end : after.start]:
            return True
        gap = (
            self._characters.get_charbox(after.start, loose=True)[0]
            - self._characters.get_charbox(before.end - 1, loose=True)[2]
        )
        return bool(not -self._size(after.start) < gap < _WORD_GAP * self._size(after.start))
