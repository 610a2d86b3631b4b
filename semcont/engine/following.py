"""Following a detector's objects, or a segmenter's regions, along a series."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from semcont.core.digests import digest
from semcont.core.locating import Locating
from semcont.core.model import Model
from semcont.core.series import Series


def along(model: Model, series: Series, at: Sequence[float] | None = None) -> tuple[Model, Series]:
    """The model for this series. It knows each frame, and any that the series which is returned renders later."""
    model = model.about(series.frames[0], at)
    if not isinstance(first := model.task, Locating):
        return model, series
    tied, carry, render = dict(model.tied), series.carry, series.render

    def follow(frame: np.ndarray, theta: float, before: Locating) -> Locating:
        # From the reference wherever the motion is known, so that the step count changes nothing.
        if (name := digest(frame)) not in tied:
            outputs = model.unreduced(frame)
            tied[name] = (
                first.followed(outputs, lambda place: carry(place, theta)) if carry else before.followed(outputs, None)
            )
        return tied[name]

    def rendered(theta: float) -> np.ndarray:
        assert render
        follow(frame := render(theta), theta, first)
        return frame

    last = first
    for frame, theta in zip(series.frames, series.thetas, strict=True):
        last = follow(frame, theta, last)
    return model.replaced(tied=tied), replace(series, render=rendered if render else None)


def outline_on(model: Model, frame: np.ndarray, output: int) -> np.ndarray | None:
    """Where a target is on a frame's map, if it has a place."""
    task = model.at(frame).task
    return task.outline(output) if isinstance(task, Locating) else None


def places_along(model: Model, frames: np.ndarray, output: int) -> dict[str, Any]:
    """The fields of a `Trace` that tell where things are."""
    tasks = [task for frame in frames if isinstance(task := model.at(frame).task, Locating)]
    places: dict[str, list[Any]] = {
        "outlines": [task.outline(output) for task in tasks],
        "boxes": [task.boxes for task in tasks],
    }
    return {name: np.array(each) for name, each in places.items() if each and each[0] is not None}
