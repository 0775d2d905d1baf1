"""Hugging Face checkpoints: load, save, and run through the shared recogniser."""

import inspect
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer

from jurisner.errors import DeviceError, ModelError, UsageError
from jurisner.recognition.decoding import Scores
from jurisner.recognition.model_folder import ModelFolder, is_model_folder
from jurisner.recognition.pieces import Batch, PieceEncoder
from jurisner.recognition.recognizer import Recognizer
from jurisner.recognition.settings import ReadingSettings
from jurisner.training.baselines.tagger import LstmTagger
from jurisner.training.restoring import restore


@dataclass
class Checkpoint:
    model: Any
    tokenizer: Any
    settings: ReadingSettings
    history: list[dict[str, Any]]
    """The steps that made the model, oldest first, for its card."""

    @property
    def tags(self) -> list[str]:
        names = self.model.config.id2label
        return [names[at] for at in range(len(names))]

    @property
    def is_baseline(self) -> bool:
        return isinstance(self.model, LstmTagger)

    def plain_tokenizer(self) -> Tokenizer:
        return Tokenizer.from_str(self.tokenizer.backend_tokenizer.to_str())

    def encoder(self) -> PieceEncoder:
        return PieceEncoder(self.plain_tokenizer(), case_types=self.settings.case_types)

    def set_window(self, window: int | None) -> None:
        if window is None:
            return
        if window > (longest := longest_window(self.model)):
            raise UsageError(
                f"This model reads at most {longest} pieces, not {window}. Lower --window."
            )
        self.settings = replace(
            self.settings,
            window=window,
            overlap=min(self.settings.overlap if self.is_baseline else 32, window // 4),
        )

    def freeze(self, *, embeddings: bool, layers: int) -> None:
        self.model.get_input_embeddings().requires_grad_(not embeddings)
        if not layers:
            return
        base = self.model.base_model
        stack: Any = next((m for m in base.modules() if isinstance(m, torch.nn.ModuleList)), [])
        if self.is_baseline or not 0 < layers < len(stack):
            raise UsageError(
                f"--freeze-layers is {layers}. It must be below the number of transformer layers, "
                f"which is {0 if self.is_baseline else len(stack)} in this model."
            )
        frozen = torch.nn.ModuleList([base.embeddings, *stack[:layers]]).requires_grad_(False)
        for module in frozen.modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = 0.0  # slow on a CPU, and these layers have nothing to regularise

    def recognizer(self, *, mixed_precision: bool = False) -> Recognizer:
        network = TorchNetwork(self.model, mixed_precision=mixed_precision)
        return Recognizer(network, self.plain_tokenizer(), self.tags, self.settings)

    def save(self, folder: Path) -> None:
        """Each file is replaced whole, so a kill leaves the checkpoint loadable."""
        self.model.config.jurisner = {"settings": asdict(self.settings), "history": self.history}
        transformers.logging.disable_progress_bar()
        staging = folder / ".saving"
        shutil.rmtree(staging, ignore_errors=True)
        self.model.save_pretrained(staging)
        self.tokenizer.save_pretrained(staging)
        for file in staging.iterdir():
            file.replace(folder / file.name)
        staging.rmdir()


def load_checkpoint(
    name: str | Path, *, device: str = "cpu", new_tags: Sequence[str] | None = None
) -> Checkpoint:
    """Load a hub name, checkpoint or model folder. With `new_tags`, any encoder will do."""
    options: dict[str, Any] = {}
    if new_tags:
        options = {
            "id2label": dict(enumerate(new_tags)),
            "label2id": {tag: at for at, tag in enumerate(new_tags)},
            "ignore_mismatched_sizes": True,
        }
    checkpoint, whole = _load(transformers.AutoModelForTokenClassification, name, device, options)
    if not whole and not new_tags:
        raise ModelError(
            f"{name} has no trained token-classification head. Fine-tune it with `jurisner train`."
        )
    return checkpoint


def load_language_model(name: str | Path, *, device: str = "cpu") -> Checkpoint:
    """Any encoder, with a head that guesses masked pieces: its own, or else a new one."""
    return _load(transformers.AutoModelForMaskedLM, name, device, {})[0]


def _load(
    kind: Any, name: str | Path, device: str, options: dict[str, Any]
) -> tuple[Checkpoint, bool]:
    """The checkpoint, and whether it had weights for every layer."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if is_model_folder(name):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as restored:
            restore(ModelFolder.open(name), Path(restored))
            return _load(kind, restored, device, options)
    target = choose_device(device)
    if target == "cpu":
        # Faster there, and the form that export fuses.
        options = options | {"attn_implementation": "eager"}
    try:
        model, loading = kind.from_pretrained(
            str(name), dtype=torch.float32, output_loading_info=True, **options
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(str(name))
    except (OSError, ValueError) as error:
        raise ModelError(
            f"Cannot load {name}: {error}\nGive a Hugging Face model's name or folder."
        ) from error
    own = getattr(model.config, "jurisner", {})
    window = min(ReadingSettings.window, longest_window(model))
    settings = ReadingSettings(**own.get("settings", {"window": window, "overlap": window // 8}))
    checkpoint = Checkpoint(model.to(target).eval(), tokenizer, settings, own.get("history", []))
    return checkpoint, not loading["missing_keys"]


def public_name(model: str | Path) -> str:
    """A hub name as it is, a folder without its path: model cards get published."""
    return Path(model).resolve().name if Path(model).exists() else str(model)


def longest_window(model: Any) -> int:
    """From the position table, since tokenizers often report no real limit."""
    reserved = getattr(getattr(model.base_model, "embeddings", None), "padding_idx", -1) + 1
    return int(getattr(model.config, "max_position_embeddings", 512) - reserved)


def choose_device(device: str) -> str:
    if device == "cpu":
        return device
    if device == "cuda" and not torch.cuda.is_available():
        raise DeviceError(
            "--device cuda was given, but torch finds no usable GPU. Use --device cpu."
        )
    return "cuda" if torch.cuda.is_available() else "cpu"


def half_precision(device: torch.device) -> torch.dtype | None:
    """The 16-bit type that this device computes natively; emulated ones are slower than fp32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else None


def autocast(device: torch.device, *, enabled: bool) -> AbstractContextManager[Any]:
    dtype = half_precision(device)
    return torch.autocast(device.type, dtype=dtype, enabled=enabled and dtype is not None)


def input_names(model: Any) -> list[str]:
    """The fields of `Batch` that this architecture takes."""
    accepted = inspect.signature(model.forward).parameters
    return [name for name in Batch.__slots__ if name in accepted]


def inputs_of(model: Any, batch: Batch) -> dict[str, torch.Tensor]:
    return {n: torch.from_numpy(getattr(batch, n)).to(model.device) for n in input_names(model)}


def logits_of(model: Any, batch: Batch) -> torch.Tensor:
    logits: torch.Tensor = model(**inputs_of(model, batch)).logits
    return logits.float()


class TorchNetwork:
    threads = 1
    batch_rows = 256

    def __init__(self, model: Any, *, mixed_precision: bool) -> None:
        self._model = model
        self._mixed_precision = mixed_precision
        self.device: str = model.device.type
        self.batch_pieces = 16_384 if self.device == "cuda" else 2048

    def __call__(self, batch: Batch) -> Scores:
        with torch.inference_mode(), autocast(self._model.device, enabled=self._mixed_precision):
            return logits_of(self._model, batch).cpu().numpy()
