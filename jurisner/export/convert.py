"""From a torch model to one fused fp32 ONNX graph."""

import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.transformers.fusion_options import FusionOptions
from onnxruntime.transformers.optimizer import optimize_model

from jurisner.errors import ModelError
from jurisner.export.graphs import tidy
from jurisner.training.checkpoints import input_names

_OPSET = 17
_FUSED_DOMAIN = "com.microsoft"
_FUSED_ATTENTION = {"Attention", "QAttention", "MultiHeadAttention"}


class _Logits(torch.nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        self.names = input_names(model)

    def forward(self, *inputs: torch.Tensor) -> Any:
        return self.model(**dict(zip(self.names, inputs, strict=True))).logits


def trace(model: Any, scratch: Path) -> Path:
    wrapped = _Logits(model).eval()
    mask = torch.ones((2, 9), dtype=torch.int64)
    mask[1, 6:] = 0  # with no padding, tracing would drop the mask
    example = {"input_ids": 5 * mask, "token_type_ids": 0 * mask, "attention_mask": mask}
    traced = scratch / "traced.onnx"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            torch.onnx.export(
                wrapped,
                tuple(example[name] for name in wrapped.names),
                str(traced),
                input_names=wrapped.names,
                output_names=["logits"],
                dynamic_axes={n: {0: "batch", 1: "pieces"} for n in [*wrapped.names, "logits"]},
                opset_version=_OPSET,
                dynamo=False,  # the fuser's patterns match the tracing exporter's graphs
            )
    except RuntimeError as error:
        raise ModelError(f"A {model.config.model_type} cannot be put into ONNX: {error}") from error
    return traced


def fused_graph(model: Any, scratch: Path) -> onnx.ModelProto:
    fusions = FusionOptions("bert")
    fusions.enable_embed_layer_norm = False  # that operator cannot read a table quantised by row
    fused = optimize_model(
        str(trace(model, scratch)),
        "bert",
        num_heads=model.config.num_attention_heads,
        hidden_size=model.config.hidden_size,
        optimization_options=fusions,
        opt_level=0,
    )
    fused.topological_sort()
    graph: onnx.ModelProto = fused.model
    if all(opset.domain != _FUSED_DOMAIN for opset in graph.opset_import):
        graph.opset_import.append(onnx.helper.make_opsetid(_FUSED_DOMAIN, 1))
    return graph


def fused_attention_count(graph: onnx.ModelProto) -> int:
    return sum(node.op_type in _FUSED_ATTENTION for node in graph.graph.node)


def split_skip_norms(model: onnx.ModelProto) -> None:
    """For the CPU, where the fused residual and layer norm takes several times as long as both."""
    for node in [node for node in model.graph.node if node.op_type == "SkipLayerNormalization"]:
        values, skip, scale, shift, bias = [*node.input, "", ""][:5]
        normed, _, _, summed = [*node.output, "", "", ""][:4]
        summed = summed or f"{normed}_summed"
        if bias:
            biased = f"{normed}_biased"
            model.graph.node.append(onnx.helper.make_node("Add", [values, bias], [biased]))
            values = biased
        norm = onnx.helper.make_node("LayerNormalization", [summed, scale, shift], [normed])
        norm.attribute.extend(a for a in node.attribute if a.name == "epsilon")
        model.graph.node.extend([onnx.helper.make_node("Add", [values, skip], [summed]), norm])
        model.graph.node.remove(node)
    tidy(model)


def drop_attention_mask(model: onnx.ModelProto) -> None:
    """For the CPU, which reads one window a call: with no padding, the mask only costs time."""
    mask_places = {"Attention": 3, "QAttention": 5}
    for node in model.graph.node:
        if len(node.input) > (place := mask_places.get(node.op_type, len(node.input))):
            node.input[place] = ""
    tidy(model)
    used = {name for node in model.graph.node for name in node.input}
    for unused in [each for each in model.graph.input if each.name not in used]:
        model.graph.input.remove(unused)
