"""Run an exported model with ONNX Runtime."""

import contextlib
import re
import sys
from pathlib import Path

import numpy as np
import onnxruntime as ort

from jurisner.errors import DeviceError, UsageError
from jurisner.progress import log
from jurisner.recognition.decoding import Scores
from jurisner.recognition.devices import has_vnni, resolve_device, usable_cores
from jurisner.recognition.model_folder import ModelFolder
from jurisner.recognition.pieces import Batch
from jurisner.recognition.recognizer import Recognizer

_CUDA = "CUDAExecutionProvider"
_ERRORS_ONLY = 3
_OUT_OF_MEMORY = re.compile(
    "Failed to allocate memory|out of memory|ALLOC_FAILED|Available memory of"
)


class OnnxNetwork:
    def __init__(
        self, graph: Path, *, device: str, workers: int | None = None, weight_bits: int = 8
    ) -> None:
        if workers is not None and workers < 1:
            raise UsageError(f"--workers is {workers}. It must be at least 1.")
        self.device = device
        options = ort.SessionOptions()
        options.log_severity_level = _ERRORS_ONLY
        options.intra_op_num_threads = 1
        if device == "cuda":
            self.threads, self.batch_pieces, self.batch_rows = 1, 32_768, 1024
            self._session = _cuda_session(graph, options)
        else:
            # One window a call: dynamic int8 takes its scale from the whole batch, so a window's
            # labels would depend on its neighbours. A call for each core is also the fastest way.
            self.threads, self.batch_pieces, self.batch_rows = workers or usable_cores(), 256, 1
            self._session = _cpu_session(graph, options, weight_bits)
        self._inputs = [argument.name for argument in self._session.get_inputs()]

    def __call__(self, batch: Batch) -> Scores:
        rows = len(batch.input_ids)
        if rows == 1 or batch.input_ids.size <= self.batch_pieces:
            try:
                logits: Scores = self._session.run(
                    None, {n: getattr(batch, n) for n in self._inputs}
                )[0]
                return logits
            except Exception as error:  # ONNX Runtime's errors share no base class
                if not _OUT_OF_MEMORY.search(str(error)):
                    raise
                if rows == 1:
                    raise DeviceError(
                        f"One window does not fit in the {self.device}'s memory. Free some."
                    ) from error
                self.batch_pieces = batch.input_ids.size // 2
                log.warning("Out of memory: batches now hold %d pieces.", self.batch_pieces)
        halves = (slice(rows // 2), slice(rows // 2, None))
        return np.concatenate(
            [self(Batch(*(getattr(batch, n)[half] for n in Batch.__slots__))) for half in halves]
        )


def _cpu_session(
    graph: Path, options: ort.SessionOptions, weight_bits: int = 8
) -> ort.InferenceSession:
    if weight_bits == 8 and not has_vnni():
        # Their products saturate there. The remedy is slow, even where it is not needed.
        options.add_session_config_entry("session.x64quantprecision", "1")
    # Export splits those nodes because they are slow, and loading would fuse them again.
    kept_apart = ["SkipLayerNormFusion"]
    providers = ["CPUExecutionProvider"]
    return ort.InferenceSession(graph, options, providers, disabled_optimizers=kept_apart)


def _cuda_session(graph: Path, options: ort.SessionOptions) -> ort.InferenceSession:
    remedy = "Install the CUDA libraries with `pip install '.[gpu]'`, or use --device cpu."
    if _CUDA not in ort.get_available_providers():
        raise DeviceError(
            "A GPU is here, but this onnxruntime has no CUDA support. Uninstall `onnxruntime` "
            f"and reinstall `onnxruntime-gpu`. {remedy}"
        )
    try:
        with contextlib.redirect_stdout(sys.stderr):  # it prints its failures
            ort.preload_dlls()
            session = ort.InferenceSession(graph, options, [_CUDA], enable_fallback=False)
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise DeviceError(f"A GPU is here, but CUDA did not start: {error}\n{remedy}") from error
    # A session moves to the CPU in silence, even with the fallback turned off.
    if session.get_providers()[0] != _CUDA:
        raise DeviceError(f"A GPU is here, but CUDA did not start. {remedy}")
    return session


def load_recognizer(
    model: str | Path | ModelFolder | None = None,
    *,
    device: str = "auto",
    workers: int | None = None,
) -> Recognizer:
    """A recogniser for a model folder, by default the bundled one."""
    folder = model if isinstance(model, ModelFolder) else ModelFolder.open(model)
    device = resolve_device(device)
    network = OnnxNetwork(
        folder.graph(device), device=device, workers=workers, weight_bits=folder.weight_bits
    )
    return Recognizer(network, folder.tokenizer(), folder.tags, folder.settings)
