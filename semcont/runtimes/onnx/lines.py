"""The feature maps of a graph that convolves along one axis, such as time."""

import numpy as np
from onnx import ModelProto

from semcont.runtimes.onnx import graph
from semcont.runtimes.onnx.layout import Feeds
from semcont.runtimes.onnx.session import open_session

_KEEP_PLACES = {"Squeeze", "Unsqueeze", "Reshape"}  # as Keras' exporter uses them, around each convolution
_MIX_PLACES = {"MatMul", "Gemm", "LSTM", "GRU", "RNN", "Flatten", "Gather", "Einsum", "DFT", "STFT"}


def along_a_line(model: ModelProto, feed: Feeds) -> dict[str, tuple[int, np.ndarray]]:
    """Those that all of the input flows through, each with its channel axis and one value of it."""
    flow = graph.picture_flow(model)
    if not any(node.op_type == "Conv" for node in flow):
        return {}
    names = [node.output[0] for node in flow]
    values = dict(zip(names, open_session(graph.cut(model, names)).run(None, feed), strict=True))
    channels_first: dict[str, bool] = {}  # of the two axes that are longer than 1

    def long_axes(name: str) -> list[int]:
        return [axis for axis, side in enumerate(np.shape(values[name])) if axis and side > 1]

    def sides(name: str) -> list[int]:
        return [values[name].shape[axis] for axis in long_axes(name)]

    for node, name in zip(flow, names, strict=True):
        source = next((one for one in node.input if one in channels_first), None)
        if node.op_type in _MIX_PLACES or len(long_axes(name)) != 2:
            continue
        if node.op_type == "Conv" and long_axes(name)[0] == 1:
            channels_first[name] = True
        elif source and node.op_type == "Transpose":
            order = list(node.attribute[0].ints) if node.attribute else list(range(values[name].ndim))[::-1]
            first, second = (order.index(axis) for axis in long_axes(source))
            channels_first[name] = channels_first[source] == (first < second)
        elif source and (node.op_type not in _KEEP_PLACES or sides(name) == sides(source)):
            channels_first[name] = channels_first[source]
    narrow = graph.bottlenecks(model)
    return {
        name: (long_axes(name)[0 if is_first else 1], np.broadcast_to(values[name].flat[0], values[name].shape[1:]))
        for name, is_first in channels_first.items()
        if name in narrow and values[name].ndim in (3, 4)
    }
