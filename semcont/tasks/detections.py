"""The ways in which detectors lay out their candidate boxes. docs/detectors.md lists them."""

import re
from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from semcont.core.errors import InputError
from semcont.core.locating import log_odds
from semcont.core.runtime import library_of
from semcont.core.task import Outputs, Shapes, unknown_layout

_UNNAMED = 1000  # classes, of a list that tells only each box's own
_NEARLY_ALL = 0.98


def _called(pattern: str, names: Sequence[str]) -> list[str]:
    return [name for name in names if re.search(pattern, name, re.IGNORECASE)]


def parts_in(shapes: Shapes, is_told: bool) -> list[str]:
    """The boxes, their scores and perhaps their classes; or one table that holds all that. Empty if there are none."""
    fours = [name for name, shape in shapes.items() if len(shape) == 2 and shape[1] == 4]
    for boxes in _called("box|loc", fours) or fours:
        beside = [name for name, shape in shapes.items() if name != boxes and shape[:1] == shapes[boxes][:1]]
        columns, tables = ([name for name in beside if len(shapes[name]) == axes] for axes in (1, 2))
        scores, classes = _called("score|conf", columns), _called("label|class", columns)
        if scores and classes:
            return [boxes, scores[0], classes[0]]
        if found := _called("score|conf|logit|prob", [*tables, *columns]) or (beside if len(beside) == 1 else []):
            return [boxes, found[0]]
    tables = [name for name, shape in shapes.items() if len(shape) == 2 and min(shape) > 4]
    is_plain = all(len(shape) > 1 for shape in shapes.values())  # else there may be a classifier's scores too
    return [name for name in tables if is_told or (is_plain and max(shapes[name]) >= 3 * min(shapes[name]))][:1]


class Layout:
    """Each method takes one input's row of outputs."""

    classes: int
    background: int | None = None  # the class that stands for no object
    threshold = 0.5  # of a detection, as its makers have it
    overlap = 1.0  # of two boxes of a class, beyond which they are one object. 1 where it gives each only once
    from_centre = False  # a box is its centre and its size, and else two corners
    in_pixels: bool | None = None  # if None, each row tells

    def __init__(self, outputs: Outputs) -> None:
        self._shapes = list(outputs.shapes.values())

    def _part(self, row: Any, number: int) -> Any:
        start = sum(map(prod, self._shapes[:number]))
        return row[start : start + prod(self._shapes[number])].reshape(self._shapes[number])

    def _boxes(self, row: np.ndarray) -> np.ndarray:
        return self._part(row, 0)

    def _read_boxes(self, outputs: Outputs, from_centre: bool | None) -> None:
        """Offsets from anchors, which only their makers' code can decode, are as often negative as not."""
        boxes = np.concatenate([self._boxes(row) for row in outputs.raw])
        are_corners = (boxes[:, 2:] >= boxes[:, :2]).all(axis=1).mean() > _NEARLY_ALL
        self.from_centre = not are_corners if from_centre is None else from_centre
        if self.from_centre and (boxes >= 0).all(axis=1).mean() < 0.75:
            raise unknown_layout(
                outputs.shapes, "Its boxes seem to be offsets from anchors. Export it with its decoding."
            )
        self.in_pixels = bool(np.quantile(boxes, 0.9) > 2)

    def corners(self, row: np.ndarray, shape: tuple[int, ...], picks: Any) -> np.ndarray:
        """(picks, 4): left, top, right and bottom, in shares of a frame of this shape."""
        boxes = self._boxes(row)[picks]
        if self.from_centre:
            boxes = np.hstack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2])
        in_pixels = self._boxes(row).max() > 2 if self.in_pixels is None else self.in_pixels
        return (boxes / np.tile(shape[::-1], 2) if in_pixels else boxes).clip(0, 1)

    def confidences(self, row: np.ndarray, kinds: Any) -> np.ndarray:
        """(candidates, kinds)."""
        raise NotImplementedError

    def likeliest(self, row: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each candidate's class, and the confidence in that."""
        kinds = np.array([kind for kind in range(self.classes) if kind != self.background])
        every = self.confidences(row, slice(None))[:, kinds]
        return kinds[every.argmax(axis=1)], every.max(axis=1)

    def log_odds(self, row: Any, candidate: int, kind: int) -> Any:
        """Of one confidence, in NumPy or torch."""
        raise NotImplementedError


class Apart(Layout):
    """Boxes, and a table of their scores: SSD and DETR."""

    def __init__(self, outputs: Outputs) -> None:
        super().__init__(outputs)
        self._shapes[1] = self._shapes[1][0], prod(self._shapes[1][1:])
        self.classes, is_detr = self._shapes[1][1], "pred_boxes" in outputs.shapes
        self._read_boxes(outputs, True if is_detr else None)
        self.overlap = 1 if is_detr else 0.45
        scores = np.concatenate([self._part(row, 1) for row in outputs.raw])
        self._are_logits = is_detr or scores.min() < 0 or scores.max() > 1.001
        # Nearly every candidate is no object, so such a class wins nearly all.
        wins = {end: (scores.argmax(axis=1) == end).mean() for end in (0, self.classes - 1)}
        if is_detr and outputs.named:
            self.background = self.classes - 1 if self.classes > outputs.named else None
        elif not self._are_logits:
            compete = self.classes > 1 and np.allclose(scores.sum(axis=1), 1, atol=0.03)
            self.background = max(wins, key=wins.__getitem__) if compete else None
        elif self.classes > 1 and (is_detr or np.median(scores.max(axis=1)) > 0):
            self.background = next((end for end in wins if wins[end] > 0.5), None)

    def confidences(self, row: np.ndarray, kinds: Any) -> np.ndarray:
        scores = self._part(row, 1)
        if not self._are_logits:
            return scores[:, kinds]
        return expit(scores[:, kinds]) if self.background is None else softmax(scores, axis=1)[:, kinds]

    def log_odds(self, row: Any, candidate: int, kind: int) -> Any:
        scores, library = self._part(row, 1)[candidate], library_of(row)
        if self.background is None:
            return scores[kind] if self._are_logits else log_odds(scores[kind], 1 - scores[kind], library)
        weights = library.exp(scores - scores.max()) if self._are_logits else scores
        return log_odds(weights[kind], weights[:kind].sum() + weights[kind + 1 :].sum(), library)


class Yolo(Layout):
    """One table. YOLOv5 has a row for each candidate, with an objectness. YOLOv8 and later have a column, and none."""

    threshold = 0.25

    def __init__(self, outputs: Outputs) -> None:
        super().__init__(outputs)
        (shape,), named = self._shapes, outputs.named
        self._in_columns, width = shape[0] < shape[1], min(shape)
        self._read_boxes(outputs, True)
        self._has_objectness = not self._in_columns and (named != width - 4 if named else bool(self.in_pixels))
        self._start = 4 + self._has_objectness
        # Further columns hold masks or key points. A single one is an angle.
        self.classes = named if named and named < width - self._start else width - self._start
        self.overlap = 0.45 if self._has_objectness else 0.7 if self._in_columns else 1
        scores = np.array([self._table(row)[:, 4 : self._start + self.classes] for row in outputs.raw])
        if not self.classes or scores.min() < 0 or scores.max() > 1.001 or width - self._start - self.classes == 1:
            raise unknown_layout(outputs.shapes, "Its table does not hold upright boxes and then confidences.")

    def _table(self, row: Any) -> Any:
        return self._part(row, 0).T if self._in_columns else self._part(row, 0)

    def _boxes(self, row: np.ndarray) -> np.ndarray:
        return self._table(row)[:, :4]

    def confidences(self, row: Any, kinds: Any) -> np.ndarray:
        table = self._table(row)
        own = table[:, self._start : self._start + self.classes][:, kinds]
        return own * table[:, 4:5] if self._has_objectness else own

    def log_odds(self, row: Any, candidate: int, kind: int) -> Any:
        confidence = self.confidences(row, [kind])[candidate, 0]
        return log_odds(confidence, 1 - confidence, library_of(row))


class Listed(Layout):
    """What is left after a model's own suppression: for each box its corners, one score and one class."""

    def __init__(self, outputs: Outputs) -> None:
        super().__init__(outputs)
        self.classes, self._named_shapes = len(outputs.labels() or ()) or outputs.named or _UNNAMED, outputs.shapes
        self._is_tensorflows = "detection_boxes" in outputs.shapes  # whose y comes before its x
        self.threshold = 0.5 if self._shapes[1:] else Yolo.threshold

    def _columns(self, row: Any) -> tuple[Any, Any, Any]:
        """The boxes, the scores and the classes. YOLOv7 puts the picture's number first."""
        if self._shapes[1:]:
            return self._part(row, 0), self._part(row, 1), self._part(row, 2)
        table = self._part(row, 0)
        return (
            (table[:, :4], table[:, 4], table[:, 5])
            if table.shape[1] == 6
            else (table[:, 1:5], table[:, 6], table[:, 5])
        )

    def _boxes(self, row: np.ndarray) -> np.ndarray:
        boxes = self._columns(row)[0]
        return boxes[:, [1, 0, 3, 2]] if self._is_tensorflows else boxes

    def confidences(self, row: np.ndarray, kinds: Any) -> np.ndarray:
        _, scores, classes = self._columns(row)
        return scores[:, None] * (classes[:, None] == kinds)

    def likeliest(self, row: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        _, scores, classes = self._columns(row)
        if (classes % 1).any() or scores.max() > 1.001:
            raise unknown_layout(
                self._named_shapes, "Its list does not hold boxes, scores and classes in a known order."
            )
        if (highest := int(classes.max())) >= self.classes:
            words = (
                f"The model gives the class {highest}, and has only {self.classes} labels. Give one for each from 0."
            )
            raise InputError(words, "label_count")
        return classes.astype(int).clip(0), scores

    def log_odds(self, row: Any, candidate: int, kind: int) -> Any:
        confidence = self._columns(row)[1][candidate]
        return log_odds(confidence, 1 - confidence, library_of(row))


def layout_of(outputs: Outputs) -> Layout:
    first, *others = outputs.shapes.values()
    if others:
        return (Listed if others[1:] else Apart)(outputs)
    is_listed = first[1] in (6, 7) and not (outputs.raw.reshape(-1, first[1])[:, 5] % 1).any()
    return (Listed if is_listed else Yolo)(outputs)
