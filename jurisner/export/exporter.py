"""Turn a token-classification checkpoint into a verified model folder."""

import shutil
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from jurisner.errors import UsageError
from jurisner.export.card import model_card
from jurisner.export.convert import (
    drop_attention_mask,
    fused_attention_count,
    fused_graph,
    split_skip_norms,
)
from jurisner.export.quantise import WEIGHT_BITS, quantised_graphs, to_fp16
from jurisner.export.verify import GraphCheck, check_graphs, read_check_text
from jurisner.export.weights import write_graphs
from jurisner.progress import log
from jurisner.recognition.model_folder import (
    CARD_FILE,
    TOKENIZER_FILE,
    ModelFolder,
    is_model_folder,
)
from jurisner.recognition.pieces import Batch
from jurisner.recognition.recognizer import Recognizer
from jurisner.recognition.windows import cut_windows
from jurisner.recognition.words import split_words
from jurisner.sources.text import read_text
from jurisner.training.checkpoints import load_checkpoint, public_name
from jurisner.training.loop import dev_file_of


@dataclass(frozen=True)
class Export:
    folder: ModelFolder
    checks: list[GraphCheck]


def export(
    checkpoint: str | Path,
    *,
    out: Path,
    check: Path | None = None,
    int8: bool = True,
    open_cost: float | None = None,
    overlap: int | None = None,
    agreement: float | None = None,
    notes: Path | None = None,
) -> Export:
    """Write `out` only if both graphs pass the check. An earlier export there is replaced."""
    if out.exists() and not (out.is_dir() and (is_model_folder(out) or not any(out.iterdir()))):
        raise UsageError(f"{out} exists and is not a model folder. Choose another --out.")
    text = read_check_text(check or dev_file_of(Path(checkpoint)))
    card_notes = read_text(notes) if notes else ""
    loaded = load_checkpoint(checkpoint)
    if loaded.is_baseline:
        raise UsageError(
            "A baseline is for comparison, and cannot be exported. `distill` can learn from it."
        )
    chosen: dict[str, Any] = {"open_cost": open_cost, "overlap": overlap, "agreement": agreement}
    loaded.settings = replace(loaded.settings, **{n: v for n, v in chosen.items() if v is not None})
    original = loaded.recognizer()

    parent = out.absolute().parent
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=parent, prefix=".export-") as temporary:
        scratch = Path(temporary)
        draft = scratch / "model"
        draft.mkdir()
        log.info("Converting %s to ONNX.", checkpoint)
        fused = fused_graph(loaded.model, scratch)
        fused_layers = fused_attention_count(fused)
        if fused_layers < loaded.model.config.num_hidden_layers:
            log.warning("Attention is fused in only %d layers: expect less speed.", fused_layers)
        if int8:
            graphs = quantised_graphs(fused, _calibration(original), scratch)
        else:
            graphs = {"cpu": fused, "cuda": to_fp16(fused)}
        split_skip_norms(graphs["cpu"])
        drop_attention_mask(graphs["cpu"])
        write_graphs(graphs, draft)
        del graphs, fused
        loaded.plain_tokenizer().save(str(draft / TOKENIZER_FILE), pretty=False)
        folder = ModelFolder.seal(
            draft,
            loaded.tags,
            loaded.settings,
            history=loaded.history,
            weight_bits=WEIGHT_BITS if int8 else 32,
        )

        log.info("Checking both graphs against the checkpoint on %s.", text.name)
        checks = check_graphs(folder, original, text)
        card = model_card(
            public_name(checkpoint),
            loaded,
            folder,
            int8=int8,
            fused_layers=fused_layers,
            checked_on=text.name,
            checks=checks,
            notes=card_notes,
        )
        (draft / CARD_FILE).write_text(card, encoding="utf-8")
        out.mkdir(exist_ok=True)
        for file in draft.iterdir():
            shutil.move(file, out / file.name)
    return Export(ModelFolder.open(out), checks)


def _calibration(recognizer: Recognizer) -> list[Batch]:
    """Always from the bundled sample, so that the graphs do not depend on the check's text."""
    encoder = recognizer.encoder
    size = recognizer.settings.window - encoder.special_count
    return [
        encoder.pad([pieces.rows[window.start : window.end]])
        for pieces in (encoder.encode(split_words(text)) for text in read_check_text(None).texts)
        for window in cut_windows(len(pieces), size, 0)
    ]
