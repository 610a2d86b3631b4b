"""torch modules, on any device."""

import copy
import hashlib
import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from semcont.core.canvas import Canvas
from semcont.core.errors import Declined, InputError, brief
from semcont.core.files import refusing
from semcont.core.model import Attention
from semcont.models import held
from semcont.models.outputs import chosen_output, undoes
from semcont.models.runtime import AtLayer, Ending, probes
from semcont.models.settings import ModelSettings
from semcont.models.tokens import attention_among
from semcont.models.torch.device import TensorRuntime, full_precision
from semcont.models.torch.ending import Endings
from semcont.models.torch.layers import Layers
from semcont.models.torch.tokens import Attentions, measured_grids
from semcont.models.torch.watching import WEIGHTED, Calls


class _CopyingResults(TorchFunctionMode):
    """torch refuses to copy a computed tensor, such as the features that a module keeps from its last pass."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is Tensor.__deepcopy__ and not args[0].is_leaf:
            return args[0].detach().clone()
        return func(*args, **(kwargs or {}))


def _own_copy(module: nn.Module, device: str) -> nn.Module:
    """Ready to run, while the caller's module keeps its device and its training mode."""
    remedy = "Remove what it holds besides its layers."
    with refusing("The module cannot be copied", remedy, "module_not_copied"), torch.no_grad(), _CopyingResults():
        own = copy.deepcopy(getattr(module, "_orig_mod", module))  # torch.compile would hide the layers
    with suppress(NotImplementedError):  # an exported program has its mode built in
        own.eval()
    own.float().to(device)
    for parameter in own.parameters():
        parameter.detach_()
        if parameter.is_floating_point() and parameter.numel() > 1:
            # Subnormal weights change no output, but slow Intel processors several times over.
            parameter.masked_fill_(parameter.abs() < torch.finfo(torch.float32).tiny, 0)
    return own


def _hold_other_inputs(module: nn.Module, text: str | None) -> None:
    """A module does not tell their shapes, so none can be left at zero."""
    try:
        every = list(inspect.signature(module.forward).parameters.values())
    except ValueError:  # as TorchScript's has none
        every = []
    if not every or every[0].kind == every[0].VAR_POSITIONAL:  # a wrapper, which hands on whatever it gets
        every = []
    every = [one for one in every if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)]
    picture = next((one.name for one in every if one.name not in held.parsed(text)), "")
    others = [one for one in every if one.name != picture]
    given = held.by_name(text, [one.name for one in others])
    if lacking := [one.name for one in others if one.default is one.empty and one.name not in given]:
        words = f"The module also takes '{lacking[0]}'. Give its values as {held.KEY}, such as {lacking[0]}=0,0."
        raise InputError(words, "input_lacking", held.KEY)

    def add(_module: nn.Module, args: Any, kwargs: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        batch = args[0]
        rows = {name: batch.new_tensor(row).expand(batch.shape[0], -1) for name, row in given.items()}
        return (), kwargs | rows | {picture: batch}

    if given:
        module.register_forward_pre_hook(add, with_kwargs=True)


class _StemReached(Exception):
    """Ends a pass early, with what the first layer of weights was given."""


class TorchRuntime(TensorRuntime):
    _needs_gradients = False  # as a module does that hooks its own features
    _least_batch = 1  # 2 for a module that squeezes a batch of one away, and then fails

    def __init__(self, module: nn.Module, canvas: Canvas, device: str, settings: ModelSettings) -> None:
        """`canvas.channels` is tried first, then colour, grey, and what the first convolution takes."""
        self.notes = []
        self.device = device
        self.output, self._keeps_ending = settings.output, settings.returns == "value"
        with self.exclusive():
            self.module = _own_copy(module, device)
            _hold_other_inputs(self.module, settings.inputs)
            self._has_other_inputs = bool(settings.inputs)
            self.canvas, scores = self._first_run(canvas)
            # The outputs stand in for what weights do not show, such as the module's Python code.
            content = hashlib.sha256(repr(module).encode() + self.get(scores).tobytes())
            for tensor in (*self.module.parameters(), *self.module.buffers()):
                content.update(self.get(tensor).tobytes())
        self.digest = content.hexdigest()
        self.weight_bytes = sum(parameter.nbytes for parameter in self.module.parameters())
        self.fit_batch_size()

    def _first_run(self, canvas: Canvas) -> tuple[Canvas, Tensor]:
        failures = []
        first = next((layer.in_channels for layer in self.module.modules() if isinstance(layer, nn.Conv2d)), 3)
        for needs_gradients, channels in product((False, True), dict.fromkeys((canvas.channels, 3, 1, first))):
            self._needs_gradients = needs_gradients
            pictures, results = probes(canvas.size, channels), {}
            for count in (1, len(pictures)):
                try:
                    with torch.no_grad(), full_precision(), Endings() as endings:
                        results[count] = self._call(self.put(pictures[:count])), endings
                except Exception as error:
                    failures.append(error)
            if results:
                self._least_batch = 1 if 1 in results else 2
                result, endings = results[min(results)]
                self.ending = self._checked_ending(self.pick(result), min(results), endings)
                return replace(canvas, channels=channels), self.pick(results[max(results)][0])
        words = (
            f"The model does not run on a {canvas.size[1]}x{canvas.size[0]} image ({brief(failures[0])}). "
            "Give the size it was trained on as model.size."
        )
        if self._has_other_inputs:
            words += " Its other inputs get a row of floats for each picture; for another form, wrap the module."
        raise InputError(words, "model_size", "model.size")

    def _checked_ending(self, scores: Tensor, count: int, endings: Endings) -> Ending:
        if not scores.is_floating_point() or scores.numel() / count not in (*scores.shape, 1):
            words = (
                f"The model is no image classifier: for a batch of {count} it returns shape "
                f"{tuple(scores.shape)}, not a score per class. Give a model that does."
            )
            raise InputError(words, "no_classifier")
        logits, ending = endings.of(scores)
        holds = undoes(ending, self.get(logits).reshape(count, -1), self.get(scores).reshape(count, -1))
        return ending if holds and not self._keeps_ending else "unknown"

    def _call(self, batch: Tensor) -> Any:
        if not self._needs_gradients:
            return self.module(batch)
        with torch.enable_grad():
            return self.module(batch if batch.requires_grad else batch.detach().requires_grad_().clone())

    def pick(self, result: Any) -> Tensor:
        if isinstance(result, Tensor):
            return result
        if hasattr(result, "_asdict"):
            result = result._asdict()
        if isinstance(result, tuple | list):
            result = dict(enumerate(result))
        parts = result.items() if isinstance(result, Mapping) else ()
        tensors = {str(name): part for name, part in parts if isinstance(part, Tensor)}
        if not tensors:
            words = f"The model returns a {type(result).__name__} without scores. Have it return them as a tensor."
            raise InputError(words, "no_classifier")
        return chosen_output(tensors, self.output)

    def logits(self, batch: Tensor) -> Tensor:
        if len(batch) < self._least_batch:
            return self.logits(torch.cat([batch, batch]))[:1]
        if self.ending not in ("softmax", "sigmoid"):
            return self.pick(self._call(batch)).reshape(len(batch), -1)
        with Endings() as endings:
            result = self._call(batch)
        return endings.of(self.pick(result))[0].reshape(len(batch), -1)

    def stem(self) -> Callable[[np.ndarray], np.ndarray]:
        def stop(function: str, _number: int, source: Any, result: Tensor) -> Tensor:
            if function in WEIGHTED:
                raise _StemReached(source)
            return result

        def run(picture: np.ndarray) -> np.ndarray:
            try:
                with self.exclusive(), Calls(stop):
                    self.run(self.put(picture))
            except _StemReached as reached:
                return self.get(reached.args[0])
            raise LookupError("no layer of weights was seen")

        return run

    @cached_property
    def _layers(self) -> Layers:
        if self._least_batch > 1:
            raise Declined("the model fails on a single picture; have it keep the batch's axis")
        with full_precision():
            return Layers(self.module, self.logits, self.put(probes(self.canvas.size, self.canvas.channels)[:1]))

    def layers(self) -> list[str]:
        return list(self._layers.by_name)

    def default_layer(self) -> str:
        if self._layers.default is None:
            raise Declined("no feature map of the model has a gradient")
        return self._layers.default

    def layer_gradients(self, layer: str) -> AtLayer:
        def compute(batch: Tensor, target: int) -> tuple[np.ndarray, np.ndarray]:
            with full_precision():
                features, gradients = self._layers.gradients(layer, batch, target)
                return self.get(features), self.get(gradients)

        return compute

    @cached_property
    def _grids(self) -> dict[int, np.ndarray]:
        with torch.no_grad(), full_precision():
            return measured_grids(self.logits, self.put(self.sample[:1]))

    def attention(self) -> Callable[[Tensor], Attention]:
        def compute(batch: Tensor) -> Attention:
            with torch.no_grad(), full_precision(), Attentions() as softmaxes:
                self.logits(batch)
            return attention_among(map(self.get, softmaxes.found), self._grids, batch.shape[2] / batch.shape[3])

        return compute
