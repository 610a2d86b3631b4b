"""How an ONNX graph wants its picture."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, ValueInfoProto

from semcont.core.errors import InputError
from semcont.core.runtime import Native
from semcont.modalities.image.canvas import MAX_BANDS
from semcont.models.stated import MAX_SIDE
from semcont.runtimes.onnx import graph
from semcont.runtimes.onnx.layout import Layout

_TYPES: dict[int, type] = {TensorProto.FLOAT: np.float32, TensorProto.DOUBLE: np.float64, TensorProto.UINT8: np.uint8}
_AXES = {4: ("NCHW", "NHWC"), 3: ("NHW", "CHW", "HWC")}


@dataclass(frozen=True, kw_only=True)
class PictureLayout(Layout):
    axes: str
    channels: int
    height: int | None  # None where the graph leaves it open
    width: int | None

    def size(self, wanted: tuple[int, int] | None, any_size: Callable[[], tuple[int, int]]) -> tuple[int, int]:
        if self.height and self.width:
            size = self.height, self.width
        else:
            height, width = wanted or any_size()
            size = self.height or height, self.width or width
        if wanted and wanted != size:
            words = f"The model takes only {size[1]}x{size[0]} images. Leave model.size unset."
            raise InputError(words, "model_size", "model.size")
        return size

    def in_axes(self, batch: Native) -> Native:
        """(N, C, H, W) floats in the graph's order, still with a row per picture. Rounded, if it takes bytes."""
        if self.dtype == np.uint8:
            batch = batch.round().clip(0, 255)
        if "C" not in self.axes:
            return batch[:, 0]
        return batch.swapaxes(1, 2).swapaxes(2, 3) if self.axes.endswith("C") else batch


def _dims(value: ValueInfoProto) -> list[int | None]:
    return graph.dims(value) if value.type.tensor_type.HasField("shape") else [None] * 4


def readings(value: ValueInfoProto, wanted: int | None = None) -> list[PictureLayout]:
    """Every way in which this input may be a picture, likeliest first. `wanted` fills open channels."""
    dims, dtype = _dims(value), _TYPES.get(value.type.tensor_type.elem_type)
    usual, of_bands = [], []
    for axes in _AXES.get(len(dims), ()):
        size = dict(zip(axes, dims, strict=True))
        sides_fit = all(side is None or 5 <= side <= MAX_SIDE for side in (size["H"], size["W"]))
        is_colour_picture = axes == "NHW" and size["N"] == 3  # and so no batch of three grey ones
        if dtype is None or not sides_fit or is_colour_picture:
            continue
        own = size.get("C", 1) or wanted
        for channels in [own] if own else (3, 1):
            rows: dict[str, Any] = {
                "batch": size.get("N", 1),
                "has_batch_axis": "N" in axes,
                "height": size["H"],
                "width": size["W"],
            }
            layout = PictureLayout(name=value.name, axes=axes, dtype=dtype, channels=channels, **rows)
            if channels in (1, 3):
                usual.append(layout)
            elif len(axes) == 4 and channels <= MAX_BANDS:
                of_bands.append(layout)
    # Of three axes, two that are equal are the picture's sides. Else the shortest is its bands.
    return usual or sorted(of_bands, key=lambda one: (one.height != one.width, one.channels))[:1]


def layouts(model: ModelProto, channels: int | None = None) -> list[PictureLayout]:
    values = graph.inputs(model)
    if len(values) == 1 and (found := readings(values[0], channels)):
        return found

    def described(value: ValueInfoProto) -> str:
        kind = TensorProto.DataType.Name(value.type.tensor_type.elem_type).lower()
        return f"{kind} of shape ({', '.join(str(dim or 'any') for dim in _dims(value))})"

    raise InputError(
        f"The model is no image classifier: it takes {' and '.join(map(described, values)) or 'no input'}. "
        f"Give one that takes an image of up to {MAX_SIDE} pixels a side, as float or uint8.",
        "no_classifier",
    )
