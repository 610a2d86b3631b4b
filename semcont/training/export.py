"""Writing a trained module as a bundled model: an ONNX file and its card."""

import json
import logging
import warnings
from pathlib import Path
from typing import Any

import torch

from semcont.files import atomic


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
    model = program.model_proto
    # The exporter records stack traces, with the paths of the machine that ran it.
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        part.ClearField("metadata_props")
    with atomic(path) as file:
        file.write(model.SerializeToString())
    with atomic(path.with_suffix(".json")) as file:
        file.write(json.dumps(card, indent=2).encode() + b"\n")
