"""The CPU (int8) and GPU (fp16) graphs. Both read the same int8 weights, to keep folders small."""

import copy
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.onnx_model import OnnxModel

# Smaller tables (positions, token types) and matrices (the classifier) stay exact at little cost.
_SMALL_TABLE_ROWS = 1024
_SMALL_MATRIX_COLUMNS = 128

Quantised = tuple[NDArray[np.int8], NDArray[np.float32]]


def to_fp16(fused: onnx.ModelProto) -> onnx.ModelProto:
    model = OnnxModel(copy.deepcopy(fused))
    model.convert_float_to_float16(use_symbolic_shape_infer=False, keep_io_types=True)
    model.topological_sort()
    graph: onnx.ModelProto = model.model
    return graph


def quantised_graphs(fused: onnx.ModelProto, scratch: Path) -> dict[str, onnx.ModelProto]:
    tables = _quantised_tables(fused)
    gpu = to_fp16(fused)
    cpu = _with_int8_products(fused, scratch)
    _read_int8_tables(cpu, tables)
    _read_int8_tables(gpu, tables)
    _expand_int8_matrices(gpu, _initializers(cpu))
    return {"cpu": cpu, "cuda": gpu}


def _initializers(model: onnx.ModelProto) -> dict[str, TensorProto]:
    return {tensor.name: tensor for tensor in model.graph.initializer}


def _with_int8_products(fused: onnx.ModelProto, scratch: Path) -> onnx.ModelProto:
    narrow = {
        name
        for name, tensor in _initializers(fused).items()
        if len(tensor.dims) == 2 and tensor.dims[1] < _SMALL_MATRIX_COLUMNS
    }
    source, target = scratch / "fused.onnx", scratch / "int8.onnx"
    onnx.save(copy.deepcopy(fused), source, save_as_external_data=True, location="fused.bin")
    quantize_dynamic(
        source,
        target,
        op_types_to_quantize=["MatMul", "Attention"],
        per_channel=True,
        weight_type=QuantType.QInt8,
        nodes_to_exclude=[node.name for node in fused.graph.node if narrow & set(node.input)],
        use_external_data_format=True,
        extra_options={"DefaultTensorType": TensorProto.FLOAT},
    )
    return onnx.load(target)


def _quantised_tables(model: onnx.ModelProto) -> dict[str, Quantised]:
    """Each row of an embedding table gets a scale of its own."""
    tensors = _initializers(model)
    tables = {}
    for node in model.graph.node:
        tensor = tensors.get(node.input[0]) if node.op_type == "Gather" else None
        if tensor and len(tensor.dims) == 2 and tensor.dims[0] > _SMALL_TABLE_ROWS:
            rows = numpy_helper.to_array(tensor)
            scales = np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-8) / np.float32(127)
            tables[tensor.name] = (np.rint(rows / scales).astype(np.int8), scales)
    return tables


def _read_int8_tables(model: onnx.ModelProto, tables: Mapping[str, Quantised]) -> None:
    """Look rows up first and scale only those, so the whole table is never expanded."""
    tensors = _initializers(model)
    for node in list(model.graph.node):
        if node.op_type == "Gather" and node.input[0] in tables:
            (table, positions), [out] = node.input, node.output
            steps = [
                helper.make_node("Gather", [f"{table}_int8", positions], [f"{out}_int8"]),
                helper.make_node("Gather", [f"{table}_scales", positions], [f"{out}_scales"]),
                *_scaling(f"{out}_int8", f"{out}_scales", out, tensors[table].data_type),
            ]
            model.graph.node.remove(node)
            model.graph.node.extend(steps)
    for name, (rows, scales) in tables.items():
        _add(model, {f"{name}_int8": rows, f"{name}_scales": scales})
    _tidy(model)


def _expand_int8_matrices(gpu: onnx.ModelProto, cpu_tensors: Mapping[str, TensorProto]) -> None:
    """These nodes have constant inputs, so ONNX Runtime folds them into fp16 weights on loading."""
    for name, tensor in _initializers(gpu).items():
        parts = [f"{name}_quantized", f"{name}_scale"]
        if parts[0] in cpu_tensors:
            gpu.graph.node.extend(_scaling(parts[0], parts[1], name, tensor.data_type))
            gpu.graph.initializer.remove(tensor)
            _add(gpu, {part: numpy_helper.to_array(cpu_tensors[part]) for part in parts})
    _tidy(gpu)


def _scaling(values: str, scales: str, out: str, data_type: int) -> list[onnx.NodeProto]:
    return [
        helper.make_node("Cast", [values], [f"{out}_float"], to=TensorProto.FLOAT),
        helper.make_node("Mul", [f"{out}_float", scales], [f"{out}_scaled"]),
        helper.make_node("Cast", [f"{out}_scaled"], [out], to=data_type),
    ]


def _add(model: onnx.ModelProto, arrays: Mapping[str, NDArray[Any]]) -> None:
    model.graph.initializer.extend(numpy_helper.from_array(a, name) for name, a in arrays.items())


def _tidy(model: onnx.ModelProto) -> None:
    used = {name for node in model.graph.node for name in node.input}
    for position in reversed(range(len(model.graph.initializer))):
        if model.graph.initializer[position].name not in used:
            del model.graph.initializer[position]
    OnnxModel.graph_topological_sort(model.graph, is_deterministic=True)
