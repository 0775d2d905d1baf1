"""What a run did with each input."""

import datetime
import json
import time
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import asdict, dataclass, field
from typing import IO, Any, Self

from jurisner.errors import JurisnerError
from jurisner.files import replacing
from jurisner.store.layout import Store

LISTED_PROBLEMS = 20
KEPT_REPORTS = 400
_STEM = "%Y%m%dT%H%M%S-%f"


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
    removed: int = 0
    """Documents taken out because they were sealed or pruned."""
    stored: int = 0
    """Documents in the store after the run."""
    skip_reasons: dict[str, int] = field(default_factory=dict)
    failures: list[dict[str, str]] = field(default_factory=list)
    warnings: list[dict[str, str]] = field(default_factory=list)
    problems_file: str | None = None
    """Lists every failure and warning; the two lists above hold only the first few."""
    error: str | None = None
    """Why the run did not finish."""

    def add_shard(self, summary: Mapping[str, Any]) -> None:
        self.words += summary["words"]
        self.citations += summary["citations"]
        self.resolved += summary["resolved"]
        self.device = summary["device"]


def last_reports(store: Store, count: int) -> list[dict[str, Any]]:
    """Newest first, each with the time at which it started."""
    reports = []
    for path in sorted(store.runs.glob("[0-9]*.json"), key=str, reverse=True)[:count]:
        started = datetime.datetime.strptime(path.stem, _STEM).replace(tzinfo=datetime.UTC)
        reports.append(
            {"started": started.isoformat(timespec="seconds")} | json.loads(path.read_bytes())
        )
    return reports


class RunLog:
    """Fills a report, and keeps it and its problems in the store's `runs` folder."""

    def __init__(self, store: Store, report: RunReport, started: float) -> None:
        self.report = report
        self._folder = store.runs
        self._stem = datetime.datetime.now(datetime.UTC).strftime(_STEM)
        self._started = started
        self._problems: IO[str] | None = None

    def __enter__(self) -> Self:
        self._save(error="It is running, or was killed.")
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self.report.seconds = round(time.monotonic() - self._started, 2)
        # Only our own messages are known to quote no document.
        is_ours = isinstance(error, JurisnerError | OSError)
        cause = None if error is None else str(error) if is_ours else type(error).__name__
        with suppress(OSError) if error else nullcontext():
            if self._problems:
                self._problems.close()
            self._save(error=cause)
        reports = [] if error else sorted(self._folder.glob("[0-9]*.json"), key=str)
        for old in reports[:-KEPT_REPORTS]:
            old.with_suffix(".problems.jsonl").unlink(missing_ok=True)
            old.unlink()

    def skip(self, reason: str, count: int = 1) -> None:
        self.report.skipped += count
        if total := self.report.skip_reasons.pop(reason, 0) + count:
            self.report.skip_reasons[reason] = total

    def fail(self, source: str, reason: str) -> None:
        self.report.failed += 1
        self._note("failure", self.report.failures, {"source": source, "reason": reason})

    def warn(self, source: str, reason: str) -> None:
        self._note("warning", self.report.warnings, {"source": source, "reason": reason})

    def _save(self, error: str | None) -> None:
        with replacing(self._folder / f"{self._stem}.json") as partial:
            partial.write_text(json.dumps(asdict(self.report) | {"error": error}, indent=2) + "\n")

    def _note(self, kind: str, listed: list[dict[str, str]], problem: dict[str, str]) -> None:
        if len(listed) < LISTED_PROBLEMS:
            listed.append(problem)
        if not self._problems:
            path = self._folder / f"{self._stem}.problems.jsonl"
            self.report.problems_file, self._problems = str(path), path.open("w")
        self._problems.write(json.dumps({"kind": kind, **problem}) + "\n")
