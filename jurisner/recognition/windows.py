"""Cover any number of pieces with overlapping windows, and group windows into batches."""

from collections.abc import Sequence
from typing import NamedTuple


class Window(NamedTuple):
    """The model reads `start:end`; its labels count for `keep_start:keep_end`."""

    start: int
    end: int
    keep_start: int
    keep_end: int


def cut_windows(count: int, size: int, overlap: int) -> list[Window]:
    """The fewest equal windows that cover `count` pieces. Each piece is kept exactly once."""
    if count <= size:
        return [Window(0, count, 0, count)] if count else []
    number = -(-(count - overlap) // (size - overlap))
    length = -(-(count + (number - 1) * overlap) // number)
    starts = [at * (count - length) // (number - 1) for at in range(number)]
    seams = [0, *((starts[at - 1] + length + starts[at]) // 2 for at in range(1, number)), count]
    return [
        Window(start, start + length, seams[at], seams[at + 1]) for at, start in enumerate(starts)
    ]


def batch_by_length(lengths: Sequence[int], *, budget: int, max_rows: int) -> list[list[int]]:
    """Positions in `lengths`, grouped so that a padded batch holds at most `budget` pieces."""
    batches: list[list[int]] = []
    room = 0
    for position in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        if not room:
            batches.append([])
            room = max(1, min(max_rows, budget // lengths[position]))
        batches[-1].append(position)
        room -= 1
    return batches
