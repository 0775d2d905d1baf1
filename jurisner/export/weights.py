"""Write graphs whose large tensors lie once in a shared file."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import onnx
from onnx.external_data_helper import set_external_data

from jurisner.recognition.model_folder import GRAPH_FILES, WEIGHTS_FILE

_INLINE_BYTES = 4096
_ALIGNMENT = 64


def write_graphs(graphs: Mapping[str, onnx.ModelProto], folder: Path) -> None:
    offsets: dict[bytes, int] = {}
    with (folder / WEIGHTS_FILE).open("wb") as weights:
        for device, graph in graphs.items():
            for tensor in graph.graph.initializer:
                data = tensor.raw_data
                if len(data) <= _INLINE_BYTES:
                    continue
                key = hashlib.sha256(data).digest()
                if key not in offsets:
                    weights.write(bytes(-weights.tell() % _ALIGNMENT))
                    offsets[key] = weights.tell()
                    weights.write(data)
                set_external_data(tensor, WEIGHTS_FILE, offsets[key], len(data))
                tensor.ClearField("raw_data")
            for node in graph.graph.node:
                node.ClearField("doc_string")  # may hold paths of the exporting machine
            (folder / GRAPH_FILES[device]).write_bytes(graph.SerializeToString())
