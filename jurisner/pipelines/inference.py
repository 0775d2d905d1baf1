"""The recogniser for your own Beam pipelines: `texts | RunInference(RecognizerHandler())`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from apache_beam.ml.inference.base import ModelHandler, PredictionResult

from jurisner.annotating import tag
from jurisner.documents import Document
from jurisner.recognition.recognizer import Recognizer
from jurisner.recognition.session import load_recognizer

_BATCH_CHARACTERS = 600_000


class RecognizerHandler(ModelHandler[str | Document, PredictionResult, Recognizer]):  # type: ignore[misc]
    """Takes strings or `Document`s. Each result's `inference` is a tuple of `Mention`s."""

    def __init__(
        self, model: str | Path | None = None, *, device: str = "auto", workers: int | None = None
    ) -> None:
        super().__init__()
        self._model = model
        self._device = device
        self._workers = workers

    def load_model(self) -> Recognizer:
        return load_recognizer(self._model, device=self._device, workers=self._workers)

    def run_inference(
        self,
        batch: Sequence[str | Document],
        model: Recognizer,
        inference_args: dict[str, Any] | None = None,
    ) -> Iterable[PredictionResult]:
        tagged = tag(batch, model=model)
        return [
            PredictionResult(*pair)
            for pair in zip(batch, (d.mentions for d in tagged), strict=True)
        ]

    def batch_elements_kwargs(self) -> dict[str, Any]:
        return {
            "min_batch_size": _BATCH_CHARACTERS,
            "max_batch_size": _BATCH_CHARACTERS,
            "element_size_fn": _size_of,
        }

    def get_num_bytes(self, batch: Sequence[str | Document]) -> int:
        return sum(map(_size_of, batch))

    def get_metrics_namespace(self) -> str:
        return "jurisner"


def _text_of(element: str | Document) -> str:
    return element if isinstance(element, str) else element.text


def _size_of(element: str | Document) -> int:
    return len(_text_of(element)) + 1
