"""Read a scanned page with Tesseract."""

import os
import shutil
import subprocess
from functools import cache
from itertools import groupby
from typing import Any

from jurisner.errors import InputError
from jurisner.sources import limits
from jurisner.sources.formats.page_furniture import Line

_DOTS_AN_INCH = 300
_MOST_DOTS = 5000
_WORD_LEVEL = "5"


def recognise_page(page: Any, number: int) -> list[Line]:
    if not _has_portuguese():
        raise InputError(
            f"page {number} is a scan and needs OCR; install Tesseract with Portuguese "
            "(Debian: apt install tesseract-ocr tesseract-ocr-por)"
        )
    scale = min(_DOTS_AN_INCH / 72, _MOST_DOTS / max(page.get_size()))
    bitmap = page.render(scale=scale, grayscale=True)
    picture = b"P5 %d %d 255\n" % (bitmap.stride, bitmap.height) + bytes(bitmap.buffer)
    done = subprocess.run(
        ["tesseract", "stdin", "stdout", "-l", "por", "--dpi", str(round(72 * scale)), "tsv"],
        input=picture,
        capture_output=True,
        check=True,
        timeout=limits.PARSER_SECONDS,
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # its threads only slow it down
    )
    rows = (line.split("\t") for line in done.stdout.decode().splitlines())
    words = (row for row in rows if row[0] == _WORD_LEVEL and row[-1].strip())
    lines = []
    for _, group in groupby(words, key=lambda row: row[1:5]):
        own = list(group)
        depth = (int(own[0][7]) + int(own[0][9])) / bitmap.height
        lines.append(Line(" ".join(row[-1] for row in own), depth))
    return lines


@cache
def _has_portuguese() -> bool:
    if not shutil.which("tesseract"):
        return False
    listed = subprocess.run(["tesseract", "--list-langs"], capture_output=True, check=False)
    return b"por" in listed.stdout.split()
