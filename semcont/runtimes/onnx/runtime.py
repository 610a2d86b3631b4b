"""ONNX models on the CPU, through onnxruntime."""

import hashlib
import re
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np
from onnx import ModelProto

from semcont.core.errors import Declined, InputError, Note
from semcont.core.files import refusing
from semcont.core.memory import release
from semcont.core.runtime import (
    AtLayer,
    Attention,
    Batch,
    ModelFailed,
    Native,
    Recorder,
    Runtime,
    Wanted,
    cpu_batch_size,
    rows_of,
)
from semcont.core.task import Differentiable
from semcont.runtimes.devices import cores
from semcont.runtimes.onnx import bfloat16, graph, joining
from semcont.runtimes.onnx.ending import GraphEndings
from semcont.runtimes.onnx.layout import Layout
from semcont.runtimes.onnx.lines import along_a_line
from semcont.runtimes.onnx.margins import side_with_its_label
from semcont.runtimes.onnx.session import Passes, Session, open_session
from semcont.runtimes.onnx.split import Split, as_planes
from semcont.runtimes.onnx.transformer import TokenLayers
from semcont.runtimes.outputs import check_rounding, undoes
from semcont.runtimes.stages import MOST_STAGES, deepest, stages

if TYPE_CHECKING:
    from semcont.runtimes.onnx.on_torch import OnnxOnTorch


class OnnxRuntime(Runtime):
    _for_samples: Passes | None = None

    def __init__(self, model: ModelProto, layout: Layout, sample: Batch, wanted: Wanted) -> None:
        """Raises ModelFailed, and leaves the graph fit for another try, if it does not run on `sample`."""
        self.layout, self.sample, self.notes, self.along_time = layout, sample, [], wanted.along_time
        graph.flush_subnormals(model.graph)
        results = self._first_run(model)
        release()
        self.selection = wanted.select(joining.shapes_of(model, results, layout.copies), self.plane)
        if self.selection:
            self.output, last = wanted.output, joining.join(model, self.selection.shapes)
        else:
            self.output = last = self._choose_output(model, results, wanted)
            side_with_its_label(model, results, last)
        self.output_shape = np.shape(results.get(last, ()))  # of one pass
        # A batch per core, not all cores on one batch: masking is shared out too, and a busy core stalls no other.
        # Inputs that differ in length come in batches too unequal for that.
        self.workers = 1 if isinstance(sample, dict) else cores()
        endings = GraphEndings(model)
        logits, self.ending = endings.of(last) if last in results else (last, "unknown")
        if not wanted.logits and self.ending != "linear":
            logits, self.ending = last, "unknown"
        model.graph.node.extend(endings.added)
        self._end_at(model, logits)
        # Rounding to 8 bits is what parts a quantised model's scores from its logits'.
        tolerance = 0.02 if graph.is_quantised(model) else 1e-4
        scores = np.reshape(results.get(last, ()), (layout.copies, -1))[:1] if logits != last else None
        if scores is not None and not undoes(self.ending, self.run(rows_of(sample, slice(1))), scores, tolerance):
            self.ending = "unknown"
            self._end_at(model, last)
        self.digest = hashlib.sha256(self.model.SerializeToString()).hexdigest()
        self.weight_bytes = self.model.ByteSize()
        # A second frame fills the cores while the first is cut up or fitted. Large ones would fill the memory.
        self.overlap = 2 if self.workers > 1 and self.places <= 512**2 else 1
        self.batch_size = cpu_batch_size(self.places, layout.copies)

    def _end_at(self, model: ModelProto, tensor: str) -> None:
        self.model = graph.cut(model, [tensor])
        if not graph.inputs(self.model):
            raise InputError("The model's output does not depend on its input. Export it again.", "no_classifier")
        self._session = Session(self.model, self.layout, threads=0 if isinstance(self.sample, dict) else 1)

    def _first_run(self, model: ModelProto) -> dict:
        with refusing("onnxruntime cannot load the model", "Export it again.", "model_damaged"):
            session = open_session(model)
        try:
            results = session.run(None, self.layout.feed_first(self.sample))
        except Exception as error:
            raise ModelFailed(error) from error
        return dict(zip((value.name for value in model.graph.output), results, strict=True))

    def _choose_output(self, model: ModelProto, every: dict, asked: Wanted) -> str:
        wanted, copies = asked.output, self.layout.copies
        floats = {name: one for name, one in every.items() if isinstance(one, np.ndarray) and one.dtype.kind == "f"}
        # Scores run along one axis, or are a single number.
        names = [
            name for name, result in floats.items() if asked.any_shape or result.size // copies in (*result.shape, 1)
        ]
        if not names:
            shapes = ", ".join(f"'{name}' {getattr(result, 'shape', '')}" for name, result in every.items())
            raise InputError(
                f"The model is no classifier: it returns {shapes}, not a score per class. Give one that does.",
                "no_classifier",
            )
        if wanted:
            if wanted not in names:
                raise InputError(
                    f"The model has no scores named '{wanted}'. Set model.output to one of: {', '.join(names)}.",
                    "no_such_output",
                    "model.output",
                )
            return wanted
        # An output that another is computed from is an embedding, or the same scores before their softmax.
        earlier = {name for node in graph.upstream(model, names) for name in node.input}
        final = [name for name in names if name not in earlier]
        activated = [name for name in final if GraphEndings(model).of(name)[1] in ("softmax", "sigmoid")]
        named = [name for name in final if re.search("logit|prob|score", name, re.IGNORECASE)]
        for choice in (final, activated, named):
            if len(choice) == 1:
                if len(names) > 1:
                    words = f"Of the model's outputs, '{choice[0]}' is used; model.output picks another."
                    self.notes.append(Note(words, "output_assumed", "model.output"))
                return choice[0]
        words = f"The model has several outputs. Set model.output to the one to explain: {', '.join(names)}."
        raise InputError(words, "several_outputs", "model.output")

    def run(self, batch: Batch) -> Native:
        return self._session.together(self.layout.feeds(batch))

    def forward_samples(self, batch: Batch) -> Native:
        if self._for_samples is None:
            return self.forward(batch)
        passes = self._for_samples.together if self.batches else self._for_samples.alone
        return passes(self.layout.feeds(batch))

    def tune_samples(self, precision: str, sample: Batch, tolerance: float) -> None:
        if precision != "bfloat16":
            raise Declined("on a CPU, bfloat16 is the quick one")
        if graph.is_quantised(self.model):
            raise Declined("it is quantised already")
        bfloat16.check_offered()
        release()
        rows = self.batch_size // 4 if self.batches else 1
        self._for_samples = bfloat16.Bfloat16(self.model, self.layout, sample, rows)
        try:
            check_rounding(self.outputs(sample), lambda: self.forward_samples(sample), tolerance)
        except Declined:
            self._for_samples = None
            raise

    def compiled(self, sample: Batch) -> Runtime:
        return self

    def moved(self, device: str, precision: str) -> Runtime:
        return self if (device, precision) == ("cpu", "float32") else self.on_torch(device)

    def on_torch(self, device: str) -> "OnnxOnTorch":
        if isinstance(self.sample, dict):
            raise Declined("only onnxruntime runs a graph whose inputs differ in length")
        from semcont.runtimes.onnx.on_torch import OnnxOnTorch

        return OnnxOnTorch(self, self.model, self.layout, device)

    def stem(self) -> Callable[[np.ndarray], np.ndarray]:
        tensor = graph.stem(self.model)
        if tensor == self.layout.name:
            return lambda picture: picture
        session = open_session(graph.cut(self.model, [tensor]), threads=1)
        return lambda picture: session.run(None, self.layout.feed_first(picture))[0]

    def need_gradients(self, of_input: bool = False) -> None:
        if graph.is_quantised(self.model):
            raise Declined("the model is quantised, so its gradients are wrong; use the float model")
        if of_input and self.layout.dtype == np.uint8:
            raise Declined("the model takes whole numbers, which have no gradient; export it with a float input")

    @cached_property
    def _maps(self) -> dict[str, tuple[int, np.ndarray]]:
        """Each feature map with spatial extent: its channel axis, and one value of it."""
        self.need_gradients()
        self.need_places()
        axes = graph.feature_maps(self.model) if self.sample.ndim == 4 else {}
        maps = {}
        if axes:
            feed = self.layout.feed_first(self.sample)
            values = open_session(graph.cut(self.model, list(axes))).run(None, feed)
            for (name, axis), value in zip(axes.items(), values, strict=True):
                if value.ndim == 4 and axis > 0 and value[0].size > value.shape[axis]:
                    # Only the shape and type are needed.
                    maps[name] = axis, np.broadcast_to(value.flat[0], value.shape[1:])
        return maps or (along_a_line(self.model, self.layout.feed_first(self.sample)) if self.along_time else {})

    @cached_property
    def transformer(self) -> TokenLayers:
        return TokenLayers(self.model, self.layout, self.sample[0])

    @cached_property
    def _ends_in_tokens(self) -> bool:
        may_have_tokens = self.takes_planes and not self.locates
        return may_have_tokens and (not self._maps or graph.mixes_patches(self.model, list(self._maps)[-1]))

    def layers(self) -> list[str]:
        found = dict.fromkeys([*self._maps, *(self.transformer.grids if self._ends_in_tokens else ())])
        if not found:
            raise Declined("the model has no convolutional feature map")
        return list(found)

    def default_layer(self) -> str:
        last = self.layers()[-1]
        if self.selection and self.locates:
            return deepest(self._shapes, self.selection.shapes) or last
        if not self._ends_in_tokens:
            return last
        if self.transformer.default is None:
            raise Declined(
                "no tokens with a gradient were found after the patch embedding, which is not the usual "
                f"Grad-CAM; use the torch model, or set the layer to {last} to take that anyway"
            )
        return self.transformer.default

    def _holds_tokens(self, layer: str) -> bool:
        return self._ends_in_tokens and layer in self.transformer.grids

    def stages(self) -> list[str]:
        default = self.default_layer()
        if isinstance(self._converted, str):
            return [default]  # without torch, an earlier layer would take hundreds of passes
        if self._holds_tokens(default):
            return stages({name: grid.shape for name, grid in self.transformer.grids.items()}, default)
        return stages({name: shape[1:] for name, shape in self._shapes.items()}, default)

    @property
    def _shapes(self) -> dict[str, tuple[int, ...]]:
        """Each feature map's channels, height and width."""
        return {name: as_planes(like, axis).shape for name, (axis, like) in self._maps.items()}

    @cached_property
    def _split(self) -> Callable[[str], Split]:
        """A few are kept, since a study asks for them again with every series."""
        return lru_cache(MOST_STAGES)(
            lambda layer: Split(self.model, self.layout, layer, *self._maps[layer], self.sample)
        )

    def mean_layer_gradients(self, layer: str) -> AtLayer:
        if self._holds_tokens(layer):
            return super().mean_layer_gradients(layer)
        if self.selection or (layer != list(self._maps)[-1] and not isinstance(self._converted, str)):
            # Nudging each channel is quick only where little of the network is left.
            return super().mean_layer_gradients(layer)
        return self._split(layer).mean_gradients

    def layer_gradients(self, layer: str) -> AtLayer:
        return self.transformer.gradients(layer) if self._holds_tokens(layer) else self._split(layer).gradients

    @cached_property
    def _converted(self) -> "OnnxOnTorch | str":
        """Or why it cannot be, since finding that out takes as long."""
        try:
            return self.on_torch("cpu")
        except Declined as reason:
            return str(reason)

    @property
    def _on_torch(self) -> "OnnxOnTorch":
        if isinstance(self._converted, str):
            raise Declined(self._converted)
        return self._converted

    def as_map(self, layer: str, values: np.ndarray) -> np.ndarray:
        """(C, h, w), from a layer's tensor in one pass."""
        if self._holds_tokens(layer):
            return self.transformer.as_map(layer, values)
        return as_planes(values[0], self._maps[layer][0])

    def recorder(self, layers: Sequence[str]) -> Recorder:
        self.need_gradients()
        converted = self._on_torch
        record = converted.recorder(layers)
        return lambda batch: record(converted.put(batch))

    def input_gradients(self) -> Callable[[Native, Differentiable], np.ndarray]:
        self.need_gradients(of_input=True)
        compute = self._on_torch.input_gradients()
        return lambda batch, target: compute(self._on_torch.put(batch), target)

    def attention(self) -> Callable[[Native], Attention]:
        return self.transformer.attention
