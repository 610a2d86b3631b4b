"""ONNX graphs run by torch: for gradients, and for a GPU, as onnxruntime's GPU build clashes with its CPU build."""

import warnings
from collections.abc import Callable

import numpy as np
import torch
from onnx import ModelProto
from onnx2pytorch import ConvertModel

from semcont.core.errors import Declined, brief
from semcont.core.runtime import AtLayer, Attention, Native, Runtime
from semcont.core.task import Target
from semcont.runtimes.onnx.layout import Layout
from semcont.runtimes.outputs import agree
from semcont.runtimes.torch.device import TensorRuntime, gradient


def _convert(model: ModelProto) -> torch.nn.Module:
    with warnings.catch_warnings(action="ignore"):
        return ConvertModel(model).eval().requires_grad_(False)


def head_gradients(head: ModelProto, copies: int) -> Callable[[list[np.ndarray], np.ndarray, Target], np.ndarray]:
    """A function from a graph's inputs for one pass, its due output, and a class to the first input's gradient."""
    try:
        module = _convert(head)
    except Exception as error:
        raise Declined(f"the model cannot be converted to torch ({brief(error)})") from None

    def compute(inputs: list[np.ndarray], expected: np.ndarray, target: Target) -> np.ndarray:
        source, *others = (torch.tensor(one) for one in inputs)
        with torch.enable_grad(), warnings.catch_warnings(action="ignore"):
            logits = module(source.requires_grad_().clone(), *others).reshape(copies, -1)[:1]
            if not agree(expected, logits.detach().numpy()):
                raise Declined("converted to torch, the model gives other outputs")
            return gradient(logits, target, source).numpy()

    return compute


class OnnxOnTorch(TensorRuntime):
    """Raises Declined unless the converted graph gives what onnxruntime gives."""

    def __init__(self, cpu: Runtime, model: ModelProto, layout: Layout, device: str) -> None:
        self._cpu, self._layout = cpu, layout
        self.sample, self.ending, self.notes = cpu.sample, cpu.ending, cpu.notes
        self.digest, self.weight_bytes = cpu.digest, cpu.weight_bytes
        self.device = device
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

    def logits(self, batch: torch.Tensor) -> torch.Tensor:
        layout = self._layout
        batch = layout.in_axes(batch)
        if layout.dtype == np.uint8:
            batch = batch.to(torch.uint8)
        # The converter makes constants as it runs, on the default device.
        with torch.device(self.device):
            if self._mapped:
                result = torch.vmap(self.module)(batch[:, None] if layout.has_batch_axis else batch)
            else:
                result = self.module(batch)
        return result.reshape(len(batch), -1)

    def input_gradients(self) -> Callable[[Native, Target], np.ndarray]:
        self._cpu.need_gradients(of_input=True)
        return super().input_gradients()

    # Grad-CAM is a few passes a frame, and keeps its one route through onnxruntime.

    def layers(self) -> list[str]:
        return self._cpu.layers()

    def default_layer(self) -> str:
        return self._cpu.default_layer()

    def mean_layer_gradients(self, layer: str) -> AtLayer:
        compute = self._cpu.mean_layer_gradients(layer)
        return lambda batch, target: compute(self.get(batch), target)

    def layer_gradients(self, layer: str) -> AtLayer:
        compute = self._cpu.layer_gradients(layer)
        return lambda batch, target: compute(self.get(batch), target)

    def attention(self) -> Callable[[Native], Attention]:
        compute = self._cpu.attention()
        return lambda batch: compute(self.get(batch))
