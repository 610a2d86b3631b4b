"""Rewriting an ONNX graph in place, so that it takes one picture."""

import re
from collections.abc import Callable
from math import isqrt, prod

import numpy as np
from onnx import ModelProto, TensorProto, ValueInfoProto, helper, numpy_helper

from semcont.core.errors import InputError, Note
from semcont.modalities.image.model.layouts import readings
from semcont.modalities.image.model.settings import PictureModelSettings
from semcont.models import held
from semcont.models.onnx.adapting import prepend
from semcont.models.stated import MAX_SIDE
from semcont.runtimes.onnx import graph

_SHORTEST_ROW = 64  # values. A shorter one is a table's


def hold_other_inputs(model: ModelProto, settings: PictureModelSettings) -> dict[str, int]:
    """Returns how many numbers each input takes that was not given. Those are held at zero."""
    values = graph.inputs(model)
    pictures = [value for value in values if readings(value)] or [value for value in values if _row_length(value)]
    if not pictures:
        return {}  # it is refused, with its shapes, when its layout is sought
    is_given = held.parsed(settings.inputs)

    def doubt(value: ValueInfoProto) -> tuple[bool, ...]:
        name, is_grey = value.name.lower(), all(one.channels == 1 for one in readings(value))
        return value.name in is_given, "mask" in name, is_grey, not re.search("im(a?g|$)|pixel|picture|photo", name)

    picture = min(pictures, key=doubt)
    others = [value for value in values if value.name != picture.name]
    given = held.by_name(settings.inputs, [value.name for value in others])
    lengths = {value.name: _hold(model, value, given.get(value.name, [0]), picture) for value in others}
    return {name: length for name, length in lengths.items() if name not in given}


def _hold(model: ModelProto, value: ValueInfoProto, numbers: list[float], picture: ValueInfoProto) -> int:
    name, dims, kind = value.name, graph.dims(value), value.type.tensor_type.elem_type
    if kind in (TensorProto.UNDEFINED, TensorProto.STRING):
        raise InputError(f"The model's input '{name}' is no numbers. Export the model without it.", "no_classifier")
    follows_batch = bool(dims) and dims[0] is None
    has_rows = follows_batch or (len(dims) > 1 and dims[0] == graph.dims(picture)[0])
    row = dims[1:] if has_rows else dims
    if row.count(None) == 1:
        row[row.index(None)] = max(1, len(numbers) // prod(filter(None, row)))
    shape = [dim or 1 for dim in row]
    constant = np.array(numbers).astype(helper.tensor_dtype_to_np_dtype(kind))
    if len(numbers) not in (1, prod(shape)) or (constant.dtype.kind != "f" and (constant != numbers).any()):
        words = f"The model's input '{name}' takes {prod(shape)} of type {constant.dtype}. Give those as {held.KEY}."
        raise InputError(words, "input_misfit", held.KEY)
    constant = np.resize(constant, [dims[0] or 1, *shape] if has_rows else shape)
    model.graph.input.remove(value)
    if not follows_batch:
        model.graph.initializer.append(numpy_helper.from_array(constant, name))
        return prod(shape)
    # The one row is picked as often as the batch has pictures.
    table, zero, size, count, picks = (f"semcont_{name}_{part}" for part in ("row", "zero", "size", "count", "picks"))
    first = np.zeros(1, np.int64)
    model.graph.initializer.extend([numpy_helper.from_array(constant, table), numpy_helper.from_array(first, zero)])
    prepend(
        model,
        helper.make_node("Shape", [picture.name], [size]),
        helper.make_node("Gather", [size, zero], [count]),
        helper.make_node("Expand", [zero, count], [picks]),
        helper.make_node("Gather", [table, picks], [name]),
    )
    return prod(shape)


def _row_length(value: ValueInfoProto) -> int | None:
    dims = graph.dims(value)
    return dims[1] if len(dims) == 2 and (dims[1] or 0) >= _SHORTEST_ROW else None


def fold_row(model: ModelProto, settings: PictureModelSettings, any_size: Callable[[], tuple[int, int]]) -> list[Note]:
    """A model that takes its pixels as one flat row, as scikit-learn's do, gets a first step that lays them so."""
    values = graph.inputs(model)
    if len(values) != 1 or not (length := _row_length(values[0])):
        return []
    height, width, channels = _row_shape(length, settings.shape, any_size)
    value, by_plane = values[0], settings.row == "planes"
    shape = [graph.dims(value)[0], *((channels, height, width) if by_plane else (height, width, channels))]
    model.graph.initializer.append(numpy_helper.from_array(np.array([-1, length], np.int64), "semcont_row"))
    prepend(model, helper.make_node("Reshape", ["semcont_picture", "semcont_row"], [value.name]))
    value.CopyFrom(helper.make_tensor_value_info("semcont_picture", value.type.tensor_type.elem_type, shape))
    kind = "grey picture, line by line"
    if channels == 3:
        kind = f"colour picture, {'plane by plane' if by_plane else 'pixel by pixel'}"
    words = f"The model takes a row of {length:,} numbers, which is read as a {width}x{height} {kind}."
    return [Note(words, "row_folded")]


def _row_shape(
    length: int, wanted: tuple[int, int] | None, any_size: Callable[[], tuple[int, int]]
) -> tuple[int, int, int]:
    """No number is both a square and three times one."""
    squares = [(side, side) for side in (isqrt(length), isqrt(length // 3)) if side**2 in (length, length / 3)]
    height, width = wanted or (squares[0] if squares else any_size())
    if height * width not in (length, length / 3) or max(height, width) > MAX_SIDE:
        words = (
            f"The model takes a row of {length:,} numbers, which is no {width}x{height} picture, grey or colour. "
            "If they are pixels, give the size that it was trained on as model.size."
        )
        raise InputError(words, "model_size", "model.size")
    return height, width, length // (height * width)
