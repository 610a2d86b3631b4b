"""The frames that an experiment walks along."""

from collections.abc import Callable
from dataclasses import dataclass
from math import prod

import numpy as np

from semcont.core import memory
from semcont.core.errors import InputError, Note
from semcont.core.files import MB
from semcont.core.limits import limits
from semcont.core.preprocessing import Form

MAX_FRAMES = 1001
MAX_RUN_BYTES = 2048 * MB
_LARGE = 1024**2  # places in a map. Above it, not even a default run fits in MAX_RUN_BYTES
_CONTROLS = 2  # maps that every frame gets
_WORKING_BYTES = 300  # per value of one map, to measure its distances


@dataclass(frozen=True)
class Series:
    frames: np.ndarray  # float32, the reference first
    thetas: np.ndarray
    axis: str  # what theta measures
    window: float | None = None  # beyond this distance from the first theta, the variation turns back
    changes_class: bool = False
    destination: str | None = None  # the label that a class-changing series ends in, where it is known
    notes: tuple[str, ...] = ()
    maps: tuple[tuple[str, np.ndarray], ...] = ()  # that the user computed elsewhere, under her names
    render: Callable[[float], np.ndarray] | None = None  # the frame at any theta; None if they are ready-made
    by_edits: bool = False  # nothing lies between its frames, as with the edits of a sentence
    # From a place on the reference's map, as booleans, and a theta, to where it then is. None if that is not known.
    carry: Callable[[np.ndarray, float], np.ndarray] | None = None
    subject: np.ndarray | None = None  # if one thing in the scene is varied: its place on each frame's map, as booleans


def reported(subject: str, change: Note) -> Note:
    """A change to an input, such as "turned grey", as a sentence that keeps its code."""
    return Note(f"{subject} {change}.", change.code, *change.settings)


def check_count(frames: int) -> None:
    if frames > MAX_FRAMES:
        raise InputError(f"A series may have at most {MAX_FRAMES} frames. Use fewer.", "too_many_frames")


def _bytes(form: Form, maps: int, repeats: int) -> tuple[int, int]:
    """A run's memory for each frame, and its fixed memory. It has `maps` for each frame, and `repeats` more in all."""
    places = prod(form.map_shape)
    return 4 * prod(form.frame_shape) + 8 * places * (maps + _CONTROLS), places * (8 * repeats + _WORKING_BYTES)


def _limit(form: Form) -> int:
    if shared := limits():  # scoring and saving take as much again, and the model the rest
        return min(MAX_RUN_BYTES, shared.job_mb * MB // 3)
    return max(MAX_RUN_BYTES, memory.usable() // 3) if prod(form.map_shape) > _LARGE else MAX_RUN_BYTES


def spare_frames(frames: int, form: Form, maps: int, repeats: int) -> int:
    """How many more frames fit in memory beside the series, each with one map."""
    per_frame, besides = _bytes(form, maps, repeats)
    return (_limit(form) - frames * per_frame - besides) // (4 * prod(form.frame_shape) + 8 * prod(form.map_shape))


def check_length(frames: int, form: Form, maps: int = 1, repeats: int = 0) -> None:
    """Refuse a run that would not fit in memory."""
    check_count(frames)
    per_frame, besides = _bytes(form, maps, repeats)
    if (needed := frames * per_frame + besides) <= (limit := _limit(form)):
        return
    most = (limit - besides) // per_frame
    remedy = f"at most {most} frames, fewer explainers or maps" if most > 1 else "fewer explainers, maps or seeds"
    size = "x".join(map(str, reversed(form.map_shape)))
    if (setting := getattr(form, "size_setting", None)) is None:  # its shapes are only the largest that may come
        raise InputError(f"{frames} frames and their maps may not fit in memory. Use {remedy}.", "run_too_large")
    raise InputError(
        f"{frames} frames of {size} and their maps would take {needed // MB:,} MB of memory, and the "
        f"limit is {limit // MB:,} MB. Use {remedy}, or a smaller {setting}.",
        "run_too_large",
        setting,
    )
