"""From groups of articles, paragraphs, incisos and alíneas, as written, to LexML fragments."""

from dataclasses import dataclass, field
from enum import IntEnum

from jurisner.citations.references import Provision


class Unit(IntEnum):
    ARTICLE = 0
    PARAGRAPH = 1
    INCISO = 2
    ALINEA = 3
    ITEM = 4


@dataclass(slots=True)
class Group:
    unit: Unit
    link: str
    """To the group before: `of`, `and`, or nothing."""
    plural: bool = False
    values: list[Provision] = field(default_factory=list)
    closed: bool = False
    """Its list has had its "e"."""


def in_order(groups: list[Group]) -> list[Group]:
    """From the article down: "inciso I do § 1º do art. 5º" becomes art. 5º, § 1º, inciso I."""
    blocks: list[list[Group]] = []
    turned: set[int] = set()
    for group in groups:
        first = len(blocks)
        if group.link == "of":
            while first and blocks[first - 1][0].unit > group.unit:
                first -= 1
            before = blocks[first - 1][0] if first else None
            if before and before.unit == group.unit and id(before) not in turned:
                # Parts that came after an earlier article are its own, up to the last "e".
                joints = [at for at in range(first, len(blocks)) if blocks[at][0].link == "and"]
                first = joints[-1] if joints else max(first, len(blocks) - 1)
        parts = [part for block in blocks[first:] for part in block]
        if parts:
            group.link, parts[0].link = parts[0].link, ""
            turned.add(id(group))
        blocks[first:] = [[group, *parts]]
    return [group for block in blocks for group in block]


def fragments(groups: list[Group]) -> list[Provision]:
    provisions: list[Provision] = []
    path: dict[Unit, str] = {}
    for group in groups:
        if group.unit != Unit.ARTICLE and not path:
            continue
        for number, (value, start, end) in enumerate(group.values):
            narrows = not number and bool(path) and group.unit > max(path) and group.link != "and"
            if narrows:
                outer = provisions.pop()
                start, end = min(start, outer.start), max(end, outer.end)
            path = {unit: own for unit, own in path.items() if unit < group.unit}
            path[group.unit] = value
            provisions.append(Provision(_fragment(path), start, end))
    return provisions


def _fragment(path: dict[Unit, str]) -> str:
    parts = [f"art{path[Unit.ARTICLE]}"]
    if len(path) > 1:
        paragraph = path.get(Unit.PARAGRAPH, "cpt")
        parts.append("cpt" if paragraph == "cpt" else f"par{paragraph}")
        parts += [unit.name[:3].lower() + path[unit] for unit in path if unit > Unit.PARAGRAPH]
    return "_".join(parts)
