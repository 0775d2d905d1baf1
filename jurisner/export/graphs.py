"""Small edits that any ONNX graph can take."""

import copy
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import onnx
from numpy.typing import NDArray
from onnx import TensorProto, numpy_helper
from onnxruntime.transformers.onnx_model import OnnxModel


def initializers(model: onnx.ModelProto) -> dict[str, TensorProto]:
    return {tensor.name: tensor for tensor in model.graph.initializer}


def add_tensors(model: onnx.ModelProto, arrays: Mapping[str, NDArray[Any]]) -> None:
    model.graph.initializer.extend(numpy_helper.from_array(a, name) for name, a in arrays.items())


def tidy(model: onnx.ModelProto) -> None:
    """Drop unused tensors and put the nodes back in order."""
    used = {name for node in model.graph.node for name in node.input}
    for position in reversed(range(len(model.graph.initializer))):
        if model.graph.initializer[position].name not in used:
            del model.graph.initializer[position]
    OnnxModel.graph_topological_sort(model.graph, is_deterministic=True)


def save_graph(model: onnx.ModelProto, path: Path) -> Path:
    """With the weights in a file beside it, since one ONNX file holds at most 2 GB."""
    onnx.save(copy.deepcopy(model), path, save_as_external_data=True, location=f"{path.stem}.bin")
    return path
