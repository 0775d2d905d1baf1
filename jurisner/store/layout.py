"""The store's folder, as readers see it. See docs/store.md for the format."""

import json
import uuid
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from jurisner.errors import StoreError
from jurisner.files import create_once, is_remote, local_cache, locate, replacing

FORMAT = 2
EMBEDDED = "embedded"
NO_INDEX = "none"
COMMITS_A_LOG = 200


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
    retagging: str | None = None
    """The fingerprint of a model that was asked for, until it has tagged every row."""
    indexes: list[str] = field(default_factory=list)
    """Every index that was ever written, so that `forget` reaches them all."""


@dataclass(frozen=True)
class Commit:
    number: int
    added_files: list[str]
    removed_files: list[str]
    deleted_ids: list[str] = field(default_factory=list)
    whole_files: dict[str, str] = field(default_factory=dict)
    """The document that each single-document input file now holds."""
    bars: dict[str, str | None] = field(default_factory=dict)
    """Hashes that may not be stored, each with its cause. None lifts a bar."""


class Store:
    def __init__(self, path: str | Path) -> None:
        self.path = locate(path)
        self.documents = self.path / "documents"
        self.commits = self.path / "commits"
        self.staging = self.path / "staging"
        self.runs = self.path / "runs"
        self.models = self.path / "models"
        self.embedded_index = self.path / "index"
        self._settings_file = self.path / "store.json"

    @property
    def caches(self) -> Path:
        """SQLite needs a disk."""
        return local_cache("stores", self.settings().id) if is_remote(self.path) else self.path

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
        logged: dict[int, Commit] = {}
        for later in range(number + 1, self.last_commit() + 1):
            if later not in logged:
                try:
                    saved = [self._commit_file(later).read_bytes()]
                except FileNotFoundError:
                    saved = self._log_file(later).read_bytes().splitlines()
                logged = {each.number: each for each in (Commit(**json.loads(s)) for s in saved)}
            yield logged[later]

    def save_commit(self, commit: Commit) -> None:
        try:
            create_once(self._commit_file(commit.number), json.dumps(asdict(commit)).encode())
        except FileExistsError:
            raise StoreError(f"Another jurisner has taken over {self.path}.") from None

    def fold_commits(self) -> None:
        """Old commits go into logs of many, so that they do not pile up as files."""
        numbers = sorted(int(path.stem) for path in self.commits.glob("[0-9]*.json"))
        foldable = [n for n in numbers if -(-n // COMMITS_A_LOG) * COMMITS_A_LOG < numbers[-1]]
        for number in foldable:
            if not (log := self._log_file(number)).exists():
                files = map(self._commit_file, range(number, number + COMMITS_A_LOG))
                content = b"\n".join(file.read_bytes() for file in files)
                with replacing(log) as partial:
                    partial.write_bytes(content)
            self._commit_file(number).unlink()

    def files(self, *, after_commit: int = 0) -> list[Path]:
        """The live Parquet files. Only those written after a commit can hold later changes."""
        files = sorted(self.documents.glob("part-*.parquet"), key=str)
        return [file for file in files if int(file.name.split("-")[1]) > after_commit]

    def new_file_name(self, commit: int, part: int) -> str:
        return f"part-{commit:08d}-{part:04d}{uuid.uuid4().hex[:8]}.parquet"

    def _commit_file(self, number: int) -> Path:
        return self.commits / f"{number:08d}.json"

    def _log_file(self, number: int) -> Path:
        return self.commits / f"log-{(number - 1) // COMMITS_A_LOG:06d}.jsonl"
