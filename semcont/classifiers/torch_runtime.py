"""torch modules, on any device."""

import copy
import hashlib
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from semcont.classifiers.classifier import Native, probes
from semcont.classifiers.outputs import Kind
from semcont.classifiers.torch_device import TensorRuntime, full_precision, gradient
from semcont.errors import Declined, InputError, brief
from semcont.series.fitting import Canvas

_ACTIVATIONS: dict[str, Kind] = {"softmax": "softmax", "log_softmax": "softmax", "sigmoid": "sigmoid"}
_KEEPS_VALUES = {"squeeze", "unsqueeze", "flatten", "view", "reshape", "float", "contiguous", "log", "exp"}


class _LastActivation(TorchFunctionMode):
    """Remembers what entered the last softmax or sigmoid, be it a layer or a function call."""

    logits: Tensor
    result: Tensor | None = None
    kind: Kind

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        name = getattr(func, "__name__", "")
        if name in _ACTIVATIONS and args:
            self.logits, self.result, self.kind = args[0], result, _ACTIVATIONS[name]
        elif name in _KEEPS_VALUES and args and args[0] is self.result:
            self.result = result
        return result


class TorchRuntime(TensorRuntime):
    def __init__(self, module: nn.Module, canvas: Canvas, device: str, output: str | None = None) -> None:
        """`canvas.channels` is tried first, then the other of grey and colour."""
        self.notes = []
        self.device = device
        self._output = output
        # A copy, so that the caller's module keeps its device and its training mode.
        self.module = copy.deepcopy(module).float().eval().to(device)
        for parameter in self.module.parameters():
            parameter.requires_grad_(False)
            if parameter.is_floating_point() and parameter.numel() > 1:
                # Subnormal weights change no output, but slow Intel processors several times over.
                parameter.masked_fill_(parameter.abs() < torch.finfo(torch.float32).tiny, 0)
        self.canvas, scores = self._first_run(canvas)
        self.fit_batch_size()
        # The outputs stand in for what weights do not show, such as the module's Python code.
        content = hashlib.sha256(repr(module).encode() + self.get(scores).tobytes())
        for tensor in (*self.module.parameters(), *self.module.buffers()):
            content.update(self.get(tensor).tobytes())
        self.digest = content.hexdigest()

    def _first_run(self, canvas: Canvas) -> tuple[Canvas, Tensor]:
        failures = []
        for channels in (canvas.channels, 4 - canvas.channels):
            batch = self.put(probes(canvas.size, channels))
            try:
                with torch.no_grad(), full_precision(), _LastActivation() as last:
                    result = self.module(batch)
            except Exception as error:
                failures.append(error)
                continue
            scores = self._pick(result)
            if not scores.is_floating_point() or scores.numel() / len(batch) not in (*scores.shape[1:], 1):
                raise InputError(
                    f"The model is no image classifier: for {len(batch)} images it returns shape "
                    f"{tuple(scores.shape)}, not a score per class. Give a model that does."
                )
            self.activation = last.kind if scores is last.result else None
            return replace(canvas, channels=channels), scores
        raise InputError(
            f"The model does not run on a {canvas.size[1]}x{canvas.size[0]} image ({brief(failures[0])}). "
            "Give the size it was trained on as model.size."
        )

    def _pick(self, result: Any) -> Tensor:
        if isinstance(result, Tensor):
            return result
        if hasattr(result, "_asdict"):
            result = result._asdict()
        parts = (
            result.items()
            if isinstance(result, Mapping)
            else enumerate(result)
            if isinstance(result, tuple | list)
            else ()
        )
        tensors = {str(name): part for name, part in parts if isinstance(part, Tensor)}
        name = self._output or (next(iter(tensors)) if len(tensors) == 1 else "logits")
        if name not in tensors:
            raise InputError(
                f"The model has several outputs. Set model.output to the class scores: {', '.join(tensors)}."
            )
        return tensors[name]

    def logits(self, batch: Tensor) -> Tensor:
        if not self.activation:
            return self._pick(self.module(batch)).reshape(len(batch), -1)
        with _LastActivation() as last:
            self.module(batch)
        return last.logits.reshape(len(batch), -1)

    def _as_map(self, module: nn.Module, output: Any) -> Tensor | None:
        """A module's output for one picture as (C, h, w), if it is laid out like the picture."""
        if not isinstance(output, Tensor) or len(output.shape) not in (3, 4) or len(output) != 1:
            return None
        aspect = self.canvas.size[0] / self.canvas.size[1]
        if output.ndim == 4 and not isinstance(module, nn.Dropout):
            for view in (output[0], output[0].movedim(-1, 0)):
                _, height, width = view.shape
                if abs(height - width * aspect) <= (0 if aspect == 1 else 1 + aspect):
                    return view if height * width > 1 else None
        if output.ndim == 3 and "Norm" in type(module).__name__:
            # A transformer's tokens: a few for the class and the like, then a grid of patches.
            count = output.shape[1]
            width = int((count / aspect) ** 0.5)
            height = round(width * aspect)
            if width > 1 and 0 <= count - height * width <= 8:
                return output[0, -height * width :].T.reshape(-1, height, width)
        return None

    @cached_property
    def _maps(self) -> dict[str, bool]:
        """The modules that give a feature map, in the order they finish, and whether it is made of tokens."""
        if isinstance(self.module, torch.jit.ScriptModule):
            raise Declined("a TorchScript model hides its layers; give the plain module")
        maps: dict[str, bool] = {}

        def record(name: str, module: nn.Module, _: Any, output: Any) -> None:
            maps.pop(name, None)  # a module that is used twice counts at its last use
            if self._as_map(module, output) is not None:
                maps[name] = output.ndim == 3

        with ExitStack() as hooks:
            for name, module in self.module.named_modules():
                hooks.enter_context(module.register_forward_hook(partial(record, name)))
            self.forward(self._sample)
        if not maps or not any(isinstance(module, nn.Conv2d | nn.LayerNorm) for module in self.module.modules()):
            raise Declined("the model has no convolutional feature map")
        return maps

    @property
    def _sample(self) -> Tensor:
        return self.put(probes(self.canvas.size, self.canvas.channels)[:1])

    def layers(self) -> list[str]:
        return list(self._maps)

    def default_layer(self) -> str:
        # After a transformer's last attention only the class token counts, and patches have no gradient.
        for name, tokens in reversed(self._maps.items()):
            if not tokens or self.gradients(name)(self._sample, 0)[1].any():
                return name
        raise Declined("no feature map of the model has a gradient")

    def gradients(self, layer: str) -> Callable[[Native, int], tuple[np.ndarray, np.ndarray]]:
        slopes = self.slopes(layer)

        def compute(batch: Tensor, target: int) -> tuple[np.ndarray, np.ndarray]:
            features, each_place = slopes(batch, target)
            return features, each_place.mean(axis=(1, 2), dtype=np.float64)

        return compute

    def slopes(self, layer: str) -> Callable[[Native, int], tuple[np.ndarray, np.ndarray]]:
        module = self.module.get_submodule(layer)

        def compute(batch: Tensor, target: int) -> tuple[np.ndarray, np.ndarray]:
            seen = []

            def tap(module: nn.Module, _inputs: Any, output: Tensor) -> Tensor:
                seen.append(output.detach().requires_grad_())
                return seen[-1].clone()  # the next layer may work in place

            with module.register_forward_hook(tap), torch.enable_grad(), full_precision():
                slopes = gradient(self.logits(batch), target, seen[-1])
            return self.get(self._as_map(module, seen[-1])), self.get(self._as_map(module, slopes))

        return compute
