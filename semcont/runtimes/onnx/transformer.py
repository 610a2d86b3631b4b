"""An ONNX transformer's tokens: their gradients for Grad-CAM, and the attention between them."""

from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache

import numpy as np
from onnx import ModelProto, NodeProto, helper

from semcont.core.errors import Declined
from semcont.core.runtime import AtLayer, Attention
from semcont.core.task import Differentiable, Target
from semcont.runtimes.onnx import graph
from semcont.runtimes.onnx.layout import Layout
from semcont.runtimes.onnx.session import open_session
from semcont.runtimes.stages import MOST_STAGES
from semcont.runtimes.tokens import attention_among, grid_from_edges, token_count, usual_grid

Reader = Callable[[np.ndarray], dict[str, np.ndarray]]  # from a picture to some of its tensors, by name
_LAST_LAYERS = 6  # a class token's last attention comes after the fifth from the end


class TokenLayers:
    """Its layers are its norms and the ends of its blocks, as in torch. `picture` is (C, H, W)."""

    def __init__(self, model: ModelProto, layout: Layout, picture: np.ndarray) -> None:
        self._model, self._layout, self._picture = model, layout, picture
        self._aspect = picture.shape[1] / picture.shape[2]
        self._flow = graph.picture_flow(model)
        # Kept, since a study asks for them again with every series.
        self.gradients = lru_cache(MOST_STAGES)(self._gradients)

    def _reader(self, names: list[str]) -> Reader:
        session = open_session(graph.cut(self._model, names))
        return lambda picture: dict(zip(names, session.run(None, self._layout.feed_first(picture[None])), strict=True))

    def _of_one(self, values: np.ndarray) -> np.ndarray:
        """The first picture's part, where the graph's batch is fixed."""
        copies = self._layout.copies
        return values[:1] if len(values) == copies else values[:, :1] if values.shape[1] == copies else values

    def _tokens(self, values: np.ndarray) -> np.ndarray:
        return self._of_one(values).reshape(-1, values.shape[-1])

    @cached_property
    def grids(self) -> dict[str, np.ndarray]:
        """By layer, first to last: the (h, w) token at each place."""
        sums = {node.output[0] for node in self._flow if node.op_type == "Add"}
        wanted = {*_norms(self._flow), *(sums & graph.bottlenecks(self._model))}
        if not (names := [node.output[0] for node in self._flow if node.output[0] in wanted]):
            return {}
        top, left = self._picture.copy(), self._picture.copy()
        top[:, 0] += 1
        left[:, :, 0] += 1
        by_count: dict[int, np.ndarray | None] = {}
        found = {}
        passes = list(map(self._reader(names), (self._picture, top, left)))
        for name in names:
            three = [values[name] for values in passes]
            shape = self._of_one(three[0]).shape
            if (count := token_count(shape)) > 1:
                if by_count.get(count) is None:
                    by_count[count] = grid_from_edges(*map(self._tokens, three))
                found[name] = usual_grid(count, self._aspect) if by_count[count] is None else by_count[count]
            elif len(shape) == 4 and shape[0] == 1 and shape[1] > 1 and abs(shape[1] - shape[2] * self._aspect) < 1:
                found[name] = np.arange(shape[1] * shape[2]).reshape(shape[1:3])  # Swin keeps them on their grid
        return {name: grid for name, grid in found.items() if grid is not None}

    @property
    def _last_layers(self) -> list[str]:
        return list(self.grids)[-_LAST_LAYERS:]

    def _before_the_head(self, *layers: str) -> Reader:
        """A shortcut leads around a norm, so the head is given those tensors too."""
        names = [name for layer in layers for name in (layer, *graph.bypassing(self._model, layer))]
        return self._reader(list(dict.fromkeys([*names, self._model.graph.output[0].name])))

    @cached_property
    def _before_the_last(self) -> Reader:
        """One for all that may be the default, since opening a large model takes seconds."""
        return self._before_the_head(*self._last_layers)

    @cached_property
    def default(self) -> str | None:
        """The last whose patches have a gradient. After the last attention, only a class token may count."""
        for name in reversed(self._last_layers):
            if self.gradients(name)(self._picture[None], Target(0))[1].any():
                return name
        return None

    def as_map(self, layer: str, values: np.ndarray) -> np.ndarray:
        """(C, h, w)"""
        return np.moveaxis(self._tokens(values)[self.grids[layer]], -1, 0)

    def _gradients(self, layer: str) -> AtLayer:
        from semcont.runtimes.onnx.on_torch import head_gradients

        starts, output = [layer, *graph.bypassing(self._model, layer)], self._model.graph.output[0].name
        read = self._before_the_last if layer in self._last_layers else self._before_the_head(layer)
        copies, like = self._layout.copies, read(self._picture)
        kinds = {name: helper.np_dtype_to_tensor_dtype(like[name].dtype) for name in starts}
        inputs = [helper.make_tensor_value_info(name, kinds[name], like[name].shape) for name in starts]
        differentiate = head_gradients(graph.cut(self._model, [output], *inputs), copies)

        def compute(batch: np.ndarray, target: Differentiable) -> tuple[np.ndarray, np.ndarray]:
            values = read(batch[0])
            slopes = differentiate([values[name] for name in starts], values[output].reshape(copies, -1)[:1], target)
            return self.as_map(layer, values[layer]), self.as_map(layer, slopes)

        return compute

    @property
    def softmaxes(self) -> list[str]:
        return [node.output[0] for node in self._flow if node.op_type == "Softmax"]

    def among(self, softmaxes: Iterable[np.ndarray]) -> Attention:
        """From the values of `softmaxes` in one pass."""
        # The count of tokens is that of the patches, and of the special ones before them.
        grids = {int(grid.max()) + 1: grid for grid in self.grids.values()}
        return attention_among((one[: len(one) // self._layout.copies] for one in softmaxes), grids, self._aspect)

    @cached_property
    def attention(self) -> Callable[[np.ndarray], Attention]:
        if any("Attention" in node.op_type for node in self._flow):
            raise Declined("the model's attention is fused; export it at opset 22 or lower")
        if not self.softmaxes:
            raise Declined("the model has no attention")
        read = self._reader(self.softmaxes)
        return lambda batch: self.among(read(batch[0]).values())


def _norms(flow: list[NodeProto]) -> list[str]:
    """Before opset 17, a layer norm is spelled out: a division by a square root, then a gain and a bias."""
    made_by = {node.output[0]: node.op_type for node in flow}
    found: list[str] = []
    for node in flow:
        sources = [name for name in node.input if name in made_by]
        is_spelled_out = node.op_type == "Div" and made_by.get(node.input[1]) == "Sqrt"
        if is_spelled_out or node.op_type.endswith(("LayerNormalization", "RMSNormalization")):
            found.append(node.output[0])
        elif node.op_type in ("Mul", "Add") and found and sources == found[-1:] and "Norm" not in made_by[found[-1]]:
            found[-1] = node.output[0]
    return found
