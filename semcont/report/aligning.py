"""A moving series turned back into the reference's frame: does the explanation follow the object?"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import ndimage

from semcont.core.trace import Trace
from semcont.verdict.distances import is_flat

_ENOUGH_FOR_A_MEAN = 50  # frames


def can_align(trace: Trace) -> bool:
    kind = trace.modality.variations.get(trace.request.variation or "")
    return kind is not None and bool(kind.moves)


def _places(trace: Trace, frames: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each frame: where each of the reference's pixels has gone, and whether it is still in view."""
    warp = trace.modality.variations[str(trace.request.variation)].parse(trace.request.settings)
    size = trace.modality.map_shape(trace.frames[0])
    centre = (np.array(size)[:, None] - 1) / 2
    pixels = np.indices(size).reshape(len(size), -1) - centre
    for theta in trace.thetas[frames]:
        matrix, offset = warp.motion(theta, size)
        places = np.linalg.inv(matrix) @ (pixels - offset[:, None])
        yield (places + centre).reshape(-1, *size), (np.abs(places) <= centre + 0.5).all(axis=0).reshape(size)


def _sample(plane: np.ndarray, places: np.ndarray) -> np.ndarray:
    return ndimage.map_coordinates(plane, places, order=1, mode="nearest")


def moved_back(trace: Trace, index: int) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """A frame and its maps. What has left the view is grey, and its map as near zero as the map gets."""
    places, seen = next(_places(trace, np.array([index])))
    planes = [np.where(seen, _sample(plane, places), 0.5) for plane in np.moveaxis(trace.frames[index], -1, 0)]
    maps = {}
    for name, stack in trace.maps.items():
        own = stack[index]
        maps[name] = np.where(seen, _sample(own, places), np.clip(0, own.min(), own.max()))
    return np.stack(planes, axis=-1), maps


def aligned(trace: Trace) -> Trace:
    """The trace with every frame and map moved back. It is for display, and is never scored."""
    frames, maps = np.empty_like(trace.frames), {name: np.empty_like(stack) for name, stack in trace.maps.items()}
    for index in range(len(frames)):
        frames[index], moved = moved_back(trace, index)
        for name, values in moved.items():
            maps[name][index] = values
    outlines = None if trace.outlines is None else trace.outlines[[0] * len(frames)]
    return replace(trace, frames=frames, maps=maps, outlines=outlines)


def following(trace: Trace, maps: np.ndarray, used: np.ndarray) -> tuple[float, float] | None:
    """The maps' mean correlation with the reference's, over what stays in view: aligned, then as they are."""
    frames = np.flatnonzero(used)[:: 1 + used.sum() // _ENOUGH_FOR_A_MEAN]
    found = []
    for index, (places, seen) in zip(frames, _places(trace, frames), strict=True):
        rows = [plane[seen] for plane in (maps[0], _sample(maps[index], places), maps[index])]
        if seen.any() and not any(map(is_flat, rows)):
            found.append(np.corrcoef([(row - row.min()) / np.ptp(row) for row in rows])[0, 1:])
    return tuple(np.mean(found, axis=0).tolist()) if found else None
