"""An ONNX graph cut in two at a feature map, for the gradients that Grad-CAM needs."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
from onnx import ModelProto, TensorProto, helper

from semcont.core.runtime import AtLayer
from semcont.core.task import Differentiable
from semcont.runtimes.onnx import graph
from semcont.runtimes.onnx.layout import Feeds, Layout
from semcont.runtimes.onnx.session import Session
from semcont.runtimes.outputs import agree

_STEP = 0.002  # of the features' root mean square: above float32 rounding, below most of the ReLUs' kinks


def as_planes(values: np.ndarray, axis: int) -> np.ndarray:
    """(C, h, w), from one input's features. Those along a line get a height of 1."""
    planes = np.moveaxis(values, axis - 1, 0)
    return planes[:, None] if planes.ndim == 2 else planes


class Split:
    """`like` has the shape and type of one picture's features. `axis` is their channel axis, counting the batch's."""

    def __init__(
        self, model: ModelProto, layout: Layout, layer: str, axis: int, like: np.ndarray, sample: np.ndarray
    ) -> None:
        self._layout, self.layer, self._axis, self._like = layout, layer, axis, like
        self._body = Session(graph.cut(model, [layer]), layout)
        kind = helper.np_dtype_to_tensor_dtype(like.dtype) if like.dtype.kind == "f" else TensorProto.FLOAT
        start = helper.make_tensor_value_info(layer, kind, [None, *like.shape])
        self.head_model = graph.cut(model, [model.graph.output[0].name], start)
        self._head = Session(self.head_model, replace(layout, has_batch_axis=True))
        feeds = self._feeds(self._features(sample), sample)
        alone, self._logits = self._head.alone(feeds), self._head.alone
        with suppress(Exception):  # a graph may refuse a batch, or accept one yet mix its rows
            if agree(alone, self._head.together(feeds)):
                self._logits = self._head.together

    def _features(self, batch: np.ndarray) -> np.ndarray:
        return self._body.alone({self._layout.name: self._layout.arrange(batch)}).reshape(-1, *self._like.shape)

    def _feeds(self, maps: np.ndarray, batch: np.ndarray) -> Feeds:
        feeds = {self.layer: maps}
        if len(self._head.inputs) > 1:  # a head may still read the picture, for its shape
            picture = self._layout.arrange(batch)
            feeds[self._layout.name] = np.resize(picture, (len(maps), *picture.shape[1:]))
        return feeds

    def mean_gradients(self, batch: np.ndarray, target: Differentiable) -> tuple[np.ndarray, np.ndarray]:
        """A channel's mean gradient is the slope as the whole channel is nudged, which needs no torch."""
        maps, size = self._features(batch), self._like.size
        channels = maps.shape[self._axis]
        spread = float(np.sqrt(np.mean(maps**2)))
        step = _STEP * spread if spread else _STEP
        shape = [channels if index == self._axis else 1 for index in range(1, maps.ndim)]
        chunk = max(1, 2**19 // size)
        scores = []
        for first in range(0, 2 * channels, chunk):
            # The first half of the rows each nudge one channel up, and the second half down.
            rows = np.arange(first, min(first + chunk, 2 * channels))
            nudges = np.zeros((len(rows), channels), maps.dtype)
            nudges[rows - first, rows % channels] = np.where(rows < channels, step, -step)
            nudged = maps + nudges.reshape(-1, *shape)
            scores.append(target.of(self._logits(self._feeds(nudged, batch))))
        up, down = np.concatenate(scores).astype(np.float64).reshape(2, channels)
        return as_planes(maps[0], self._axis), (up - down) / (2 * step * size / channels)

    @cached_property
    def gradients(self) -> AtLayer:
        """At each place. Raises Declined if torch cannot run the head."""
        from semcont.runtimes.onnx.on_torch import head_gradients

        return partial(self._gradients, head_gradients(self.head_model, self._layout.copies))

    def _gradients(
        self,
        differentiate: Callable[[list[np.ndarray], np.ndarray, Differentiable], np.ndarray],
        batch: np.ndarray,
        target: Differentiable,
    ) -> tuple[np.ndarray, np.ndarray]:
        maps = self._features(batch)
        feeds = self._feeds(maps, batch)
        one_pass = [np.repeat(one, self._layout.copies, axis=0) for one in feeds.values()]
        slopes = differentiate(one_pass, self._logits(feeds), target)[0]
        return as_planes(maps[0], self._axis), as_planes(slopes, self._axis)
