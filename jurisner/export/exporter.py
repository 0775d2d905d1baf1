"""Turn a token-classification checkpoint into a verified model folder."""

import shutil
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from jurisner.errors import UsageError
from jurisner.export.card import model_card
from jurisner.export.convert import fused_attention_count, fused_graph
from jurisner.export.quantise import quantised_graphs, to_fp16
from jurisner.export.verify import GraphCheck, check_graphs, read_check_text
from jurisner.export.weights import write_graphs
from jurisner.progress import log
from jurisner.recognition.model_folder import (
    CARD_FILE,
    TOKENIZER_FILE,
    ModelFolder,
    is_model_folder,
)
from jurisner.sources.text import read_text
from jurisner.training.checkpoints import load_checkpoint
from jurisner.training.finetune import public_name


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
    notes: Path | None = None,
) -> Export:
    """Write `out` only if both graphs pass the check. An earlier export there is replaced."""
    if out.exists() and not (out.is_dir() and (is_model_folder(out) or not any(out.iterdir()))):
        raise UsageError(f"{out} exists and is not a model folder. Choose another --out.")
    text = read_check_text(check)
    card_notes = read_text(notes) if notes else ""
    loaded = load_checkpoint(checkpoint)
    if open_cost is not None:
        loaded.settings = replace(loaded.settings, open_cost=open_cost)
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
        graphs = (
            quantised_graphs(fused, scratch) if int8 else {"cpu": fused, "cuda": to_fp16(fused)}
        )
        write_graphs(graphs, draft)
        del graphs, fused
        loaded.plain_tokenizer().save(str(draft / TOKENIZER_FILE), pretty=False)
        folder = ModelFolder.seal(draft, loaded.tags, loaded.settings)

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
