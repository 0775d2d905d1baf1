"""What reading gives: every input ends as exactly one of these."""

from dataclasses import dataclass, field

from jurisner.documents import Document


@dataclass(frozen=True, slots=True)
class Read:
    document: Document
    whole_file: bool = False
    """The document is all of the file named by its `source`."""
    warning: str | None = None
    mapping: str | None = None
    """Which of a record's fields gave what."""


@dataclass(frozen=True, slots=True)
class Skipped:
    source: str
    reason: str


@dataclass(frozen=True, slots=True)
class Sealed(Skipped):
    """Carries the record, so that a copy stored before it was sealed can be removed."""

    document: Document | None = field(default=None, repr=False)


@dataclass(frozen=True, slots=True)
class Failed:
    source: str
    reason: str


Outcome = Read | Skipped | Failed


@dataclass(frozen=True, slots=True)
class Found:
    """A record as its file has it, before its fields are mapped."""

    source: str
    value: object
