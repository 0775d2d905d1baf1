"""Recipes: the commands that make a model, in one TOML file, and which of them are done."""

import glob
import hashlib
import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jurisner.errors import UsageError
from jurisner.files import replacing
from jurisner.progress import log
from jurisner.sources.listing import list_files
from jurisner.sources.text import read_text

COMMANDS = ("data fetch", "data convert", "adapt", "train", "distill", "export", "evaluate")
_NEEDS_OUT = ("data convert", "evaluate")
_OUTPUTS = ("out", "html")
_SHAPES_NOTHING = ("cache", "device", "mirror")
_NAME = re.compile(r"\w[\w-]*")
_VARIABLE = re.compile(rf"\{{({_NAME.pattern})\}}")


@dataclass(frozen=True)
class Step:
    name: str
    command: str
    settings: dict[str, Any]


def read_recipe(path: Path, *, work: Path, variables: Mapping[str, str]) -> list[Step]:
    """Each table is a step. `{name}` is a variable, or the output of the step of that name."""
    try:
        tables = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from error
    if loose := [name for name, table in tables.items() if not isinstance(table, dict)]:
        raise UsageError(f"{path}: put {loose[0]} under [variables], or under a step's [name].")
    known = tables.pop("variables", {})
    if unknown := variables.keys() - known.keys():
        raise UsageError(f"{path} has no variable {min(unknown)!r}. It has: {', '.join(known)}.")
    declared, known = known | dict(variables), {"work": str(work)}
    for name, value in declared.items():
        known[name] = _fill(value, known, f"{path}, variable {name}")
    steps = []
    for name, table in tables.items():
        place = f"{path}, step {name}"
        command = table.pop("command", name)
        if command not in COMMANDS:
            raise UsageError(f"{place}: `command` must be one of: {', '.join(COMMANDS)}.")
        if name in known or not _NAME.fullmatch(name):
            raise UsageError(f"{place}: give it a name of letters and digits that no variable has.")
        settings = {key.replace("-", "_"): _fill(v, known, place) for key, v in table.items()}
        if command not in _NEEDS_OUT:
            settings.setdefault("out", str(work / name))
        if "out" in settings:
            known[name] = settings["out"]
        steps.append(Step(name, command, settings))
    if not steps:
        raise UsageError(f"{path} has no steps. Add a table such as [train].")
    return steps


def _fill(value: Any, known: Mapping[str, Any], place: str) -> Any:
    def look_up(found: re.Match[str]) -> str:
        if found[1] not in known:
            raise UsageError(f"{place}: {found[0]} is neither a variable nor an earlier step.")
        return str(known[found[1]])

    if isinstance(value, list):
        return [_fill(item, known, place) for item in value]
    return _VARIABLE.sub(look_up, value) if isinstance(value, str) else value


class Ledger:
    """Remembers each step by its settings and the contents of what it reads."""

    def __init__(self, work: Path) -> None:
        self.work = work
        self._digests: dict[str, str] = {}
        self._outputs: dict[str, str] = {}

    def begin(self, step: Step) -> str | None:
        """What the step printed, if it is done. Sets aside what other settings made."""
        digest = hashlib.sha256(repr(list(self._ingredients(step))).encode()).hexdigest()[:12]
        self._digests[step.name] = digest
        outputs = [Path(step.settings[key]) for key in _OUTPUTS if key in step.settings]
        self._outputs |= dict.fromkeys(map(str, outputs), digest)
        entry = self._entry(step)
        earlier = json.loads(entry.read_bytes()) if entry.exists() else {"digest": digest}
        if earlier["digest"] == digest and "said" in earlier and all(map(Path.exists, outputs)):
            return str(earlier["said"])
        resumable = step.command in ("adapt", "train", "distill")
        if earlier["digest"] != digest and resumable and outputs[0].exists():
            aside = outputs[0].with_name(f"{outputs[0].name}.{earlier['digest']}")
            while aside.exists():
                aside = aside.with_name(f"{aside.name}~")
            outputs[0].rename(aside)
            log.info("Step %s has changed. Its earlier result is now in %s.", step.name, aside)
        self._write(step, {})
        return None

    def finish(self, step: Step, said: str) -> None:
        self._write(step, {"said": said})

    def _ingredients(self, step: Step) -> Iterator[object]:
        yield step.command
        for key, given in sorted(step.settings.items()):
            if key not in (*_OUTPUTS, *_SHAPES_NOTHING):
                values = given if isinstance(given, list) else [given]
                yield key, [self._content(str(value)) for value in values]

    def _content(self, value: str) -> object:
        """Files count by what they hold, so a moved corpus changes nothing."""
        if made := self._outputs.get(str(Path(value))):
            return made
        roots = [value] if Path(value).exists() else sorted(glob.glob(value, recursive=True))
        files = list_files(map(Path, roots))
        return [_file_digest(f) for f in files if isinstance(f, Path) and f.is_file()] or value

    def _entry(self, step: Step) -> Path:
        return self.work / ".steps" / f"{step.name}.json"

    def _write(self, step: Step, more: Mapping[str, str]) -> None:
        self._entry(step).parent.mkdir(parents=True, exist_ok=True)
        with replacing(self._entry(step)) as partial:
            partial.write_text(json.dumps({"digest": self._digests[step.name], **more}))


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
