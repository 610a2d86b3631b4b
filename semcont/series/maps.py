"""Maps that the user computed elsewhere, brought to the frames as the model sees them."""

import numpy as np

from semcont.errors import InputError
from semcont.series.fitting import Canvas, Fit, resize


def as_plane(values: np.ndarray) -> np.ndarray | None:
    """One map as (H, W), with colour channels summed. None if it is no such thing."""
    values = values.squeeze()
    if values.ndim == 3 and 3 in (values.shape[0], values.shape[2]):
        values = values.sum(axis=2 if values.shape[2] == 3 else 0, dtype=np.float64)
    return values.astype(np.float64) if values.ndim == 2 and values.dtype.kind in "buif" else None


def enlarge(plane: np.ndarray, size: tuple[int, int], box: tuple | None = None) -> np.ndarray:
    if plane.shape == size and box in (None, (0, 0, size[1], size[0])):
        return plane
    # Resizing is in float32, which would lose small differences on a large offset.
    low, span = plane.min(), np.ptp(plane) or 1
    return low + span * resize((plane - low) / span, size, "bilinear", box).astype(np.float64)


def same_aspect(first: tuple[int, ...], second: tuple[int, ...]) -> bool:
    return abs(first[0] * second[1] - first[1] * second[0]) <= max(second[:2]) / 2


def place_maps(
    name: str, stack: np.ndarray, count: int, picture: tuple[int, ...], canvas: Canvas, fit: Fit
) -> tuple[np.ndarray, str]:
    """The maps as (N, H, W), and what they were taken to cover. `picture` is the shape of the frames as given."""
    first = as_plane(stack[0]) if stack.ndim > 2 and len(stack) == count else None
    if first is None:
        raise InputError(f"The maps '{name}' have shape {stack.shape}. Give numbers of shape ({count}, height, width).")
    if not np.isfinite(stack).all():
        raise InputError(f"The maps '{name}' hold NaN or infinite values. Replace them and save the file again.")
    seen = first.shape == canvas.size != picture[:2] or not same_aspect(first.shape, picture)
    if seen and not same_aspect(first.shape, canvas.size):
        raise InputError(
            f"The maps '{name}' are {first.shape[1]}x{first.shape[0]}, which has the proportions of neither the "
            f"frames ({picture[1]}x{picture[0]}) nor the model's input. Save them at the size of one of those."
        )
    scale = np.tile(np.divide(first.shape, picture[:2])[::-1], 2)
    box = None if seen else tuple(np.minimum(scale * canvas.box(picture, fit), np.tile(first.shape[::-1], 2)))
    inner = canvas.size
    if fit == "pad" and not seen:
        shrink = np.divide(canvas.size, picture[:2]).min()
        inner = (max(1, round(picture[0] * shrink)), max(1, round(picture[1] * shrink)))
    top, left = (canvas.size[0] - inner[0]) // 2, (canvas.size[1] - inner[1]) // 2
    placed = np.empty((count, *canvas.size))
    for index, values in enumerate(stack):
        plane = as_plane(values)
        assert plane is not None
        placed[index] = np.clip(0, plane.min(), plane.max())  # padding earned nothing
        placed[index, top : top + inner[0], left : left + inner[1]] = enlarge(plane, inner, box)
    return placed, "what the model sees" if seen else "the whole frames"
