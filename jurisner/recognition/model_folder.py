"""The versioned folder that `export` writes and everything else reads."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from tokenizers import Tokenizer

from jurisner.errors import ModelError
from jurisner.files import is_remote, local_cache, locate, replacing
from jurisner.recognition.decoding import labels_of
from jurisner.recognition.settings import ReadingSettings

FORMAT = 2
BUNDLED = Path(__file__).parents[1] / "model"

DESCRIPTION_FILE = "model.json"
TOKENIZER_FILE = "tokenizer.json"
WEIGHTS_FILE = "weights.bin"
CARD_FILE = "README.md"
GRAPH_FILES = {"cpu": "cpu.onnx", "cuda": "gpu.onnx"}
MODEL_FILES = (TOKENIZER_FILE, WEIGHTS_FILE, *GRAPH_FILES.values(), DESCRIPTION_FILE)


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    tags: tuple[str, ...]
    settings: ReadingSettings
    fingerprint: str
    """Changes whenever the model's output could."""
    history: Sequence[dict[str, Any]] = field(default=(), compare=False)
    """The steps that made the model, oldest first."""
    weight_bits: int = 8

    @classmethod
    def open(cls, path: str | Path | None = None) -> Self:
        """The bundled model if `path` is None or the word `bundled`."""
        folder = _locate(path)
        if not is_model_folder(folder):
            raise ModelError(
                f"{folder} is not a model folder: it has no {DESCRIPTION_FILE}. "
                "Make one from a checkpoint with `jurisner export`."
            )
        try:
            described = json.loads((folder / DESCRIPTION_FILE).read_bytes())
            if described["format"] > FORMAT:
                raise ModelError(
                    f"{folder} has model format {described['format']}, and this release reads "
                    f"up to {FORMAT}. Upgrade jurisner."
                )
            settings = ReadingSettings(**described["settings"])
            if _fingerprint(folder, described) != described["fingerprint"]:
                raise ValueError("its files do not match its fingerprint")
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise ModelError(
                f"The model in {folder} is damaged or was edited: {error}. Copy or export it again."
            ) from error
        facts = {name: described[name] for name in ("history", "weight_bits") if name in described}
        return cls(folder, tuple(described["tags"]), settings, described["fingerprint"], **facts)

    @classmethod
    def seal(cls, folder: Path, tags: list[str], settings: ReadingSettings, **facts: Any) -> Self:
        """Describe a folder that already holds a tokenizer, graphs and weights."""
        described = {"format": FORMAT, "tags": tags, "settings": asdict(settings), **facts}
        described["fingerprint"] = _fingerprint(folder, described)
        (folder / DESCRIPTION_FILE).write_text(json.dumps(described, indent=2) + "\n")
        return cls.open(folder)

    @property
    def labels(self) -> list[str]:
        return labels_of(self.tags)

    def tokenizer(self) -> Tokenizer:
        return Tokenizer.from_file(str(self.path / TOKENIZER_FILE))

    def graph(self, device: str) -> Path:
        return self.path / GRAPH_FILES[device]


def is_model_folder(path: str | Path) -> bool:
    return (_locate(path) / DESCRIPTION_FILE).is_file()


def _locate(path: str | Path | None) -> Path:
    if path is None or (str(path) == "bundled" and not Path(path).exists()):
        return BUNDLED
    return _downloaded(locate(path)) if is_remote(path) else Path(path).absolute()


def _downloaded(remote: Path) -> Path:
    """Kept by its description, which holds its fingerprint and is copied last."""
    if not (remote / DESCRIPTION_FILE).is_file():
        return remote
    folder = local_cache(
        "models", hashlib.sha256((remote / DESCRIPTION_FILE).read_bytes()).hexdigest()[:16]
    )
    for name in MODEL_FILES:
        if not (folder / name).exists():
            with replacing(folder / name) as partial:
                partial.write_bytes((remote / name).read_bytes())
    return folder


def _fingerprint(folder: Path, described: dict[str, Any]) -> str:
    reading = json.dumps([described["tags"], described["settings"]], sort_keys=True)
    digest = hashlib.sha256(reading.encode())
    for name in MODEL_FILES[:-1]:
        with (folder / name).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]
