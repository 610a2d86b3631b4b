"""The frames that an experiment walks along."""

from dataclasses import dataclass, field

import numpy as np

from semcont.errors import InputError

MAX_FRAMES = 1001
MAX_SERIES_PIXELS = 120_000_000


@dataclass(frozen=True)
class Series:
    frames: np.ndarray  # (N, H, W, C) float32 in 0..1, the reference first
    thetas: np.ndarray
    axis: str  # what theta measures
    window: float | None = None  # beyond this distance from the first theta, the variation turns back
    changes_class: bool = False
    destination: str | None = None  # the label that a class-changing series ends in, where it is known
    notes: tuple[str, ...] = ()
    maps: dict[str, np.ndarray] = field(default_factory=dict)  # that the user computed elsewhere, by name


def check_length(frames: int, size: tuple[int, int]) -> None:
    most = min(MAX_FRAMES, MAX_SERIES_PIXELS // (size[0] * size[1]))
    if frames > most:
        raise InputError(
            f"A series may have at most {most} frames at this model's size of {size[1]}x{size[0]}. Use fewer."
        )
