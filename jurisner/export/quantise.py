"""The CPU (int8) and GPU (fp16) graphs. Both read the same int8 weights, to keep folders small."""

import copy
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.onnx_model import OnnxModel

from jurisner.export.graphs import add_tensors, initializers, save_graph, tidy
from jurisner.export.smoothing import Divisors, find_divisors, smoothed
from jurisner.recognition.pieces import Batch

# Smaller tables (positions, token types) and matrices (the classifier) stay exact at little cost.
_SMALL_TABLE_ROWS = 1024
_SMALL_MATRIX_COLUMNS = 128
# With 8 bits, products saturate on processors without VNNI, and the remedy there is slow.
WEIGHT_BITS = 7

Quantised = tuple[NDArray[np.int8], NDArray[np.float32]]


def to_fp16(fused: onnx.ModelProto) -> onnx.ModelProto:
    model = OnnxModel(copy.deepcopy(fused))
    model.convert_float_to_float16(use_symbolic_shape_infer=False, keep_io_types=True)
    model.topological_sort()
    graph: onnx.ModelProto = model.model
    return graph


def quantised_graphs(
    fused: onnx.ModelProto, calibration: Sequence[Batch], scratch: Path
) -> dict[str, onnx.ModelProto]:
    matrices = {name: t.dims[1] for name, t in initializers(fused).items() if len(t.dims) == 2}
    wide = {name for name, columns in matrices.items() if columns >= _SMALL_MATRIX_COLUMNS}
    divisors = find_divisors(fused, wide, calibration, scratch)
    cpu = _with_int8_products(smoothed(fused, divisors), matrices.keys() - wide, scratch)
    gpu = to_fp16(fused)
    tables = _quantised_tables(fused)
    _read_int8_tables(cpu, tables)
    _read_int8_tables(gpu, tables)
    _expand_int8_matrices(gpu, initializers(cpu), divisors)
    return {"cpu": cpu, "cuda": gpu}


def _with_int8_products(model: onnx.ModelProto, exact: set[str], scratch: Path) -> onnx.ModelProto:
    target = scratch / "int8.onnx"
    quantize_dynamic(
        save_graph(model, scratch / "smoothed.onnx"),
        target,
        op_types_to_quantize=["MatMul", "Attention"],
        per_channel=True,
        reduce_range=True,
        weight_type=QuantType.QInt8,
        nodes_to_exclude=[node.name for node in model.graph.node if exact & set(node.input)],
        use_external_data_format=True,
        extra_options={"DefaultTensorType": TensorProto.FLOAT},
    )
    return onnx.load(target)


def _quantised_tables(model: onnx.ModelProto) -> dict[str, Quantised]:
    """Each row of an embedding table gets a scale of its own."""
    tensors = initializers(model)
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
    tensors = initializers(model)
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
        add_tensors(model, {f"{name}_int8": rows, f"{name}_scales": scales})
    tidy(model)


def _expand_int8_matrices(
    gpu: onnx.ModelProto, cpu_tensors: Mapping[str, TensorProto], divisors: Divisors
) -> None:
    """These nodes have constant inputs, so ONNX Runtime folds them into fp16 weights on loading."""
    for name, tensor in initializers(gpu).items():
        values, scales = f"{name}_quantized", f"{name}_scale"
        if values not in cpu_tensors:
            continue
        add_tensors(gpu, {n: numpy_helper.to_array(cpu_tensors[n]) for n in (values, scales)})
        if name in divisors:  # fp16 needs no smoothing, so undo it here, not in every call
            add_tensors(gpu, {f"{name}_divisors": divisors[name][:, None]})
            undo = helper.make_node("Div", [scales, f"{name}_divisors"], [f"{name}_unsmoothed"])
            gpu.graph.node.append(undo)
            scales = undo.output[0]
        gpu.graph.node.extend(_scaling(values, scales, name, tensor.data_type))
        gpu.graph.initializer.remove(tensor)
    tidy(gpu)


def _scaling(values: str, scales: str, out: str, data_type: int) -> list[onnx.NodeProto]:
    return [
        helper.make_node("Cast", [values], [f"{out}_float"], to=TensorProto.FLOAT),
        helper.make_node("Mul", [f"{out}_float", scales], [f"{out}_scaled"]),
        helper.make_node("Cast", [f"{out}_scaled"], [out], to=data_type),
    ]
