"""A torch module's feature maps, the one that Grad-CAM takes by default, and the gradients there."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd.graph import Node

from semcont.core.errors import Declined, brief
from semcont.core.runtime import as_array
from semcont.core.task import Differentiable, Shapes, Target
from semcont.runtimes.stages import deepest, stages
from semcont.runtimes.tokens import token_count, usual_grid
from semcont.runtimes.torch.device import gradient
from semcont.runtimes.torch.recording import Tap, tapped
from semcont.runtimes.torch.tokens import as_tokens, measured_grids
from semcont.runtimes.torch.watching import WEIGHTED, Calls, Graph, Unfrozen, bottlenecks, graph_of


@dataclass(frozen=True)
class Layer:
    """A module's output or, with a name such as `mul#1`, a function's."""

    name: str
    shape: tuple[int, ...]
    step: Node | None  # that made it
    is_module: bool = False
    is_norm: bool = False
    channels_last: bool = False
    tokens: np.ndarray | None = None  # (h, w): the token at each place

    @property
    def size(self) -> tuple[int, ...]:
        """Height and width."""
        if self.tokens is not None:
            return self.tokens.shape
        return self.shape[1:3] if self.channels_last else self.shape[2:]

    def as_map(self, values: np.ndarray) -> np.ndarray:
        """(C, h, w)"""
        if self.tokens is not None:
            return np.moveaxis(as_tokens(values)[self.tokens], -1, 0)
        if values.ndim == 3:  # along a line
            return values[0, :, None]
        return np.moveaxis(values[0], -1, 0) if self.channels_last else values[0]


class Layers:
    """`logits` runs `module` on a batch. The caller holds the lock on passes."""

    unfreezes = False  # for a module that keeps gradients from its backbone

    def __init__(
        self,
        module: nn.Module,
        logits: Callable[[Tensor], Tensor],
        picture: Tensor,
        located: Shapes | None = None,
        is_a_line: bool = False,
    ) -> None:
        """`located` are a detector's or a segmenter's outputs. It may take any size, so its tokens are left out."""
        if isinstance(module, torch.jit.ScriptModule):
            raise Declined("a TorchScript model hides its layers; give the plain module")
        self._module, self._logits, self._picture, self._located = module, logits, picture, located
        self._is_a_line = is_a_line
        self._aspect = 1 if self._is_a_line else picture.shape[2] / picture.shape[3]
        self._lines: set[tuple[int, ...]] = set()  # the channels and lengths of convolutions along one axis
        self._sizes: set[tuple[int, ...]] = set()  # the heights and widths that convolutions and pooling give
        self.by_name: dict[str, Layer] = {}  # in the order that they finish
        self.stages: list[str] = []
        try:
            self.default = self._survey()
            if self.default is None:
                self.unfreezes = True
                self.default = self._survey()
        except Exception as error:
            raise Declined(f"the model's layers cannot be followed ({brief(error)})") from None
        if not self.by_name:
            raise Declined("the model has no convolutional feature map")

    def gradients(self, name: str, batch: Tensor, target: Differentiable) -> tuple[np.ndarray, np.ndarray]:
        """The layer's features for a batch of one, and the gradient of a class's logit there. Both (C, h, w)."""
        with self.tapping([name]) as taps:
            logits = self._logits(batch.clone())
        with torch.enable_grad():
            slopes = gradient(logits, target, taps[name].source)
        return self.as_map(name, as_array(taps[name].values)), self.as_map(name, as_array(slopes))

    def as_map(self, name: str, values: np.ndarray) -> np.ndarray:
        return self.by_name[name].as_map(values)

    @contextmanager
    def tapping(self, names: Sequence[str]) -> Iterator[dict[str, Tap]]:
        """The taps that a pass within it leaves. A module that is used twice counts at its last use."""
        taps: dict[str, Tap] = {}
        functions = {name for name in names if not self.by_name[name].is_module}

        def tap_call(function: str, number: int, source: Any, result: Tensor) -> Tensor:
            if (name := f"{function}#{number}") in functions and result.ndim > 2:
                result, taps[name] = tapped(result, in_place=result is source)
            return result

        def tap_module(name: str, _module: nn.Module, _inputs: Any, output: Tensor) -> Tensor:
            with calls.paused():
                output, taps[name] = tapped(output)
            return output

        calls = Calls(tap_call)
        with self._tracking() as stack:
            for name in set(names) - functions:
                stack.enter_context(self._module.get_submodule(name).register_forward_hook(partial(tap_module, name)))
            if functions:
                stack.enter_context(calls)
            yield taps

    @contextmanager
    def _tracking(self) -> Iterator[ExitStack]:
        with torch.enable_grad(), Unfrozen() if self.unfreezes else nullcontext(), ExitStack() as stack:
            yield stack

    def _survey(self) -> str | None:
        """Fill `by_name` from one pass, and choose the default."""
        seen: dict[str, Layer] = {}
        root = torch.zeros((), device=self._picture.device, requires_grad=True)

        def record_call(function: str, number: int, _source: Any, result: Tensor) -> Tensor:
            # Tracking starts here and not at the picture, which a model may round or turn into an array.
            if function in WEIGHTED and result.ndim > 2 and not result.requires_grad:
                result = result + root
            if self._is_a_line and result.ndim == 3 and ("conv1d" in function or "pool1d" in function):
                self._sizes.add(tuple(result.shape[2:]))
                self._lines.add(tuple(result.shape[1:]))
            if result.ndim == 4 or (self._is_a_line and result.ndim == 3):
                if "conv2d" in function or "pool2d" in function:
                    self._sizes.add(tuple(result.shape[2:]))
                seen[f"{function}#{number}"] = Layer(f"{function}#{number}", tuple(result.shape), result.grad_fn)
            return result

        def record_module(name: str, module: nn.Module, _inputs: Any, output: Any) -> None:
            seen.pop(name, None)
            if isinstance(output, Tensor) and not isinstance(module, nn.Dropout):
                is_norm = "norm" in f"{type(module).__name__} {name.rpartition('.')[2]}".lower()
                seen[name] = Layer(name, tuple(output.shape), output.grad_fn, is_module=True, is_norm=is_norm)

        with self._tracking() as stack:
            for name, module in self._module.named_modules():
                if not isinstance(module, torch.jit.ScriptModule):
                    stack.enter_context(module.register_forward_hook(partial(record_module, name)))
            stack.enter_context(Calls(record_call))
            graph = graph_of(self._logits(self._picture.clone()))
        maps = [layer for layer in map(self._laid_out, seen.values()) if layer]
        self.by_name = {layer.name: layer for layer in maps if layer.is_module}
        default = self._choose([layer for layer in maps if layer.step in graph], graph)
        if default:
            self.by_name.setdefault(default.name, default)
            self.stages = _stages(default, maps, graph)
        # The steps would keep the whole pass in memory.
        self.by_name = {name: replace(layer, step=None) for name, layer in self.by_name.items()}
        return default.name if default else None

    @cached_property
    def grids(self) -> dict[int, np.ndarray]:
        with torch.no_grad():
            return {} if self._located or self._is_a_line else measured_grids(self._logits, self._picture)

    def _laid_out(self, layer: Layer) -> Layer | None:
        """The layer with how it lies on the picture, if it does."""
        if self._is_a_line:  # one that is turned round, as for a recurrent layer, is left out
            is_turned = layer.shape[:0:-1] in self._lines - {layer.shape[1:]}
            return layer if layer.size in self._sizes and max(layer.size) > 1 and not is_turned else None
        if (count := token_count(layer.shape)) > 1:
            grid = self.grids.get(count)
            if grid is None and layer.is_norm and not self._located:
                grid = usual_grid(count, self._aspect)
            return None if grid is None else replace(layer, tokens=grid)
        if len(layer.shape) != 4 or layer.shape[0] != 1 or not (self._sizes or self.grids):
            return None
        readings = layer, replace(layer, channels_last=True)
        fitting = [reading for reading in readings if reading.size in self._sizes]
        if layer.is_module:
            fitting += [reading for reading in readings if self._has_the_aspect(*reading.size)]
        return fitting[0] if fitting and fitting[0].size != (1, 1) else None

    def _has_the_aspect(self, height: int, width: int) -> bool:
        slack = 0 if self._aspect == 1 else 1 + self._aspect
        return abs(height - width * self._aspect) <= slack

    def _choose(self, maps: list[Layer], graph: Graph) -> Layer | None:
        """The last map that the whole picture flows through: so no gate, side head or attention matrix.

        After a transformer's last attention only the class token counts, so there it is the norm before.
        """
        narrow = bottlenecks(graph)
        if self._located:
            whole = {one.name: one for one in maps if one.is_module and one.step in narrow}
            shapes = {name: (one.shape[-1 if one.channels_last else 1], *one.size) for name, one in whole.items()}
            if name := deepest(shapes, self._located):
                return whole[name]
        branches: list[Layer] = []
        idle: list[Layer] = []
        for layer in reversed(maps):
            if layer.tokens is not None:
                if not (layer.is_norm or layer.step in narrow):
                    continue
                if self._has_gradient(layer):
                    return layer
                idle.append(layer)
            elif layer.step in narrow:
                if idle and not self._has_gradient(layer):
                    return idle[0]  # nothing has a gradient, as behind an untrained head of zeros
                # Branches that are pooled apart never meet in one map. A gate has fewer channels than it gates.
                deeper = [branch for branch in branches if branch.shape[1] >= layer.shape[1]]
                return deeper[0] if deeper else _named(layer, maps, graph)
            elif layer.is_module and layer.shape[2:] in self._sizes:
                branches.append(layer)
        return next((branch for branch in branches if branch.shape[1] > 1), None)

    def _has_gradient(self, layer: Layer) -> bool:
        return bool(self.gradients(layer.name, self._picture, Target(0))[1].any())


def _stages(default: Layer, maps: list[Layer], graph: Graph) -> list[str]:
    """Among the modules that the whole picture flows through, and a transformer's norms."""
    narrow = bottlenecks(graph)

    def is_eligible(layer: Layer) -> bool:
        if not layer.is_module or (layer.tokens is None) != (default.tokens is None):
            return False
        return layer.step in narrow or (layer.tokens is not None and layer.is_norm and layer.step in graph)

    return stages({layer.name: layer.size for layer in maps if layer is default or is_eligible(layer)}, default.name)


def _named(layer: Layer, maps: list[Layer], graph: Graph) -> Layer:
    """The module that a function's result comes from by a plain chain, such as a ReLU and pooling. Else itself."""
    modules = {one.step: one for one in maps if one.is_module}
    step = layer.step
    while step and step not in modules and len(graph[step]) == 1 and "Convolution" not in step.name():
        step = graph[step][0]
    return modules.get(step, layer)
