"""Writing a trained module as a bundled model: an ONNX file and its card."""

import hashlib
import json
import logging
import warnings
from pathlib import Path
from typing import Any

import torch
from onnx import ModelProto

from semcont.store.output import Output, mentions

_is_card = mentions('"training"', '"semcont train ')


def output(path: Path) -> Output:
    """The model at `path`, and its card."""
    return Output(path.parent, "training", {path.name: _is_trained, path.with_suffix(".json").name: _is_card})


def _is_trained(path: Path) -> bool:
    """A model is ours if the card beside it says so."""
    card = json.loads(path.with_suffix(".json").read_bytes())
    return card.get("sha256") == hashlib.sha256(path.read_bytes()).hexdigest()


def export(
    module: torch.nn.Module,
    example: torch.Tensor,
    path: Path,
    card: dict[str, Any],
    names: tuple[str, str] = ("image", "logits"),
) -> None:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(),
            (example,),
            input_names=names[:1],
            output_names=names[1:],
            dynamic_shapes=({0: torch.export.Dim("batch")},),
            verbose=False,
        )
    assert program is not None
    write(program.model_proto, path, card)


def write(model: ModelProto, path: Path, card: dict[str, Any]) -> None:
    # The exporter records stack traces, with the paths of the machine that ran it.
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        part.ClearField("metadata_props")
    content = model.SerializeToString()
    text = json.dumps(card | {"sha256": hashlib.sha256(content).hexdigest()}, indent=2)
    with output(path).replacing() as staged:
        (staged / path.name).write_bytes(content)
        (staged / path.name).with_suffix(".json").write_bytes(text.encode() + b"\n")
