"""Where a run finds its model, and where its workers do."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from jurisner.files import is_remote, make_folder, replacing
from jurisner.recognition.model_folder import BUNDLED, MODEL_FILES, ModelFolder
from jurisner.store.layout import Store

if TYPE_CHECKING:
    from jurisner.pipelines.tagging import TagShard


def open_model(model: str | Path | None) -> tuple[ModelFolder, str | None]:
    """The model, and the place to remember it by: None for the bundled one."""
    folder = ModelFolder.open(model)
    if folder.path == BUNDLED:
        return folder, None
    return folder, str(model if is_remote(str(model)) else folder.path)


def share_model(step: "TagShard", folder: ModelFolder, store: Store) -> "TagShard":
    """Every worker can read the store, so a copy there needs no other shared folder."""
    if step.model is None or is_remote(step.model):
        return step
    shared = store.models / folder.fingerprint
    make_folder(shared)
    for name in MODEL_FILES:
        if not (shared / name).exists():
            with replacing(shared / name) as partial:
                partial.write_bytes((folder.path / name).read_bytes())
    return replace(step, model=str(shared))
