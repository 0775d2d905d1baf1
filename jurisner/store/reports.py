"""What a run did with each input."""

import datetime
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from jurisner.files import replacing
from jurisner.store.layout import Store

LISTED_PROBLEMS = 20


@dataclass
class RunReport:
    device: str
    model: str
    index: str
    processed: int = 0
    unchanged: int = 0
    skipped: int = 0
    failed: int = 0
    words: int = 0
    """Whitespace-separated words that the model read."""
    seconds: float = 0.0
    citations: int = 0
    """Mentions of statutes and precedents that the model found in the documents processed."""
    resolved: int = 0
    """Those of them that have a key."""
    replaced: int = 0
    clashes: int = 0
    stored: int = 0
    """Documents in the store after the run."""
    skip_reasons: dict[str, int] = field(default_factory=dict)
    failures: list[dict[str, str]] = field(default_factory=list)
    warnings: list[dict[str, str]] = field(default_factory=list)
    problems_file: str | None = None
    """Lists every failure and warning; the two lists above hold only the first few."""


class RunLog:
    """Fills a report, and keeps it and its problems in the store's `runs` folder."""

    def __init__(self, store: Store, report: RunReport) -> None:
        self.report = report
        started = datetime.datetime.now(datetime.UTC)
        self._stem: Path = store.runs / f"{started:%Y%m%dT%H%M%S-%f}"

    def skip(self, reason: str) -> None:
        self.report.skipped += 1
        self.report.skip_reasons[reason] = self.report.skip_reasons.get(reason, 0) + 1

    def fail(self, source: str, reason: str) -> None:
        self.report.failed += 1
        self._note("failure", self.report.failures, {"source": source, "reason": reason})

    def warn(self, source: str, reason: str) -> None:
        self._note("warning", self.report.warnings, {"source": source, "reason": reason})

    def save(self) -> None:
        with replacing(self._stem.with_suffix(".json")) as partial:
            partial.write_text(json.dumps(asdict(self.report), indent=2) + "\n")

    def _note(self, kind: str, listed: list[dict[str, str]], problem: dict[str, str]) -> None:
        if len(listed) < LISTED_PROBLEMS:
            listed.append(problem)
        path = self._stem.with_suffix(".problems.jsonl")
        self.report.problems_file = str(path)
        with path.open("a") as file:
            file.write(json.dumps({"kind": kind, **problem}) + "\n")
