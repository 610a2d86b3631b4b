"""torch modules, on any device."""

import copy
import hashlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from semcont.core.errors import Declined, InputError
from semcont.core.files import refusing
from semcont.core.runtime import (
    AtLayer,
    Attention,
    Batch,
    Ending,
    ModelFailed,
    Recorder,
    Recording,
    Runtime,
    Wanted,
    each_input,
    main_input,
    rows_of,
)
from semcont.core.task import Differentiable
from semcont.runtimes.outputs import chosen_output, joined, named_outputs, shapes_in, undoes
from semcont.runtimes.tokens import attention_among
from semcont.runtimes.torch.device import TensorRuntime, full_precision
from semcont.runtimes.torch.ending import CallEndings
from semcont.runtimes.torch.layers import Layers
from semcont.runtimes.torch.recording import recording
from semcont.runtimes.torch.tokens import Attentions, measured_grids
from semcont.runtimes.torch.watching import WEIGHTED, Calls


class _CopyingResults(TorchFunctionMode):
    """torch refuses to copy a computed tensor, such as the features that a module keeps from its last pass."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is Tensor.__deepcopy__ and not args[0].is_leaf:
            return args[0].detach().clone()
        return func(*args, **(kwargs or {}))


def own_copy(module: nn.Module, device: str) -> nn.Module:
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


class _StemReached(Exception):
    """Ends a pass early, with what the first layer of weights was given."""


class TorchRuntime(TensorRuntime):
    _needs_gradients = False  # as a module does that hooks its own features
    _least_batch = 1  # 2 for a module that squeezes a batch of one away, and then fails
    _tracks_input = True  # in a recorded pass, until that has failed

    def __init__(self, module: nn.Module, sample: Batch, device: str, wanted: Wanted, digest: str = "") -> None:
        """`module` is its own, on the device. Raises ModelFailed if it does not run on `sample`."""
        self.module, self.sample, self.device, self.notes = module, sample, device, []
        self.output, self._wanted, self.along_time = wanted.output, wanted, wanted.along_time
        with self.exclusive():
            scores = self._first_run()
            self.digest = digest or self._digest(self.get(scores).tobytes())
            self.structure = None if digest else self._digest(b"")
        self.weight_bytes = sum(parameter.nbytes for parameter in module.parameters())
        self.fit_batch_size()

    def _digest(self, outputs: bytes) -> str:
        """The outputs stand in for what weights do not show, such as the module's Python code."""
        content = hashlib.sha256(repr(self.module).encode() + outputs)
        for tensor in (*self.module.parameters(), *self.module.buffers()):
            content.update(self.get(tensor).tobytes())
        return content.hexdigest()

    def _first_run(self) -> Tensor:
        failures = []
        for self._needs_gradients in (False, True):
            results = {}
            for count in sorted({1, len(main_input(self.sample))}):
                try:
                    with torch.no_grad(), full_precision(), CallEndings() as endings:
                        results[count] = self._call(self.put(rows_of(self.sample, slice(count)))), endings
                except Exception as error:
                    failures.append(error)
            if results:
                self._least_batch = 1 if 1 in results else 2
                result, endings = results[min(results)]
                self.selection = self._wanted.select(shapes_in(named_outputs(result), min(results)), self.plane)
                self.ending = self._checked_ending(self.pick(result), min(results), endings)
                return self.pick(results[max(results)][0])
        raise ModelFailed(failures[0])

    def _checked_ending(self, scores: Tensor, count: int, endings: CallEndings) -> Ending:
        if not scores.is_floating_point() or not (
            self._wanted.any_shape or self.selection or scores.numel() / count in (*scores.shape, 1)
        ):
            words = (
                f"The model is no classifier: for a batch of {count} it returns shape "
                f"{tuple(scores.shape)}, not a score per class. Give a model that does."
            )
            raise InputError(words, "no_classifier")
        logits, ending = endings.of(scores)
        holds = undoes(ending, self.get(logits).reshape(count, -1), self.get(scores).reshape(count, -1))
        return ending if holds and (self._wanted.logits or ending == "linear") else "unknown"

    def _call(self, batch: Batch) -> Any:
        if isinstance(batch, dict):
            return self.module(**batch)
        if not self._needs_gradients:
            return self.module(batch)
        with torch.enable_grad():
            return self.module(batch if batch.requires_grad else batch.detach().requires_grad_().clone())

    def pick(self, result: Any) -> Tensor:
        if isinstance(result, Tensor):
            return result
        tensors = {name: part for name, part in named_outputs(result).items() if isinstance(part, Tensor)}
        if self.selection and len(self.selection.shapes) == 1:  # in its own shape, so that its ending is known
            return tensors[next(iter(self.selection.shapes))]
        if self.selection:
            return joined(tensors, self.selection.shapes)
        if not tensors:
            words = f"The model returns a {type(result).__name__} without scores. Have it return them as a tensor."
            raise InputError(words, "no_classifier")
        return chosen_output(tensors, self.output)

    def logits(self, batch: Batch) -> Tensor:
        if (count := len(main_input(batch))) < self._least_batch:
            return self.logits(rows_of(batch, [0, 0]))[:1]
        if self.ending not in ("softmax", "sigmoid"):
            return self.pick(self._call(batch)).reshape(count, -1)
        with CallEndings() as endings:
            result = self._call(batch)
        return endings.of(self.pick(result))[0].reshape(count, -1)

    def compiled(self, sample: Batch) -> Runtime:
        if self.device != "cpu":
            return super().compiled(sample)
        from semcont.runtimes.torch.compiled import Compiled

        return Compiled(self, sample)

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
        self.need_places()
        if self._least_batch > 1:
            raise Declined("the model fails on a single input; have it keep the batch's axis")
        located = self.selection.shapes if self.selection and self.locates else None
        with full_precision():
            return Layers(self.module, self.logits, self.put(self.sample[:1]), located, self.along_time)

    def layers(self) -> list[str]:
        return list(self._layers.by_name)

    def default_layer(self) -> str:
        if self._layers.default is None:
            raise Declined("no feature map of the model has a gradient")
        return self._layers.default

    def stages(self) -> list[str]:
        self.default_layer()
        return self._layers.stages

    def layer_gradients(self, layer: str) -> AtLayer:
        def compute(batch: Tensor, target: Differentiable) -> tuple[np.ndarray, np.ndarray]:
            with full_precision():
                return self._layers.gradients(layer, batch, target)

        return compute

    @cached_property
    def _grids(self) -> dict[int, np.ndarray]:
        with torch.no_grad(), full_precision():
            if "_layers" in vars(self):  # which may have measured them already
                return self._layers.grids
            return measured_grids(self.logits, self.put(self.sample[:1]))

    def _among(self, softmaxes: Iterable[np.ndarray]) -> Attention:
        found = list(softmaxes)
        return attention_among(found, self._grids if found else {}, self.sample.shape[2] / self.sample.shape[3])

    def attention(self) -> Callable[[Tensor], Attention]:
        def compute(batch: Tensor) -> Attention:
            with torch.no_grad(), full_precision(), Attentions() as softmaxes:
                self.logits(batch)
            return self._among(self.get(tap.values) for tap in softmaxes.found)

        return compute

    def recorder(self, layers: Sequence[str]) -> Recorder:
        def record(batch: Batch) -> Recording:
            if self._tracks_input:
                with suppress(RuntimeError):  # a module may turn its input into an array
                    return self._recording(batch, layers, tracks_input=True)
            found = self._recording(batch, layers, tracks_input=False)
            self._tracks_input = False
            return found

        return record

    def layer_recorder(self, layer: str) -> Recorder:
        return lambda batch: self._recording(batch, [layer], tracks_input=False, attends=False)

    def _recording(self, batch: Batch, layers: Sequence[str], tracks_input: bool, attends: bool = True) -> Recording:
        source = main_input(batch).detach().requires_grad_(tracks_input)
        whole = batch | {next(iter(batch)): source} if isinstance(batch, dict) else source
        softmaxes = Attentions()
        with torch.enable_grad(), full_precision(), ExitStack() as stack:
            whole = each_input(whole, torch.clone)  # a layer may work in place
            if attends and self.takes_planes and not self.locates:
                stack.enter_context(softmaxes)
            taps = stack.enter_context(self._layers.tapping(layers)) if layers else {}
            logits = self.logits(whole)
        # Only the layers are reached through a backbone that the module has frozen.
        is_frozen = bool(layers) and self._layers.unfreezes
        return recording(
            logits,
            source if tracks_input and not is_frozen else None,
            taps,
            softmaxes.found,
            lambda name, values: self._layers.as_map(name, values),
            self._among,
        )
