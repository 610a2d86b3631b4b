"""Reading and cutting ONNX graphs."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
import onnx
from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

_LOSES_LAYOUT = {"Reshape", "Flatten", "Squeeze", "Unsqueeze", "Gather", "Einsum", "Gemm", "Expand", "Tile"}
_WEIGHTED = {"Conv", "ConvInteger", "MatMul", "Gemm"}
_READS_NO_VALUES = {"Shape", "Size"}


def inputs(model: ModelProto) -> list[ValueInfoProto]:
    """Old exporters list the weights as inputs too."""
    weights = {tensor.name for tensor in model.graph.initializer}
    return [value for value in model.graph.input if value.name not in weights]


def dims(value: ValueInfoProto) -> list[int | None]:
    return [dim.dim_value if dim.dim_value > 0 else None for dim in value.type.tensor_type.shape.dim]


def _subgraphs(node: NodeProto) -> list[onnx.GraphProto]:
    return [attribute.g for attribute in node.attribute if attribute.HasField("g")]


def _reads(node: NodeProto) -> Iterator[str]:
    yield from node.input
    for graph in _subgraphs(node):
        for inner in graph.node:
            yield from _reads(inner)


def upstream(model: ModelProto, outputs: Sequence[str], given: Collection[str] = ()) -> list[NodeProto]:
    """The nodes that compute `outputs`, in order, taking some tensors as `given`."""
    needed = set(outputs)
    nodes = []
    for node in reversed(model.graph.node):
        if any(name in needed and name not in given for name in node.output if name):
            nodes.append(node)
            needed.update(_reads(node))
    return nodes[::-1]


def cut(model: ModelProto, outputs: Sequence[str], *starts: ValueInfoProto) -> ModelProto:
    """The part of the model that computes `outputs`, with `starts` as further inputs."""
    nodes = upstream(model, outputs, {start.name for start in starts})
    read = {name for node in nodes for name in _reads(node)} | set(outputs)
    sources = {value.name: value for value in (*starts, *inputs(model))}.values()
    graph = helper.make_graph(
        nodes,
        "part",
        [value for value in sources if value.name in read],
        [ValueInfoProto(name=name) for name in outputs],
        [tensor for tensor in model.graph.initializer if tensor.name in read],
    )
    # Before IR version 4, weights had to be listed as inputs.
    version = max(model.ir_version, 4)
    return helper.make_model(graph, ir_version=version, opset_imports=model.opset_import, functions=model.functions)


def bypassing(model: ModelProto, layer: str) -> list[str]:
    """The tensors that depend on the picture but not on this layer, and that the nodes after it read."""
    varying, after, found = {value.name for value in inputs(model)}, {layer}, []
    for node in model.graph.node:
        reads = [name for name in _reads(node) if name in varying]
        if reads:
            varying.update(filter(None, node.output))
        if after.intersection(reads):
            found += [name for name in reads if name not in after]
            after.update(node.output)
    return list(dict.fromkeys(found))


def nested(graph: onnx.GraphProto) -> Iterator[onnx.GraphProto]:
    """The graph, and those of its branches and loops."""
    yield graph
    for node in graph.node:
        for subgraph in _subgraphs(node):
            yield from nested(subgraph)


def stored_tensors(graph: onnx.GraphProto) -> Iterator[TensorProto]:
    for part in nested(graph):
        yield from part.initializer
        yield from (attribute.t for node in part.node for attribute in node.attribute if attribute.HasField("t"))


def stem(model: ModelProto) -> str:
    """The tensor in which the picture reaches the first layer of weights."""
    weighted = (node for node in picture_flow(model) if node.op_type in _WEIGHTED)
    return next(weighted).input[0]


def mixes_patches(model: ModelProto, layer: str) -> bool:
    """Whether a transformer's or a mixer's blocks come after this feature map."""
    before = upstream(model, [layer])
    made_before = {name for node in before for name in node.output}
    head = [node for node in picture_flow(model) if node.output[0] not in made_before]
    if any(node.op_type == "Softmax" or "Attention" in node.op_type for node in head):
        return True
    carried = {layer} | {name for node in head for name in node.output}
    has_shortcuts = any(node.op_type == "Add" and carried.issuperset(node.input) for node in head)
    return has_shortcuts and sum(node.op_type == "Conv" for node in before) == 1


def widen(graph: onnx.GraphProto) -> bool:
    """Turn float16 into float32 in place, and say whether there was any. Its rounding would swamp a gradient."""
    half, single = TensorProto.FLOAT16, TensorProto.FLOAT
    tensors = [tensor for tensor in stored_tensors(graph) if tensor.data_type == half]
    for tensor in tensors:
        tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float32), tensor.name))
    for part in nested(graph):
        casts = [attribute for node in part.node if node.op_type == "Cast" for attribute in node.attribute]
        for attribute in casts:
            if attribute.name == "to" and attribute.i == half:
                attribute.i = single
        for value in (*part.input, *part.output, *part.value_info):
            if value.type.tensor_type.elem_type == half:
                value.type.tensor_type.elem_type = single
    return bool(tensors)


def flush_subnormals(graph: onnx.GraphProto) -> None:
    """Weight decay leaves weights under 1e-38. They change no output, but slow Intel processors several times over."""
    for tensor in graph.initializer:
        if tensor.data_type == TensorProto.FLOAT:
            weights = numpy_helper.to_array(tensor)
            subnormal = (weights != 0) & (np.abs(weights) < np.finfo(np.float32).tiny)
            if weights.size > 1 and subnormal.any():  # a lone number may be an epsilon
                tensor.CopyFrom(numpy_helper.from_array(np.where(subnormal, np.float32(0), weights), tensor.name))


def constants_as_weights(model: ModelProto) -> None:
    """Paddle exports each layer's weights as a step of its own, where the converter to torch does not look."""
    layers = ("Conv", "ConvTranspose", "BatchNormalization")
    weights = {name for node in model.graph.node if node.op_type in layers for name in node.input[1:]}
    for node in [node for node in model.graph.node if node.op_type == "Constant" and node.output[0] in weights]:
        model.graph.initializer.append(node.attribute[0].t)
        model.graph.initializer[-1].name = node.output[0]
        model.graph.node.remove(node)


def is_quantised(model: ModelProto) -> bool:
    return any("QuantizeLinear" in node.op_type or node.op_type.startswith("QLinear") for node in model.graph.node)


def picture_flow(model: ModelProto) -> list[NodeProto]:
    """The nodes that read the picture's values, or what was made from those."""
    carries = {inputs(model)[0].name}
    flow = []
    for node in model.graph.node:
        if node.op_type not in _READS_NO_VALUES and carries.intersection(_reads(node)):
            carries.update(name for name in node.output if name)
            flow.append(node)
    return flow


def bottlenecks(model: ModelProto) -> set[str]:
    """The tensors that all of the picture flows through."""
    flow = picture_flow(model)
    last_read = {name: index for index, node in enumerate(flow) for name in _reads(node)}
    found, live = set(), {inputs(model)[0].name}
    for index, node in enumerate(flow):
        live = {tensor for tensor in live.union(node.output) if last_read.get(tensor, -1) > index}
        if live == {node.output[0]}:
            found.add(node.output[0])
    return found


def feature_maps(model: ModelProto) -> dict[str, int]:
    """Those bottlenecks that come after a convolution, each with its channel axis."""
    axes: dict[str, int] = {}
    for node in picture_flow(model):
        name = node.output[0]
        axis = next((axes[source] for source in node.input if source in axes), None)
        if node.op_type in ("Conv", "ConvTranspose"):
            axes[name] = 1
        elif axis is not None and node.op_type == "Transpose":
            order = next((list(attribute.ints) for attribute in node.attribute), [3, 2, 1, 0])
            axes[name] = order.index(axis) if axis in order else axis
        elif axis is not None and node.op_type not in _LOSES_LAYOUT:
            axes[name] = axis
    narrow = bottlenecks(model)
    return {name: axis for name, axis in axes.items() if name in narrow}
