"""Move outliers from activations into weights before quantising (the SmoothQuant method).

A few channels of a BERT's feed-forward blocks are fifty times the size of the rest, and one int8
scale for all would round the rest away. Dividing such a channel, and multiplying its row of the
weights, changes no product.
"""

import copy
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from jurisner.export.graphs import add_tensors, initializers, save_graph, tidy
from jurisner.recognition.pieces import Batch

# An input is smoothed if its largest channel is this many times the typical one.
_OUTLIER_RATIO = 5.0
_TYPICAL_QUANTILE = 0.75
_STRENGTH = 0.6

Divisors = dict[str, NDArray[np.float32]]


def find_divisors(
    model: onnx.ModelProto, matrices: set[str], batches: Sequence[Batch], scratch: Path
) -> Divisors:
    """For each of `matrices` whose input has outliers in `batches`, a divisor for each channel."""
    inputs = {n.input[1]: n.input[0] for n in model.graph.node if _multiplies_by(n, matrices)}
    watched = list(dict.fromkeys(inputs.values()))
    if not watched:
        return {}
    probe = copy.deepcopy(model)
    probe.graph.output.extend(map(helper.make_empty_tensor_value_info, watched))
    session = ort.InferenceSession(
        save_graph(probe, scratch / "probe.onnx"), providers=["CPUExecutionProvider"]
    )
    peaks: Divisors = {}
    for batch in batches:
        feed = {argument.name: getattr(batch, argument.name) for argument in session.get_inputs()}
        for name, values in zip(watched, session.run(watched, feed), strict=True):
            peak = np.abs(values).reshape(-1, values.shape[-1]).max(axis=0)
            peaks[name] = np.maximum(peak, peaks.get(name, 0))

    divisors = {}
    for matrix, name in inputs.items():
        ratios = peaks[name] / max(float(np.quantile(peaks[name], _TYPICAL_QUANTILE)), 1e-6)
        if ratios.max() > _OUTLIER_RATIO:
            # Never below one: a channel that was quiet here may not be on other text.
            divisors[matrix] = np.maximum(ratios, 1) ** _STRENGTH
    return divisors


def smoothed(model: onnx.ModelProto, divisors: Divisors) -> onnx.ModelProto:
    model = copy.deepcopy(model)
    tensors = initializers(model)
    for node in [node for node in model.graph.node if _multiplies_by(node, set(divisors))]:
        factors, evened = f"{node.input[1]}_smoothing", f"{node.output[0]}_evened"
        model.graph.node.append(helper.make_node("Mul", [node.input[0], factors], [evened]))
        node.input[0] = evened
    for matrix, divisor in divisors.items():
        weights = numpy_helper.to_array(tensors[matrix]) * divisor[:, None]
        tensors[matrix].CopyFrom(numpy_helper.from_array(weights, matrix))
        add_tensors(model, {f"{matrix}_smoothing": 1 / divisor})
    tidy(model)
    return model


def _multiplies_by(node: onnx.NodeProto, matrices: set[str]) -> bool:
    return node.op_type == "MatMul" and node.input[1] in matrices
