"""How alike two maps of one input are, as she sees them: on the input as she gave it, where both models see it."""

from typing import cast

import numpy as np
from PIL import Image

from semcont.core.drawing import Picture, unpacked
from semcont.core.plots import Lines
from semcont.core.thumbnails import resized
from semcont.questions.choose.record import Panel
from semcont.verdict.merit import correlation, fidelity

ALIKE = 0.8  # below it, a map has changed
_CELLS = 32  # along a side. Finer grain, as a gradient has, differs between any two networks and tells her nothing
_SAME_INPUT = 0.97  # the correlation between two drawings of it
_LEAST_SHARED = 0.05  # of the input's area
_WHOLE = (0.0, 0.0, 1.0, 1.0)


def likeness(before: Panel, after: Panel, is_signed: bool) -> float | None:
    """From -1 to 1. None if the two do not show the same input in the same place."""
    if not (before.is_wide or after.is_wide):
        return _of_pictures(before, after)
    if before.frame or after.frame:
        return _of_lines(before, after)
    return (_of_words if before.words or after.words else _of_columns)(before, after, is_signed)


def _of_lines(before: Panel, after: Panel) -> float | None:
    if not (before.marks and before.marks == after.marks and before.names == after.names):
        return None
    drawings = (cast(Lines, unpacked(vars(one))) for one in (before, after))
    size = _CELLS, len(before.names)
    ours, theirs = ([resized(cast(np.ndarray, part), size) for part in (one.heights, one.values)] for one in drawings)
    return correlation(ours[1], theirs[1]) if correlation(ours[0], theirs[0]) >= _SAME_INPUT else None


def _of_columns(before: Panel, after: Panel, is_signed: bool) -> float | None:
    """A column that only one model takes has no weight in the other."""
    old, new = (dict(zip(one.names, one.shown, strict=True)) for one in (before, after))
    if not (shared := old.keys() & new.keys()) or any(old[name] != new[name] for name in shared):
        return None
    weights = (dict(zip(one.names, one.values, strict=True)) for one in (before, after))
    ours, theirs = (
        np.array([one.get(name, 0 if is_signed else min(one.values())) for name in old | new]) for one in weights
    )
    return _of_weights(ours, theirs, is_signed)


def _of_words(before: Panel, after: Panel, is_signed: bool) -> float | None:
    shared = min(len(before.words), len(after.words))  # a model may cut a long text short
    if not shared or [one.word for one in before.words[:shared]] != [one.word for one in after.words[:shared]]:
        return None
    return _of_weights(np.array(before.values[:shared]), np.array(after.values[:shared]), is_signed)


def _of_weights(ours: np.ndarray, theirs: np.ndarray, is_signed: bool) -> float | None:
    # About zero, as their colours are. Else two words of nearly equal weight would be opposite if they swapped places.
    return fidelity(ours, theirs) if is_signed and ours.any() and theirs.any() else correlation(ours, theirs)


def _of_pictures(before: Panel, after: Panel) -> float | None:
    boxes = np.array([before.seen or _WHOLE, after.seen or _WHOLE]).clip(0, 1)
    start, end = boxes[:, :2].max(axis=0), boxes[:, 2:].min(axis=0)
    if (end - start).clip(0).prod() < _LEAST_SHARED:
        return None
    box = np.concatenate([start, end])
    ours, theirs = (cast(Picture, unpacked(vars(one))) for one in (before, after))
    # A model may take another stretch of a sound, and a run keeps only the model's own crop.
    if correlation(_coarse(_grey(ours), box), _coarse(_grey(theirs), box)) < _SAME_INPUT:
        return None
    return correlation(_coarse(ours.values, box), _coarse(theirs.values, box))


def _grey(picture: Picture) -> np.ndarray:
    return np.asarray(Image.fromarray((255 * picture.pixels).round().astype(np.uint8)).convert("L"))


def _coarse(plane: np.ndarray | None, box: np.ndarray) -> np.ndarray:
    """The part within the `box`, which is in shares."""
    image = Image.fromarray(np.asarray(plane, np.float32))
    # Only whole pixels, since one on the rim is partly of what the model does not see.
    start, end = np.ceil(box[:2] * image.size - 1e-6), np.floor(box[2:] * image.size + 1e-6)
    left, top, right, bottom = map(int, (*start, *np.maximum(end, start + 1)))
    part = image.crop((left, top, right, bottom))
    return np.asarray(part.resize((_CELLS, _CELLS), Image.Resampling.BILINEAR), np.float64)
