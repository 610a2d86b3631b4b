"""One forward pass for a frame, and one backward pass for each target, for all explainers that look inside."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import numpy as np
from cachetools import LRUCache

from semcont.core.digests import digest
from semcont.core.errors import Declined
from semcont.core.runtime import Attention, Backward, Batch, Gradients, Recorder, Runtime, as_array
from semcont.core.task import Differentiable

Found = TypeVar("Found")
_FRAMES, _TARGETS = 4, 4  # that are remembered


@dataclass
class _Remembered:
    outputs: np.ndarray
    features: dict[str, np.ndarray]
    attention: Attention | None
    gradients: LRUCache = field(default_factory=lambda: LRUCache(_TARGETS))


class SharedPasses:
    """Each method takes a batch of one, and gives None for what a shared pass does not have."""

    def __init__(self, runtime: Runtime, layer: str | None = None) -> None:
        """With a `layer`, they reach no other, nor the input or the attention."""
        self._runtime, self._layer = runtime, layer
        self._lock = threading.Lock()
        self._frames: LRUCache = LRUCache(_FRAMES)
        self._backward: dict[str, Backward] = {}  # of the last frame only, since it holds the whole autograd graph

    @cached_property
    def _stages(self) -> list[str]:
        with suppress(Declined):
            return [self._layer] if self._layer else self._runtime.stages()
        return []

    @cached_property
    def _record(self) -> Recorder | None:
        with suppress(Declined):
            return self._runtime.layer_recorder(self._layer) if self._layer else self._runtime.recorder(self._stages)
        return None

    def reaches(self, layer: str) -> bool:
        return layer in self._stages and self._record is not None

    def outputs(self, batch: Batch) -> np.ndarray | None:
        return self._read(batch, None, lambda frame: frame.outputs)

    def attention(self, batch: Batch) -> Attention | None:
        return None if self._layer else self._read(batch, None, lambda frame: frame.attention)

    def at_layer(self, layer: str, batch: Batch, target: Differentiable) -> tuple[np.ndarray, np.ndarray] | None:
        def read(frame: _Remembered) -> tuple[np.ndarray, np.ndarray] | None:
            slopes = frame.gradients[target].layers.get(layer)
            return None if slopes is None else (frame.features[layer], slopes)

        return self._read(batch, target, read)

    def gradients(self, batch: Batch, target: Differentiable) -> Gradients | None:
        return None if self._layer else self._read(batch, target, lambda frame: frame.gradients[target])

    def _read(self, batch: Batch, target: Differentiable | None, read: Callable[[_Remembered], Found]) -> Found | None:
        name = " ".join(digest(as_array(one)) for one in (batch.values() if isinstance(batch, dict) else [batch]))
        with self._lock:
            if self._record is None:
                return None
            frame = self._frames.get(name)
            needs_gradients = target is not None and (frame is None or target not in frame.gradients)
            if frame is None or (needs_gradients and name not in self._backward):
                self._backward.clear()
                outputs, features, attention, self._backward[name] = self._record(batch)
                frame = self._frames.setdefault(name, _Remembered(outputs, features, attention))
            if target is not None and needs_gradients:
                frame.gradients[target] = self._backward[name](target)
            return read(frame)
