"""Similarity. An input's scores are the cosines between its embedding and those of the inputs that it is like."""

import copy
import re
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from semcont.core.errors import Note
from semcont.core.runtime import as_array
from semcont.core.task import Differentiable, Shapes, Target, Task, finite
from semcont.verdict.terms import Terms

# What exporters call an embedding, the most finished first.
_NAMES = ("(sentence|image|text)_embed", "pooler_output", "^embed", "last_hidden_state|token_embed")
_ITSELF = 0.99999  # a cosine
_MEAN_ASSUMED = Note(
    "The model gives a vector for each token, and does not state how they are pooled. Their mean is taken; if it was "
    "trained on the first token's, set model.pooling=first.",
    "pooling_assumed",
    "model.pooling",
)


def _cosines(vectors: Any, units: Any) -> Any:
    return vectors @ units.T / ((vectors**2).sum(1)[:, None] + 1e-24) ** 0.5


class Embedding(Task):
    """Until it is given something to be `like`, its scores are the embedding's own numbers."""

    name = "embedding"
    terms = Terms("likeness", "cosine", "cosine", "what makes it less alike")
    compares, swing = True, 0.1
    _units: np.ndarray | None = None  # (K, D)
    _shape: tuple[int, ...] = ()
    _pooling = "mean"

    @classmethod
    def select(cls, shapes: Shapes, plane: tuple[int, ...], is_told: bool) -> Sequence[str]:
        named = [name for pattern in _NAMES for name in shapes if re.search(pattern, name, re.IGNORECASE)]
        if not plane:  # a text encoder's pooler was trained for another purpose
            named.sort(key="pooler_output".__eq__)
        if is_told:
            return (named or sorted(shapes, key=lambda name: len(shapes[name])))[:1]
        is_plain = all(name in named or len(shape) > 1 for name, shape in shapes.items())
        return named[:1] if is_plain and "logits" not in shapes else ()

    def shaped(self, shapes: Shapes, plane: tuple[int, ...], settings: Any) -> Self:
        self._shape, pooling = next(iter(shapes.values()), ()), settings.pooling
        self.notes = [_MEAN_ASSUMED] if pooling == "auto" and len(self._shape) == 2 and not plane else []
        self._pooling = pooling if pooling != "auto" else "first" if plane else "mean"
        self.identity = self._pooling
        return self

    def _pooled(self, rows: Any) -> Any:
        """(N, D), in NumPy or torch: of a feature map its mean, and of tokens what the model was trained on."""
        if len(self._shape) < 2:
            return rows
        if len(self._shape) > 2:
            return rows.reshape(len(rows), self._shape[0], -1).mean(2)
        tokens = rows.reshape(len(rows), -1, self._shape[1])
        return tokens.mean(1) if self._pooling == "mean" else tokens[:, 0 if self._pooling == "first" else -1]

    def like(self, names: Sequence[str], vectors: np.ndarray, identity: Any) -> Self:
        task, vectors = copy.copy(self), finite(vectors)
        task._units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
        task.labels, task.identity = list(names), [self._pooling, identity]
        return task

    def reduced(self, outputs: Any) -> np.ndarray:
        return np.array(self._pooled(as_array(outputs)))

    def scores(self, raw: np.ndarray) -> np.ndarray:
        return finite(raw) if self._units is None else _cosines(finite(raw), self._units)

    def logit(self, target: Target) -> Differentiable:
        return _Cosine(self, target)

    def _others(self, scores: np.ndarray) -> list[int]:
        """The nearest first. An input may be among those that it is compared with."""
        order = np.argsort(-scores, kind="stable").tolist()
        return [one for one in order if scores[one] < _ITSELF] or order

    def usual(self, scores: np.ndarray) -> int:
        return self._others(scores)[0]

    def rivals(self, scores: np.ndarray, own: int) -> list[Target]:
        others = [one for one in self._others(scores) if one != own]
        spread = dict.fromkeys(others[len(others) // 2 :: max(1, len(others) // 2 - 1)][:2])
        return [Target(one) for one in spread] or super().rivals(scores, own)

    def leading(self, scores: np.ndarray) -> Sequence[int]:
        return range(min(3, len(scores))) if self._units is None else self._others(scores)[:3]

    def label(self, labels: Sequence[str] | None, target: Target | int, count: int) -> str:
        if not labels:
            return f"number {target.output if isinstance(target, Target) else target} of its embedding"
        return super().label([f"likeness to {name}" for name in labels], target, count)


class _Cosine(NamedTuple):
    task: Embedding
    target: Target

    def of(self, rows: Any) -> Any:
        units = rows.new_tensor(self.task._units) if hasattr(rows, "new_tensor") else self.task._units
        return self.target.of(_cosines(self.task._pooled(rows), units))
