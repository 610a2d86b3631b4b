"""Object detection. The targets are the objects in the reference.

As in D-RISE (Petsiuk et al., 2021), an object's score in an altered picture is that of the candidate box that is most
like it: the overlap of the two, times the candidate's confidence in the object's class. No threshold comes before that.
"""

import copy
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from semcont.core.errors import InputError
from semcont.core.locating import FLOOR, Carry, Locating
from semcont.core.runtime import as_array, library_of
from semcont.core.task import Differentiable, Outputs, Shapes, Target, finite
from semcont.tasks.detections import Layout, layout_of, parts_in
from semcont.verdict.terms import Terms, percent

_MOST = 100  # objects
_SAME_PLACE, _STILL_THERE = 0.2, 0.1  # the overlap and the confidence with which a box is taken for an object's new one
_MIXED, _NEARLY = 16, 0.5  # candidates in a gradient, and the share of the best one's likeness that they need
_APART = 0.1  # of the smaller box, that two may share


def _shared(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The area that each of the first boxes shares with each of the second, and their own."""
    left, top, right, bottom = first.T[:, :, None]
    across = (np.minimum(right, second[:, 2]) - np.maximum(left, second[:, 0])).clip(0)
    down = (np.minimum(bottom, second[:, 3]) - np.maximum(top, second[:, 1])).clip(0)
    return across * down, (right - left) * (bottom - top), np.prod(second[:, 2:] - second[:, :2], axis=1)


def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(first, second): intersection over union."""
    shared, own, other = _shared(first, second)
    return shared / np.maximum(own + other - shared, 1e-12)


class Boxes(Locating):
    name = "boxes"
    terms = Terms("object", "confidence", "score", "another object", are_log_odds=True)
    has_own_targets = True
    boxes: np.ndarray
    _kinds: np.ndarray  # each object's class
    _names: Sequence[str] | None = None  # of the classes

    @classmethod
    def select(cls, shapes: Shapes, plane: tuple[int, ...], is_told: bool) -> Sequence[str]:
        return parts_in(shapes, is_told) if plane else ()

    def fitted(self, outputs: Outputs) -> Self:
        finite(outputs.raw)
        self._layout: Layout = layout_of(outputs)
        self._threshold = self._threshold or self._layout.threshold
        self.background, self.identity = self._layout.background, self._threshold
        return self

    # Finding the objects, and following them.

    def found(
        self, outputs: np.ndarray, shape: tuple[int, ...], names: Sequence[str] | None, at: Sequence[float] | None
    ) -> Self:
        task, (kinds, confidences) = copy.copy(self), self._layout.likeliest(outputs)
        task._names, task._shape = names if self.here is None else self._names, shape
        order = np.argsort(-confidences, kind="stable")[: np.count_nonzero(confidences >= self._threshold)]
        boxes = self._layout.corners(outputs, shape, order)
        if not (kept := self._thinned(boxes, kinds[order])):
            best = f"{task._name(kinds[confidences.argmax()])} at {percent(confidences.max())}"
            words = (
                f"The model detects nothing in this picture. Its best guess is {best}, and a detection needs "
                f"{self._threshold:.0%}. Give another picture, check model.scale, or lower model.threshold."
            )
            raise InputError(words, "nothing_found", "model.threshold", "model.scale")
        task._kinds, seen, task.labels = kinds[order[kept]], Counter[str](), []
        for name in map(task._name, task._kinds):
            seen[name] += 1
            task.labels.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
        task = task._tied(boxes[kept], outputs)
        task.first = 0 if at is None else task._object_at(at)
        return task

    def _name(self, kind: int) -> str:
        is_alone = self._layout.classes - (self.background is not None) == 1
        return self._names[kind] if self._names else "object" if is_alone else f"class {kind}"

    def _thinned(self, boxes: np.ndarray, kinds: np.ndarray) -> list[int]:
        """Non-maximum suppression within each class. The surest come first."""
        kept, left = list[int](), np.flatnonzero((boxes[:, 2:] > boxes[:, :2]).all(axis=1))
        while left.size and len(kept) < _MOST:
            kept.append(best := left[0])
            is_same = (overlaps(boxes[left], boxes[[best]])[:, 0] > self._layout.overlap) & (kinds[left] == kinds[best])
            left = left[1:][~is_same[1:]]
        return kept

    def _tied(self, boxes: np.ndarray, outputs: np.ndarray) -> Self:
        task = copy.copy(self)
        task.boxes, task.identity = boxes.astype(np.float64), [self._kinds.tolist(), boxes.round(5).tolist()]
        task.here = np.array([likeness for _, likeness in task._matches(outputs)])
        return task

    def _object_at(self, point: Sequence[float]) -> int:
        """The smallest, since it may lie within another."""
        is_on = (self.boxes[:, :2] <= point).all(axis=1) & (point <= self.boxes[:, 2:]).all(axis=1)
        if not is_on.any():
            raise self.lacking("no object at that point")
        return int(np.where(is_on, np.prod(self.boxes[:, 2:] - self.boxes[:, :2], axis=1), np.inf).argmin())

    def followed(self, outputs: np.ndarray, carry: Carry | None) -> Self:
        """Each object takes the model's box near where it should be. If there is none, it stays there."""
        expected = np.array([self._carried(box, carry) for box in self.boxes]) if carry else self.boxes
        task = self._tied(expected, outputs)
        return self._tied(
            np.array([task._detected(outputs, *one) for one in enumerate(task._matches(outputs))]), outputs
        )

    def _detected(self, outputs: np.ndarray, number: int, match: tuple[int, float]) -> np.ndarray:
        """The box that the model would report for an object: the surest that suppresses its best candidate."""
        (candidate, likeness), own, kind = match, self.boxes[number], self._kinds[number]
        boxes, confidences = self._layout.corners(outputs, self._shape, ...), self._layout.confidences(outputs, [kind])
        if (
            not likeness
            or confidences[candidate, 0] < _STILL_THERE
            or likeness < _SAME_PLACE * confidences[candidate, 0]
        ):
            return own
        alike = np.r_[candidate, np.flatnonzero(overlaps(boxes[[candidate]], boxes)[0] > self._layout.overlap)]
        is_its_own = overlaps(own[None], boxes[alike])[0] >= overlaps(
            self.boxes[self._kinds == kind], boxes[alike]
        ).max(0)
        return boxes[alike[(confidences[alike, 0] * is_its_own).argmax()]]

    def _carried(self, box: np.ndarray, carry: Carry) -> np.ndarray:
        """By way of the oval within it, since the box around a turned box is far too large."""
        down, across = ((np.arange(side) + 0.5) / side for side in self._shape)
        (x, y), (width, height) = (box[:2] + box[2:]) / 2, (box[2:] - box[:2]) / 2 + 0.5 / np.array(self._shape[::-1])
        oval = ((down[:, None] - y) / height) ** 2 + ((across - x) / width) ** 2 <= 1
        if np.array_equal(moved := carry(oval), oval):
            return box
        rows, columns = (np.flatnonzero(moved.any(axis=axis)) for axis in (1, 0))
        if not rows.size:  # it has left the frame
            return np.zeros(4)
        return np.array([columns[0], rows[0], columns[-1] + 1, rows[-1] + 1]) / np.tile(self._shape[::-1], 2)

    # Scores.

    def _candidates(self, row: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each object, some candidates, and how much each is like it."""
        kinds, found = np.unique(self._kinds), [(np.zeros(1, int), np.zeros(1))] * len(self._kinds)
        for kind, confidences in zip(kinds, self._layout.confidences(row, kinds).T, strict=True):
            if (picks := np.flatnonzero(confidences > FLOOR / 10)).size:
                objects = np.flatnonzero(self._kinds == kind)
                near = overlaps(self.boxes[objects], self._layout.corners(row, self._shape, picks))
                # A candidate counts only for the object that it overlaps most, so that no neighbour stands in.
                likeness = near * (near == near.max(axis=0)) * confidences[picks]
                for number, own in zip(objects, likeness, strict=True):
                    found[number] = picks, own
        return found

    def _matches(self, row: np.ndarray) -> list[tuple[int, float]]:
        """The best of those."""
        return [(int(picks[own.argmax()]), float(own.max())) for picks, own in self._candidates(row)]

    def reduced(self, outputs: Any) -> np.ndarray:
        rows = as_array(outputs)
        if np.isnan(rows.sum()):
            finite(rows)
        if self.here is not None:
            return np.array([[likeness for _, likeness in self._matches(row)] for row in rows])
        highest = np.zeros((len(rows), self._layout.classes))
        for own, row in zip(highest, rows, strict=True):
            np.maximum.at(own, *self._layout.likeliest(row))
        return highest

    def logit(self, target: Target) -> Differentiable:
        return _Confidence(self, target)

    # Targets.

    def leading(self, scores: np.ndarray) -> Sequence[int]:
        return [one for one in super().leading(scores) if self.here is not None or one != self.background]

    def label(self, labels: Sequence[str] | None, target: Target | int, count: int) -> str:
        return super().label(labels or [f"class {kind}" for kind in range(count)], target, count)

    def present(self) -> Sequence[int]:
        return range(len(self.boxes))

    def outline(self, output: int) -> np.ndarray:
        left, top, right, bottom = (self.boxes[output] * np.tile(self._shape[::-1], 2)).round().astype(int)
        place = np.zeros(self._shape, bool)
        place[top:bottom, left:right] = True
        return place

    def _others(self, own: int) -> list[int]:
        """Those that lie apart from it. One of its own class comes first, as the hardest to tell from it."""
        assert self.here is not None
        shared, area, areas = _shared(self.boxes[[own]], self.boxes)
        is_apart = (shared < _APART * np.minimum(area, areas))[0] & (self.here >= _STILL_THERE)
        return sorted(np.flatnonzero(is_apart).tolist(), key=lambda other: self._kinds[other] != self._kinds[own])

    def rivals(self, scores: np.ndarray, own: int) -> list[Target]:
        return [Target(other) for other in self._others(own)[:2]] or super().rivals(scores, own)

    def two(self, own: int) -> tuple[Self, int, int] | None:
        return next(((self, own, other) for other in self._others(own)), None)


class _Confidence(NamedTuple):
    """The log-odds of an object's class. The overlap is at its peak, where it has no slope.

    It is a mean over the best candidates, since the gradient of the very best would jump whenever another overtakes it.
    """

    task: Boxes
    target: Target

    def of(self, rows: Any) -> Any:
        task, (output, sign, against) = self

        def own(row: Any, number: int) -> Any:
            picks, likeness = task._candidates(as_array(row))[number]
            best = np.argsort(-likeness, kind="stable")[:_MIXED]
            weights = (likeness[best] - _NEARLY * likeness[best[0]]).clip(0)
            shares = (weights / (weights.sum() or 1)).tolist()
            odds = (task._layout.log_odds(row, int(picks[one]), int(task._kinds[number])) for one in best)
            return sum(share * one for share, one in zip(shares, odds, strict=True))

        each = [own(row, output) - (0 if against is None else own(row, against)) for row in rows]
        return sign * library_of(rows).stack(each)
