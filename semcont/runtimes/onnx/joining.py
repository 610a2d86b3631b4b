"""Rewriting a graph in place, so that its several outputs come as one row for each input."""

from collections.abc import Mapping

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from semcont.core.task import Shapes
from semcont.runtimes.onnx import graph
from semcont.runtimes.outputs import LEAST_SCORE, MOST_LISTED

JOINED = "semcont_joined"
_SUPPRESSION = "NonMaxSuppression"


def suppresses(model: ModelProto) -> bool:
    """Whether it thins its own boxes, and so gives a list whose length differs from input to input."""
    return any(node.op_type == _SUPPRESSION for part in graph.nested(model.graph) for node in part.node)


def shapes_of(model: ModelProto, results: Mapping[str, np.ndarray], copies: int) -> Shapes:
    """Of one input's outputs, from a pass with so many `copies` of it."""
    arrays = {name: one for name, one in results.items() if isinstance(one, np.ndarray) and one.dtype.kind in "fiu"}
    if not suppresses(model):
        return {name: one.shape[one.shape[:1] == (copies,) :] for name, one in arrays.items()}
    widths = {
        name: one.shape[-1:] if one.ndim > 1 and one.shape[-1] in (4, 6, 7) else () for name, one in arrays.items()
    }
    return {name: (MOST_LISTED, *width) for name, width in widths.items()}


def join(model: ModelProto, shapes: Shapes) -> str:
    """Returns the name of the row. A list is filled up with zeros."""
    is_listed = suppresses(model)

    def step(operation: str, *inputs: str | np.ndarray, **attributes: int) -> str:
        name, names = f"{JOINED}_{len(model.graph.node)}", []
        for place, one in enumerate(inputs):
            names.append(one if isinstance(one, str) else f"{name}_{place}")
            model.graph.initializer.extend([] if isinstance(one, str) else [numpy_helper.from_array(one, names[-1])])
        model.graph.node.append(helper.make_node(operation, names, [name], **attributes))  # type: ignore[arg-type]
        return name

    def row(name: str, size: int) -> str:
        if not is_listed:
            return step("Flatten", name, axis=1)
        listed = step("Reshape", step("Cast", name, to=TensorProto.FLOAT), np.array([-1]))
        filled = step("Concat", listed, np.zeros(size, np.float32), axis=0)
        return step("Gather", filled, np.arange(size)[None])

    if is_listed:
        _lower_thresholds(model)
    elif len(shapes) == 1:
        return next(iter(shapes))
    kinds = {one.name: one.type.tensor_type.elem_type for one in model.graph.output}
    floats = [name if kinds[name] == TensorProto.FLOAT else step("Cast", name, to=TensorProto.FLOAT) for name in shapes]
    rows = [row(name, int(np.prod(shape))) for name, shape in zip(floats, shapes.values(), strict=True)]
    model.graph.node.append(helper.make_node("Concat", rows, [JOINED], axis=1))
    model.ir_version = max(model.ir_version, 4)  # before it, constants had to be listed as inputs
    return JOINED


def _lower_thresholds(model: ModelProto) -> None:
    """Else a score would drop to nothing as it passes the one below which the graph leaves a box out."""
    constants = {one.name: one for one in model.graph.initializer} | {
        node.output[0]: node.attribute[0].t for node in model.graph.node if node.op_type == "Constant"
    }
    suppressions = [node for node in model.graph.node if node.op_type == _SUPPRESSION]
    before = graph.upstream(model, [name for node in suppressions for name in node.input[:2]])
    comparisons = [node for node in before if node.op_type in ("Greater", "GreaterOrEqual")]

    def lower(node: NodeProto, place: int) -> None:
        tensor = constants.get(node.input[place]) if place < len(node.input) else None
        if tensor is None or tensor.data_type != TensorProto.FLOAT:
            return
        if (value := numpy_helper.to_array(tensor)).size == 1 and LEAST_SCORE < value.item() < 1:
            node.input[place] = f"{JOINED}_least_{len(model.graph.initializer)}"
            model.graph.initializer.append(numpy_helper.from_array(np.full_like(value, LEAST_SCORE), node.input[place]))

    for node in suppressions:
        lower(node, 4)
    for node in comparisons:
        lower(node, 1)
