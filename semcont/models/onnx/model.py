"""An ONNX model in memory, with all that its metadata, its card and the config.json beside it state."""

import hashlib
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from onnx import ModelProto, TensorProto, helper

from semcont.core.errors import Note
from semcont.models.bundled import bundled_models, onnx_file
from semcont.models.onnx import adapting
from semcont.models.onnx.beside import with_config
from semcont.models.onnx.file import read_onnx
from semcont.models.onnx.metadata import read_metadata
from semcont.models.stated import SCALES, Stated
from semcont.runtimes.onnx import graph
from semcont.runtimes.onnx.margins import class_names
from semcont.runtimes.outputs import chosen_output

_LABELS = (TensorProto.STRING, TensorProto.INT64, TensorProto.INT32)
Shape = list[int | None]  # None where a side may have any length


@dataclass
class OnnxModel:
    graph: ModelProto
    stated: Stated = field(default_factory=Stated)
    path: Path = Path("model.onnx")
    notes: list[Note] = field(default_factory=list)
    digest: str = ""  # of the file's graph

    def __post_init__(self) -> None:
        self.digest = self.digest or hashlib.sha256(self.graph.SerializeToString()).hexdigest()
        keys = adapting.unzip(self.graph) or _class_names(self.graph)
        regresses = _is_a_regressor(self.graph)
        self.stated = replace(
            self.stated, labels=self.stated.labels or keys, gives=self.stated.gives or regresses * "value" or None
        )
        if graph.widen(self.graph.graph):
            self.notes.append(Note("The model's float16 weights are run in float32.", "weights_widened"))

    @property
    def shapes(self) -> dict[str, Shape]:
        return {value.name: graph.dims(value) for value in graph.inputs(self.graph)}

    @property
    def types(self) -> dict[str, np.dtype]:
        values = graph.inputs(self.graph)
        return {one.name: helper.tensor_dtype_to_np_dtype(one.type.tensor_type.elem_type) for one in values}

    @property
    def output_shapes(self) -> dict[str, tuple[int, ...]]:
        """For one input, of those that state theirs. A side of any length is 0."""
        stated = ((one.name, graph.dims(one)) for one in self.graph.graph.output)
        return {name: tuple(side or 0 for side in dims[1:]) for name, dims in stated if dims}

    def output(self, wanted: str | None) -> str:
        """The name of the one to explain. A scikit-learn model gives its label beside its scores."""
        scores = [one.name for one in self.graph.graph.output if one.type.tensor_type.elem_type not in _LABELS]
        return chosen_output(dict(zip(scores, scores, strict=True)), wanted)


def _class_names(model: ModelProto) -> list[str] | None:
    """Those of scikit-learn's classifiers, if it has exactly one."""
    fields = [one for node in model.graph.node for one in node.attribute if one.name == "classlabels_strings"]
    return class_names(fields[0]) if len(fields) == 1 else None


def _is_a_regressor(model: ModelProto) -> bool:
    """One of scikit-learn's kind. Some classifiers are built of them, but give a label too."""
    return len(model.graph.output) == 1 and any(node.op_type.endswith("Regressor") for node in model.graph.node)


def onnx_model(source: str, modality: str) -> OnnxModel:
    """`source` is a file or a bundled name."""
    model = read_onnx(path := onnx_file(source, modality))
    if card := bundled_models().get(source):
        scale = SCALES.get(card.get("scale", ""))
        return OnnxModel(model, Stated(scale=scale, rate=card.get("rate"), labels=card["labels"], published=True), path)
    return OnnxModel(model, with_config(read_metadata(model), path), path)
