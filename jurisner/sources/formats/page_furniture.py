"""Join pages into one text, without the headers, footers and numbers that would split it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from jurisner.spelling import fold

MARGIN = 0.18
"""Share of a page's height, at its top and at its bottom, in which furniture stands."""
_EDGE = 0.075
_SAME_HEIGHT = 0.012
_PAGE_NUMBER = re.compile(
    r"[-–—\[ ]*(?:(?:p|pag|pagina|page|fl|fls|folha)\W*)?0(?: ?(?:/|de|of) ?0)?[-–—\] ]*"
)
_NUMBERS = re.compile(r"\d+")
# PDFium's mark for a hyphen at the end of a line. Before a small letter, it mostly splits a word.
_SPLIT_WORD = re.compile(
    r"(?<=[^\W\d])[\x02\ufffe]\n?(?!(?:se|l[oa]s?|lhes?|nos|me|[oa]s?|lei|geral)\b)(?=[a-zà-ÿ])"
)
_LINE_END_HYPHEN = re.compile(r"[\x02\ufffe]\n?")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


Place = tuple[int, float]
"""A page's number and a depth on it."""


class Line(NamedTuple):
    text: str
    depth: float
    """From 0 at the top of the page to 1 at the bottom."""
    upright: bool = True


class PagedText(NamedTuple):
    text: str
    starts: tuple[int, ...]
    furniture: list[str]
    """One of each kind of line that was left out."""


def join_pages(pages: Sequence[Sequence[Line]]) -> PagedText:
    seen: defaultdict[str, list[Place]] = defaultdict(list)
    for number, page in enumerate(pages):
        for line in filter(_is_marginal, page):
            seen[_shape(line)].append((number, line.depth))
    repeated = {
        (shape, place) for shape, places in seen.items() for place in _running(places, len(pages))
    }
    edge_heights = {round(depth, 2) for _, (_, depth) in repeated if min(depth, 1 - depth) < _EDGE}

    def is_furniture(number: int, line: Line) -> bool:
        return (
            (_shape(line), (number, line.depth)) in repeated
            or round(line.depth, 2) in edge_heights  # a header that changes with the section
            or _PAGE_NUMBER.fullmatch(_shape(line)) is not None
        )

    texts = []
    left_out: dict[str, str] = {}
    for number, page in enumerate(pages):
        marginal = {line for line in page if _is_marginal(line) and is_furniture(number, line)}
        body = [line.depth for line in page if line not in marginal and line.upright]
        top, bottom = min(body, default=0.5), max(body, default=0.5)
        # Furniture stands outside the body. The first page keeps its heading, which splits nothing.
        dropped = {
            line
            for line in marginal
            if not line.upright or line.depth > bottom or (number and line.depth < top)
        }
        left_out |= {
            _shape(line): line.text
            for line in page
            if line in dropped and _shape(line) not in left_out
        }
        # False bold draws a line twice.
        kept = [line for line in dict.fromkeys(page) if line not in dropped]
        kept.sort(key=lambda line: not (line in marginal and line.depth < top))
        text = "".join(f"{line.text}\n" for line in kept).translate(_LIGATURES)
        texts.append(_LINE_END_HYPHEN.sub("-", _SPLIT_WORD.sub("", text)))
    starts = tuple(accumulate(map(len, texts[:-1]), initial=0))
    furniture = [text for shape, text in left_out.items() if not _PAGE_NUMBER.fullmatch(shape)]
    return PagedText("".join(texts), starts, furniture)


def _is_marginal(line: Line) -> bool:
    return not (MARGIN < line.depth < 1 - MARGIN and line.upright)


def _shape(line: Line) -> str:
    return _NUMBERS.sub("0", " ".join(fold(line.text).split()))


def _running(places: list[Place], page_count: int) -> Iterator[Place]:
    """At one height, on half of the pages or on three near each other.

    A cover that each section repeats, with the parties' names, is neither.
    """
    ordered = sorted(places, key=lambda place: place[1])
    cuts = [at for at, (a, b) in enumerate(pairwise(ordered), 1) if b[1] - a[1] > _SAME_HEIGHT]
    for start, end in pairwise([0, *cuts, len(ordered)]):
        pages = sorted({number for number, _ in ordered[start:end]})
        in_a_row = any(last - first <= 3 for first, last in zip(pages, pages[2:], strict=False))
        if in_a_row or len(pages) >= max(2, page_count / 2):
            yield from ordered[start:end]
