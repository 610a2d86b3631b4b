"""Segmentation. A class's score is its mean probability over the region that it has in the reference."""

import copy
import re
from collections.abc import Sequence
from math import isqrt
from typing import Any, NamedTuple, Self

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.special import expit

from semcont.core.digests import digest
from semcont.core.errors import InputError, Note
from semcont.core.locating import Carry, Locating, log_odds
from semcont.core.runtime import as_array, library_of
from semcont.core.task import Differentiable, Outputs, Shapes, Target, finite, unknown_layout
from semcont.verdict.terms import OF_CLASSES

_COARSEST = 8  # pixels to a side of an output's cell. Coarser, it may as well be an encoder's features
_SPECK = 0.002  # of the frame
_BACKGROUND = re.compile(r"\W*_*(background|bg|unlabell?ed|none|void|other|no object)_*\W*|not .*", re.IGNORECASE)
_AS_LOGITS = Note(
    "The model's outputs were read as the logits of rival classes at each pixel. If a pixel can be of several at once, "
    "end the model in a sigmoid.",
    "softmax_assumed",
)


def _sides(shape: tuple[int, ...], plane: tuple[int, ...]) -> tuple[int, ...] | None:
    """Its height and width, if an output of this shape lies on the plane."""
    pairs = [shape[-2:], shape[:2]] if len(shape) in (2, 3) else []
    fitting = [
        (h, w) for h, w in pairs if min(h, w) > 1 and abs(h - w * plane[0] / plane[1]) <= 1 + plane[0] / plane[1]
    ]
    return max(fitting, default=None)


def _resized(place: np.ndarray, shape: tuple[int, ...], how: Image.Resampling) -> np.ndarray:
    place = place.astype(np.float32)
    return place if place.shape == shape else np.asarray(Image.fromarray(place).resize((shape[1], shape[0]), how))


class Region(NamedTuple):
    kind: int  # its class
    cells: np.ndarray  # of the output's, counted row by row
    weights: np.ndarray  # how much of each it has

    @classmethod
    def of(cls, kind: int, shares: np.ndarray) -> "Region":
        return cls(kind, cells := np.flatnonzero(shares), shares.ravel()[cells].astype(np.float32))


class Masks(Locating):
    name, terms = "masks", OF_CLASSES
    _grid: tuple[int, ...]  # the output's height and width
    _regions: Sequence[Region] = ()

    @classmethod
    def select(cls, shapes: Shapes, plane: tuple[int, ...], is_told: bool) -> Sequence[str]:
        sides = {name: found for name, shape in shapes.items() if plane and (found := _sides(shape, plane))}
        is_plain = all(len(shape) > 1 for shape in shapes.values())  # else there may be a classifier's scores too
        names = [name for name in sides if is_told or (is_plain and sides[name][0] * _COARSEST >= plane[0])]
        return sorted(names, key=lambda name: name not in ("out", "logits"))[:1]

    def fitted(self, outputs: Outputs) -> Self:
        (shape,) = outputs.shapes.values()
        sides = _sides(shape, self._plane) or ()
        self._channels, self._channels_last = int(np.prod(shape) // np.prod(sides)), shape[-2:] != sides
        planes = self._planes(finite(outputs.raw))
        self._are_logits = outputs.activation != "unknown" or not outputs.are_bounded()
        add_up = self._channels > 1 and np.allclose(planes.sum(axis=1), 1, atol=0.03)
        self._compete = self._channels > 1 and (outputs.activation != "sigmoid" if self._are_logits else add_up)
        is_stated = add_up or outputs.activation == "softmax" or outputs.named == 3 or outputs.returns != "auto"
        if self._channels == 3 and not (is_stated or outputs.labels()):
            raise unknown_layout(
                outputs.shapes, "That may be a picture. If it is three masks, set model.returns=masks."
            )
        self.notes = [_AS_LOGITS] if self._compete and self._are_logits else []
        self.identity = self._reading = [self._are_logits, bool(self._compete)]
        return self

    def _planes(self, rows: Any) -> Any:
        """(N, channels, cells), in NumPy or torch."""
        if self._channels_last:
            return rows.reshape(len(rows), -1, self._channels).swapaxes(1, 2)
        return rows.reshape(len(rows), self._channels, -1)

    def _chances(self, row: np.ndarray) -> np.ndarray:
        """(classes, cells). One channel stands for two classes: its absence, then its presence."""
        planes = self._planes(row[None])[0]
        if self._are_logits and self._compete:
            planes = np.exp(planes - planes.max(axis=0))
            planes /= planes.sum(axis=0)
        elif self._are_logits:
            planes = expit(planes)
        return np.vstack([1 - planes, planes]) if self._channels == 1 else planes

    def _belonging(self, chances: np.ndarray) -> np.ndarray:
        """(classes, cells): whether each class has each cell."""
        return np.arange(len(chances))[:, None] == chances.argmax(axis=0) if self._compete else chances > 0.5

    # Finding the regions, and following them.

    def found(
        self, outputs: np.ndarray, shape: tuple[int, ...], names: Sequence[str] | None, at: Sequence[float] | None
    ) -> Self:
        task, chances = copy.copy(self), self._chances(outputs)
        cells = chances.shape[1]  # a model that takes any size gives any
        heights = [one for low in range(1, isqrt(cells) + 1) if not cells % low for one in (low, cells // low)]
        height = min(heights, key=lambda one: abs(np.log(one**2 / cells * shape[1] / shape[0])))
        task._shape, task._grid, task.labels = shape, (height, cells // height), list(names) if names else None
        places, pointed = self._belonging(chances).reshape(-1, *task._grid), None
        if at is not None:
            cell = tuple(np.minimum(np.multiply(at[::-1], task._grid).astype(int), np.subtract(task._grid, 1)))
            pointed = int(chances.reshape(places.shape)[:, *cell].argmax())
            parts = ndimage.label(places[pointed])[0]
            places[pointed] &= parts == parts[cell]
        task = task._tied([Region.of(*one) for one in enumerate(places)], outputs)
        things = [kind for kind in task.present() if not task._is_background(kind)]
        if pointed is not None and pointed not in task.present():
            raise task.lacking("no class at that point")
        task.first = next(iter(things), -1) if pointed is None else pointed
        return task

    def usual(self, scores: np.ndarray) -> int:
        if self.first < 0:
            words = (
                "The model finds nothing in this picture but background. Give another picture, check model.scale and "
                "model.size, or name the background as the target."
            )
            raise InputError(words, "nothing_found", "model.scale", "model.size")
        return self.first

    def leading(self, scores: np.ndarray) -> Sequence[int]:
        """The background comes last, since it is sure in any picture."""
        return sorted(super().leading(scores), key=self._is_background)

    def _is_background(self, kind: int) -> bool:
        if self.labels:
            return bool(_BACKGROUND.fullmatch(self.labels[kind]))
        return kind == 0 and (self._compete or self._channels == 1)

    def _tied(self, regions: Sequence[Region], outputs: np.ndarray) -> Self:
        task = copy.copy(self)
        task._regions = regions
        task.identity = [self._reading, [(one.kind, digest(one.cells), digest(one.weights)) for one in regions]]
        task.here = task._means(self._chances(outputs))
        return task

    def _place(self, region: Region) -> np.ndarray:
        shares = np.zeros(self._grid, np.float32)
        shares.ravel()[region.cells] = region.weights
        return shares

    def followed(self, outputs: np.ndarray, carry: Carry | None) -> Self:
        def carried(region: Region) -> np.ndarray:
            assert carry
            place = _resized(self._place(region), self._shape, Image.Resampling.NEAREST) > 0
            moved = carry(place)
            return (
                self._place(region)
                if np.array_equal(moved, place)
                else _resized(moved, self._grid, Image.Resampling.BOX)
            )

        def met_again(region: Region) -> np.ndarray:
            """The class's own regions in this frame that touch it. If there are none, it stays."""
            parts = ndimage.label(belonging[region.kind].reshape(self._grid))[0]
            touching = np.isin(parts, parts.ravel()[region.cells]) & (parts > 0)
            return touching if touching.any() else self._place(region)

        belonging = np.empty(0) if carry else self._belonging(self._chances(outputs))
        moved = carried if carry else met_again
        return self._tied(
            [Region.of(one.kind, moved(one)) if one.cells.size else one for one in self._regions], outputs
        )

    # Scores.

    def _means(self, chances: np.ndarray) -> np.ndarray:
        sums = [(chances[kind].take(cells) * weights).sum(dtype=np.float64) for kind, cells, weights in self._regions]
        return np.divide(sums, [one.weights.sum(dtype=np.float64) or 1 for one in self._regions])

    def reduced(self, outputs: Any) -> np.ndarray:
        each = map(self._chances, as_array(outputs))
        if self._regions:
            return np.array(list(map(self._means, each)))
        return np.array([(one * (own := self._belonging(one))).sum(axis=1) / own.sum(axis=1).clip(1) for one in each])

    def logit(self, target: Target) -> Differentiable:
        return _MeanLogit(self, target)

    # Targets.

    def present(self) -> Sequence[int]:
        areas = [one.weights.sum() for one in self._regions[: max(2, self._channels)]]
        return [kind for kind in np.argsort(np.negative(areas), kind="stable").tolist() if areas[kind]]

    def outline(self, output: int) -> np.ndarray:
        return _resized(self._place(self._regions[output]), self._shape, Image.Resampling.BILINEAR) >= 0.5

    def rivals(self, scores: np.ndarray, own: int) -> list[Target]:
        others = [kind for kind in self.present() if kind != own and not self._is_background(kind)]
        large = [Target(kind) for kind in others if self._regions[kind].weights.sum() >= _SPECK * np.prod(self._grid)]
        return large[:2] or super().rivals(scores, own)

    def two(self, own: int) -> tuple[Self, int, int] | None:
        """Its largest part, and the largest other: of its own class if there is one, as the hardest to tell from it."""
        parts = []
        for kind in dict.fromkeys([own, *(one for one in self.present() if not self._is_background(one))]):
            numbers = ndimage.label(self._place(self._regions[kind]))[0]
            sizes = np.bincount(numbers.ravel())[1:]
            largest = [part for part in np.argsort(-sizes)[:2] if sizes[part] >= _SPECK * numbers.size]
            parts += [Region.of(kind, numbers == part + 1) for part in largest]
        if len(parts) < 2 or parts[0].kind != own:
            return None
        task = copy.copy(self)
        task._regions, task.identity, task.here = [*self._regions, *parts[:2]], [self.identity, own], None
        task.labels = [self.label(self.labels, one.kind, 2) for one in task._regions]
        return task, len(self._regions), len(self._regions) + 1


class _MeanLogit(NamedTuple):
    """Over a region, as in Seg-Grad-CAM (Vinogradova et al., 2020). A mean probability has a slope only at its rim."""

    task: Masks
    target: Target

    def of(self, rows: Any) -> Any:
        task, (output, sign, against), library = *self, library_of(rows)

        def mean(kind: int, cells: np.ndarray, weights: np.ndarray) -> Any:
            own = task._planes(rows)[:, kind if task._channels > 1 else 0][:, cells]
            logits = own if task._are_logits else log_odds(own, 1 - own, library)
            shares = weights / (weights.sum() or 1) * (-1 if task._channels == 1 and not kind else 1)
            return logits @ (rows.new_tensor(shares) if hasattr(rows, "new_tensor") else shares)

        return sign * (mean(*task._regions[output]) - (0 if against is None else mean(*task._regions[against])))
