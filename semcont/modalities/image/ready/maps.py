"""Maps that the user computed elsewhere, brought to the frames as the model sees them."""

from pathlib import Path

import numpy as np

from semcont.core.errors import InputError
from semcont.core.files import MAX_ARCHIVE_BYTES, check_file
from semcont.modalities.image.canvas import Canvas, Fit, resize
from semcont.modalities.image.ready.arrays import Stored, arrays_in

MAX_GIVEN = 32  # explainers whose maps come with a series


def maps_among(arrays: dict[str, Stored]) -> dict[str, Stored]:
    return {key[len("map_") :]: array for key, array in arrays.items() if key.lower().startswith("map_")}


def maps_in(path: Path) -> dict[str, Stored]:
    check_file(path, "file of maps", MAX_ARCHIVE_BYTES)
    arrays = arrays_in(path)
    unmarked = {key: array for key, array in arrays.items() if key.lower() not in ("frames", "thetas", "theta")}
    if not unmarked:
        raise InputError(f"'{path.name}' holds no maps. Save them in it as map_NAME.", "no_maps")
    return maps_among(arrays) or unmarked


def as_plane(values: np.ndarray, size: tuple[int, ...] = ()) -> np.ndarray | None:
    """One map as (H, W), with colours summed, and bands too if it has this `size`. None if it is no such thing."""
    values = values.squeeze()
    if values.ndim == 3 and (values.shape[2] == 3 or values.shape[:2] == size):
        values = values.sum(axis=2, dtype=np.float64)
    elif values.ndim == 3 and (values.shape[0] == 3 or values.shape[1:] == size):
        values = values.sum(axis=0, dtype=np.float64)
    return values.astype(np.float64) if values.ndim == 2 and values.dtype.kind in "buif" else None


def enlarge(plane: np.ndarray, size: tuple[int, int], box: tuple | None = None) -> np.ndarray:
    if plane.shape == size and box in (None, (0, 0, size[1], size[0])):
        return plane
    # Resizing is in float32, which would lose small differences on a large offset.
    low, span = plane.min(), np.ptp(plane)
    if span == 0:
        return np.full(size, low)
    return low + span * resize((plane - low) / span, size, "bilinear", box).astype(np.float64)


def same_aspect(first: tuple[int, ...], second: tuple[int, ...]) -> bool:
    return abs(first[0] * second[1] - first[1] * second[0]) <= max(second[:2]) / 2


def place_maps(
    name: str, stack: Stored, count: int, picture: tuple[int, ...], canvas: Canvas, fit: Fit
) -> tuple[np.ndarray, str]:
    """The maps as (N, H, W), and what they were taken to cover. `picture` is the shape of the frames as given."""
    one_per_frame = len(stack.shape) > 2 and stack.shape[0] == count and stack.size > 0
    first = as_plane(next(iter(stack)), canvas.size) if one_per_frame else None
    if first is None:
        raise InputError(
            f"The maps '{name}' have shape {stack.shape}. Give numbers of shape ({count}, height, width).", "bad_maps"
        )
    only_models_size = first.shape == canvas.size and first.shape != picture[:2]
    seen = only_models_size or not same_aspect(first.shape, picture)  # they cover what the model sees
    if seen and not same_aspect(first.shape, canvas.size):
        raise InputError(
            f"The maps '{name}' are {first.shape[1]}x{first.shape[0]}, which has the proportions of neither the "
            f"frames ({picture[1]}x{picture[0]}) nor the model's input. Save them at the size of one of those.",
            "map_proportions",
        )
    box, (top, left, height, width) = None, (0, 0, *canvas.size)
    if not seen:
        corner = np.tile(first.shape[::-1], 2)  # as a box is: x, y, x, y
        scale = corner / np.tile(picture[1::-1], 2)
        box = tuple(np.minimum(scale * canvas.box(picture, fit), corner))
        top, left, height, width = canvas.inner(picture, fit)
    placed = np.empty((count, *canvas.size))
    for index, values in enumerate(stack):
        plane = as_plane(values, canvas.size)
        if plane is None or not np.isfinite(plane).all():
            raise InputError(
                f"The maps '{name}' hold NaN or infinite values. Replace them and save the file again.",
                "maps_not_finite",
            )
        placed[index] = np.clip(0, plane.min(), plane.max())  # padding earned nothing
        placed[index, top : top + height, left : left + width] = enlarge(plane, (height, width), box)
    return placed, "what the model sees" if seen else "the whole frames"
