"""Multilingual BERT-base on the three usual runtimes, in words a second of model time.

No start-up, reading, decoding or writing is timed, and the two int8 peers
read full windows with no overlap. The head is untrained, which changes no timing.
"""

import os
import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import numpy as np
import onnx
import transformers
from onnxruntime.quantization import QuantType, quantize_dynamic

from jurisner.export.convert import fused_attention_count, fused_graph, trace
from jurisner.recognition.decoding import bio_tags
from jurisner.recognition.pieces import Batch
from jurisner.recognition.session import OnnxNetwork
from jurisner.training.checkpoints import load_checkpoint

BASE = "google-bert/bert-base-multilingual-cased"
WINDOW = 256


class Peers:
    def __init__(self, texts: list[str], scratch: Path, *, seconds: float) -> None:
        self._texts = texts
        self._scratch = scratch
        self._seconds = seconds
        checkpoint = load_checkpoint(BASE, new_tags=bio_tags("ABCDEF"))
        self._model, self._tokenizer = checkpoint.model, checkpoint.tokenizer
        pieces = np.concatenate(self._tokenizer(texts)["input_ids"])
        self._words_per_window = WINDOW * sum(len(text.split()) for text in texts) / len(pieces)
        rows = pieces[: len(pieces) // WINDOW * WINDOW].reshape(-1, 1, WINDOW)
        self._windows = [
            {"input_ids": ids, "token_type_ids": 0 * ids, "attention_mask": 0 * ids + 1}
            for ids in rows
        ]
        random.Random(0).shuffle(self._windows)

    def _windows_for_a_while(self) -> Iterator[dict[str, np.ndarray]]:
        deadline = time.perf_counter() + self._seconds
        for window in cycle(self._windows):
            if time.perf_counter() > deadline:
                return
            yield window

    def transformers_pipeline(self) -> float:
        """fp32, stride 64, batches of 8; only the forward passes are timed."""
        model = transformers.AutoModelForTokenClassification.from_pretrained(BASE)
        clock: list[float] = []
        model.register_forward_pre_hook(lambda *_: clock.append(-time.perf_counter()))
        model.register_forward_hook(lambda *_: clock.append(time.perf_counter()))
        tagger = transformers.pipeline(
            "token-classification",
            model,
            tokenizer=self._tokenizer,
            aggregation_strategy="simple",
            stride=64,
            batch_size=8,
            device="cpu",
        )
        words = 0
        for text in self._texts:
            tagger(text)
            words += len(text.split())
            if sum(clock) > self._seconds:
                break
        return words / sum(clock)

    def onnx_runtime_int8(self) -> float:
        """The stock fusions, dynamic int8, and one single-threaded call for each core."""
        fused = fused_graph(self._model, self._scratch)
        assert fused_attention_count(fused) == self._model.config.num_hidden_layers
        graph = self._scratch / "int8.onnx"
        quantize_dynamic(
            fused,
            graph,
            op_types_to_quantize=["MatMul", "Attention"],
            weight_type=QuantType.QInt8,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
        network = OnnxNetwork(graph, device="cpu", weight_bits=7)  # spares it our slow guard
        network(Batch(**self._windows[0]))

        def work(_: int) -> int:
            return sum(len(network(Batch(**window))) for window in self._windows_for_a_while())

        started = time.perf_counter()
        with ThreadPoolExecutor(network.threads) as pool:
            done = sum(pool.map(work, range(network.threads)))
        return done * self._words_per_window / (time.perf_counter() - started)

    def openvino_int8(self) -> float:
        """Static int8 from NNCF, a fixed shape, and throughput mode with a full queue."""
        os.environ.update(CI="true", NNCF_CI="1")  # turns off both packages' telemetry
        import nncf
        import openvino

        converted = openvino.convert_model(trace(self._model, self._scratch))
        converted.reshape({name: [1, WINDOW] for name in self._windows[0]})
        quantised = nncf.quantize(
            converted,
            nncf.Dataset(self._windows[:16]),
            model_type=nncf.ModelType.TRANSFORMER,
            subset_size=16,
        )
        compiled = openvino.compile_model(quantised, "CPU", {"PERFORMANCE_HINT": "THROUGHPUT"})
        compiled(self._windows[0])
        queue = openvino.AsyncInferQueue(compiled)
        done, started = 0, time.perf_counter()
        for window in self._windows_for_a_while():
            queue.start_async(window)
            done += 1
        queue.wait_all()
        return done * self._words_per_window / (time.perf_counter() - started)
