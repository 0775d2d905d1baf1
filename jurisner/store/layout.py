"""The store's folder, as readers see it. See docs/store.md for the format."""

import json
import re
import uuid
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from jurisner.errors import StoreError, UsageError
from jurisner.files import replacing

FORMAT = 2
EMBEDDED = "embedded"
NO_INDEX = "none"
_URL = re.compile(r"\w{2,}:/")


@dataclass(frozen=True)
class StoreSettings:
    format: int = FORMAT
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    finished_runs: int = 0
    """A run that was cut short keeps its number, so starting it again is not a later run."""
    index: str = EMBEDDED
    model: str | None = None
    """The model folder last asked for; None for the bundled model."""
    labels: list[str] = field(default_factory=list)
    grammar: str | None = None
    """The fingerprint of the grammar that keyed every row; None until one has."""


@dataclass(frozen=True)
class Commit:
    number: int
    added_files: list[str]
    removed_files: list[str]
    deleted_ids: list[str]
    whole_files: dict[str, str]
    """The document that each single-document input file now holds."""


class Store:
    def __init__(self, path: str | Path) -> None:
        if _URL.match(str(path)):
            raise UsageError(f"The store must be a local or mounted folder, not {path}.")
        self.path = Path(path).absolute()
        self.documents = self.path / "documents"
        self.commits = self.path / "commits"
        self.staging = self.path / "staging"
        self.runs = self.path / "runs"
        self.embedded_index = self.path / "index"
        self._settings_file = self.path / "store.json"

    def exists(self) -> bool:
        return self._settings_file.is_file()

    def settings(self) -> StoreSettings:
        if not self.exists():
            raise StoreError(f"There is no store at {self.path}. Make one with `jurisner run`.")
        try:
            saved = json.loads(self._settings_file.read_bytes())
            if saved["format"] > FORMAT:
                raise StoreError(
                    f"{self.path} has store format {saved['format']}, and this release reads "
                    f"up to {FORMAT}. Upgrade jurisner."
                )
            return StoreSettings(**saved)
        except (ValueError, KeyError, TypeError) as error:
            raise StoreError(f"{self._settings_file} is damaged: {error}. Restore it.") from error

    def save_settings(self, settings: StoreSettings) -> None:
        with replacing(self._settings_file) as partial:
            partial.write_text(json.dumps(asdict(settings), indent=2) + "\n")

    def last_commit(self) -> int:
        return max((int(path.stem) for path in self.commits.glob("[0-9]*.json")), default=0)

    def commits_after(self, number: int) -> Iterator[Commit]:
        for later in range(number + 1, self.last_commit() + 1):
            yield Commit(**json.loads(self._commit_file(later).read_bytes()))

    def save_commit(self, commit: Commit) -> None:
        with replacing(self._commit_file(commit.number)) as partial:
            partial.write_text(json.dumps(asdict(commit)))

    def files(self, *, after_commit: int = 0) -> list[Path]:
        """The live Parquet files. Only those written after a commit can hold later changes."""
        files = sorted(self.documents.glob("part-*.parquet"))
        return [file for file in files if int(file.name.split("-")[1]) > after_commit]

    def new_file_name(self, commit: int) -> str:
        return f"part-{commit:08d}-{uuid.uuid4().hex[:12]}.parquet"

    def _commit_file(self, number: int) -> Path:
        return self.commits / f"{number:08d}.json"
