"""Turn an exported BERT back into a checkpoint, so that it can go on learning."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
import transformers
from onnx.reference import ReferenceEvaluator

from jurisner.errors import ModelError
from jurisner.recognition.model_folder import ModelFolder

SPECIAL_PIECES = {
    "pad_token": "[PAD]",
    "unk_token": "[UNK]",
    "cls_token": "[CLS]",
    "sep_token": "[SEP]",
    "mask_token": "[MASK]",
}
# Masked pieces regularise a student instead, at none of dropout's cost on a CPU.
NO_DROPOUT = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}

_WORD_TABLE = "model.bert.embeddings.word_embeddings.weight"


def restore(folder: ModelFolder, out: Path) -> None:
    """The weights keep the rounding that export gave them."""
    graph = onnx.load(folder.graph("cuda"))
    vocabulary = folder.tokenizer()
    try:
        weights = _weights(graph)
        model = transformers.BertForTokenClassification(_config(folder, graph, weights))
        model.load_state_dict(weights)
        if absent := set(SPECIAL_PIECES.values()) - vocabulary.get_vocab().keys():
            raise KeyError(absent)
    except (LookupError, RuntimeError) as error:
        raise ModelError(
            f"{folder.path} was not exported from a standard BERT, so it cannot be trained "
            "further. Give the checkpoint that it was exported from."
        ) from error
    model.save_pretrained(out)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=vocabulary, **SPECIAL_PIECES)
    tokenizer.save_pretrained(out)


def _weights(model: onnx.ModelProto) -> dict[str, torch.Tensor]:
    """Under torch's names, which the graph keeps in its vectors and in its products' nodes."""
    values = _constants(model)
    found = {name: values[name] for name in values if name.endswith((".weight", ".bias"))}
    if _WORD_TABLE not in found:
        found[_WORD_TABLE] = values[f"{_WORD_TABLE}_int8"] * values[f"{_WORD_TABLE}_scales"]
    for node in model.graph.node:
        if node.op_type == "MatMul":
            found[".".join([*node.name.split("/")[1:-1], "weight"])] = values[node.input[1]].T
    for layer, node in enumerate(_nodes(model, "Attention")):
        for kind, joined in (("weight", values[node.input[1]].T), ("bias", values[node.input[2]])):
            for role, part in zip(("query", "key", "value"), np.split(joined, 3), strict=True):
                found[f"model.bert.encoder.layer.{layer}.attention.self.{role}.{kind}"] = part
    return {n.removeprefix("model."): torch.tensor(v).float() for n, v in found.items()}


def _constants(model: onnx.ModelProto) -> dict[str, Any]:
    """The graph's tensors, and all that it computes from them alone: the expanded weights."""
    values = {t.name: onnx.numpy_helper.to_array(t) for t in model.graph.initializer}
    for node in model.graph.node:
        if node.input and values.keys() >= set(node.input):
            results: Any = ReferenceEvaluator(node).run(None, {n: values[n] for n in node.input})
            values.update(zip(node.output, results, strict=True))
    return values


def _config(folder: ModelFolder, model: onnx.ModelProto, weights: dict[str, torch.Tensor]) -> Any:
    def rows(name: str) -> int:
        return len(weights[f"bert.{name}.weight"])

    def attribute(operator: str, name: str) -> Any:
        return onnx.helper.get_node_attr_value(_nodes(model, operator)[0], name)

    layers = len(_nodes(model, "Attention"))
    if len(_nodes(model, "BiasGelu", "Gelu")) != layers:
        raise LookupError("another activation than GELU")
    return transformers.BertConfig(
        vocab_size=rows("embeddings.word_embeddings"),
        type_vocab_size=rows("embeddings.token_type_embeddings"),
        max_position_embeddings=rows("embeddings.position_embeddings"),
        hidden_size=rows("embeddings.LayerNorm"),
        intermediate_size=rows("encoder.layer.0.intermediate.dense"),
        num_hidden_layers=layers,
        num_attention_heads=attribute("Attention", "num_heads"),
        layer_norm_eps=attribute("LayerNormalization", "epsilon"),
        pad_token_id=folder.tokenizer().token_to_id("[PAD]"),
        id2label=dict(enumerate(folder.tags)),
        jurisner={"settings": asdict(folder.settings), "history": list(folder.history)},
        **(NO_DROPOUT if folder.settings.case_types else {}),
    )


def _nodes(model: onnx.ModelProto, *operators: str) -> list[onnx.NodeProto]:
    return [node for node in model.graph.node if node.op_type in operators]
