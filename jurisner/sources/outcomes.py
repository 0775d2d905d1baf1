"""What reading gives: every input ends as exactly one of these."""

from dataclasses import dataclass

from jurisner.documents import Document


@dataclass(frozen=True, slots=True)
class Read:
    document: Document
    whole_file: bool = False
    """The document is all of the file named by its `source`."""
    warning: str | None = None


@dataclass(frozen=True, slots=True)
class Skipped:
    source: str
    reason: str


@dataclass(frozen=True, slots=True)
class Failed:
    source: str
    reason: str


Outcome = Read | Skipped | Failed
