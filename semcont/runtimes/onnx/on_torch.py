"""ONNX graphs run by torch: for gradients, and for a GPU, as onnxruntime's GPU build clashes with its CPU build."""

import copy
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np
import torch
from onnx import GraphProto, ModelProto
from onnx2pytorch import ConvertModel

from semcont.core.errors import Declined, brief
from semcont.core.runtime import AtLayer, Attention, Native, Recorder, Recording
from semcont.core.task import Differentiable
from semcont.runtimes.onnx import graph
from semcont.runtimes.onnx.layout import Layout
from semcont.runtimes.outputs import agree
from semcont.runtimes.torch.device import TensorRuntime, full_precision, gradient
from semcont.runtimes.torch.recording import Tap, recording, tapped

# The converter's way of slicing, of which the user can do nothing.
warnings.filterwarnings("ignore", "Using a non-tuple sequence for multidimensional indexing")


def _convert(model: ModelProto) -> torch.nn.Module:
    """The converter gets a copy, since it takes each bias that it fuses out of the graph."""
    fused = copy.deepcopy(model)
    graph.constants_as_weights(fused)
    with warnings.catch_warnings(action="ignore"):
        module = ConvertModel(fused).eval().requires_grad_(False)
    module.onnx_model = ModelProto(graph=GraphProto(node=fused.graph.node))  # it has the weights itself
    return module


def head_gradients(
    head: ModelProto, copies: int
) -> Callable[[list[np.ndarray], np.ndarray, Differentiable], np.ndarray]:
    """A function from a graph's inputs for one pass, its due output, and a class to the first input's gradient."""
    try:
        module = _convert(head)
    except Exception as error:
        raise Declined(f"the model cannot be converted to torch ({brief(error)})") from None

    def compute(inputs: list[np.ndarray], expected: np.ndarray, target: Differentiable) -> np.ndarray:
        source, *others = (torch.tensor(one) for one in inputs)
        with torch.enable_grad(), warnings.catch_warnings(action="ignore"):
            logits = module(source.requires_grad_().clone(), *others).reshape(copies, -1)[:1]
            if not agree(expected, logits.detach().numpy()):
                raise Declined("converted to torch, the model gives other outputs")
            return gradient(logits, target, source).numpy()

    return compute


class OnnxOnTorch(TensorRuntime):
    """Raises Declined unless the converted graph gives what `cpu`, its OnnxRuntime, gives."""

    def __init__(self, cpu: Any, model: ModelProto, layout: Layout, device: str) -> None:
        self._cpu, self._layout = cpu, layout
        self.sample, self.ending, self.notes = cpu.sample, cpu.ending, cpu.notes
        self.digest, self.weight_bytes = cpu.digest, cpu.weight_bytes
        self.device, self.selection, self.along_time = device, cpu.selection, cpu.along_time
        self.fit_batch_size()
        expected = cpu.forward(cpu.sample)
        reason = "converted to torch, it gives other outputs"
        # vmap serves graphs with a batch of 1 built in: it cannot mix rows, as a rewritten shape can.
        ways = (False, True) if cpu.batches and layout.batch is None else (True, False)
        for mapped in ways:
            self._mapped, self.batches = mapped, cpu.batches or mapped
            try:
                with warnings.catch_warnings(action="ignore"), self.exclusive():
                    self.module = _convert(model).to(device)
                    results = [self.outputs(cpu.sample[:count]) for count in (len(expected), 2, 1)]
                if all(agree(expected[: len(result)], result) for result in results) and len(results[0]) == len(
                    expected
                ):
                    return
            except Exception as error:
                reason = f"it cannot be converted to torch ({brief(error)})"
        raise Declined(reason)

    def _arranged(self, batch: torch.Tensor) -> torch.Tensor:
        batch = self._layout.in_axes(batch)
        return batch.to(torch.uint8) if self._layout.dtype == np.uint8 else batch

    def logits(self, batch: torch.Tensor) -> torch.Tensor:
        layout, batch = self._layout, self._arranged(batch)
        # The converter makes constants as it runs, on the default device.
        with torch.device(self.device):
            if self._mapped:
                result = torch.vmap(self.module)(batch[:, None] if layout.has_batch_axis else batch)
            else:
                result = self.module(batch)
        return result.reshape(len(batch), -1)

    def input_gradients(self) -> Callable[[Native, Differentiable], np.ndarray]:
        self._cpu.need_gradients(of_input=True)
        return super().input_gradients()

    def recorder(self, layers: Sequence[str]) -> Recorder:
        self._cpu.need_gradients()
        softmaxes = self._cpu.transformer.softmaxes if self.takes_planes else []
        converted: Any = self.module

        def record(batch: torch.Tensor) -> Recording:
            taps: dict[str, Tap] = {}

            def tap(name: str, _module: torch.nn.Module, _inputs: Any, output: Any) -> Any:
                if isinstance(output, tuple):  # pooling gives its indices too
                    return tap(name, _module, _inputs, output[0]), *output[1:]
                output, taps[name] = tapped(output)
                return output

            source = batch.detach().requires_grad_()
            with torch.enable_grad(), full_precision(), torch.device(self.device), ExitStack() as stack:
                stack.enter_context(warnings.catch_warnings(action="ignore"))
                for name in (*layers, *softmaxes):
                    node = getattr(converted, converted.mapping[name])
                    stack.enter_context(node.register_forward_hook(partial(tap, name)))
                # Not through vmap, whose tensors cannot be tapped. One picture needs none.
                picture = self._arranged(source.clone())
                logits = converted(picture if self._layout.has_batch_axis else picture[0]).reshape(1, -1)
            attended = [taps[name] for name in softmaxes]
            at_layers = {name: taps[name] for name in layers}
            return recording(logits, source, at_layers, attended, self._cpu.as_map, self._cpu.transformer.among)

        return record

    # Grad-CAM alone is a few passes a frame, and keeps its one route through onnxruntime.

    def layers(self) -> list[str]:
        return self._cpu.layers()

    def default_layer(self) -> str:
        return self._cpu.default_layer()

    def stages(self) -> list[str]:
        return self._cpu.stages()

    def mean_layer_gradients(self, layer: str) -> AtLayer:
        compute = self._cpu.mean_layer_gradients(layer)
        return lambda batch, target: compute(self.get(batch), target)

    def layer_gradients(self, layer: str) -> AtLayer:
        compute = self._cpu.layer_gradients(layer)
        return lambda batch, target: compute(self.get(batch), target)

    def attention(self) -> Callable[[Native], Attention]:
        compute = self._cpu.attention()
        return lambda batch: compute(self.get(batch))
