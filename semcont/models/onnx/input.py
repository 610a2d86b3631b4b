"""How an ONNX graph wants its picture."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from onnx import ModelProto, TensorProto

from semcont.core.errors import InputError
from semcont.models.onnx import graph
from semcont.models.runtime import Native
from semcont.models.settings import MAX_SIDE

_TYPES: dict[int, type] = {TensorProto.FLOAT: np.float32, TensorProto.DOUBLE: np.float64, TensorProto.UINT8: np.uint8}
_AXES = {4: ("NCHW", "NHWC"), 3: ("NHW", "CHW", "HWC")}


@dataclass(frozen=True)
class Layout:
    name: str
    axes: str
    dtype: type
    channels: int
    batch: int | None  # None where the graph leaves a dimension open
    height: int | None
    width: int | None

    @property
    def copies(self) -> int:
        """How many rows one picture must fill."""
        return self.batch or 1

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

    def arrange(self, batch: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(self.in_axes(batch), dtype=self.dtype)

    def feed_one(self, picture: np.ndarray) -> dict[str, np.ndarray]:
        """A pass for one (C, H, W) picture, repeated if the batch is fixed."""
        batch = self.arrange(np.repeat(picture[None], self.copies, axis=0))
        return {self.name: batch if "N" in self.axes else batch[0]}


def layouts(model: ModelProto) -> list[Layout]:
    """Every reading of the graph's input as a grey or colour picture, likeliest first."""
    values = graph.inputs(model)
    if len(values) != 1:
        names = ", ".join(f"'{value.name}'" for value in values) or "none"
        words = f"The model is no image classifier: its inputs are {names}. Export it with the image alone."
        raise InputError(words, "no_classifier")
    tensor = values[0].type.tensor_type
    dims = graph.dims(values[0]) if tensor.HasField("shape") else [None] * 4
    dtype, found = _TYPES.get(tensor.elem_type), []
    for axes in _AXES.get(len(dims), ()):
        size = dict(zip(axes, dims, strict=True))
        sides_fit = all(side is None or 5 <= side <= MAX_SIDE for side in (size["H"], size["W"]))
        is_colour_picture = axes == "NHW" and size["N"] == 3  # and so no batch of three grey ones
        for channels in (3, 1):
            if dtype and sides_fit and not is_colour_picture and size.get("C", 1) in (channels, None):
                found.append(Layout(values[0].name, axes, dtype, channels, size.get("N", 1), size["H"], size["W"]))
    if not found:
        shape = ", ".join(str(dim or "any") for dim in dims)
        raise InputError(
            f"The model is no image classifier: it takes {TensorProto.DataType.Name(tensor.elem_type).lower()} of "
            f"shape ({shape}). Give one that takes a grey or colour image of up to {MAX_SIDE} pixels a side, "
            "as float or uint8.",
            "no_classifier",
        )
    return found
