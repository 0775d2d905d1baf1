"""What the grammar finds, before the document around it is consulted. Places are in plain text."""

from dataclasses import dataclass, field
from typing import NamedTuple

from jurisner.citations.knowledge import Body, CaseClass, Kind, NamedNorm

STATUTE, PRECEDENT = "LEGISLACAO", "JURISPRUDENCIA"
HERE = "here"
"""Stands for the court in "desta Corte"."""


@dataclass(slots=True)
class Norm:
    """`key` is set when the words alone settle it."""

    start: int
    end: int
    key: str | None = None
    named: NamedNorm | None = None
    weak: bool = False
    kind: Kind | None = None
    number: str = ""
    year: int | None = None
    sphere: str | None = None
    """federal, estadual, municipal, local or foreign, if the text says so."""
    state: str | None = None
    town: str | None = None
    issuer: Body | str | None = None
    special: str | None = None
    """regimento.interno, constituicao (a state's), or the word after "do mesmo"."""
    repeats: bool = False
    age: str | None = None
    """newer for "o novo CPC", older for "o CPC revogado"."""


class Provision(NamedTuple):
    fragment: str
    start: int
    end: int


@dataclass(slots=True)
class Statute:
    start: int
    end: int
    norm: Norm
    provisions: list[Provision] = field(default_factory=list)


@dataclass(slots=True)
class Precedent:
    start: int
    end: int
    series: str
    """The first word of its key: caso, cnj, sumula, tema…"""
    number: str
    court: str | None = None
    case_class: CaseClass | None = None
    weak: bool = False


class Resolved(NamedTuple):
    """One key, the words that give it, and the whole reference that they are part of."""

    key: str
    label: str
    start: int
    end: int
    reference: tuple[int, int]
    needs_mention: bool = False
    edition: str | None = None
    own: bool = False
