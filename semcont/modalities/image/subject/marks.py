"""The user's mask, box and clicks, brought from her picture to the model's frame."""

from pathlib import Path

import numpy as np

from semcont.core.errors import InputError
from semcont.modalities.image.canvas import Fit, resize
from semcont.modalities.image.reference import PictureReference, first_page
from semcont.modalities.image.settings import ImageSettings

_SAME_SHAPE = 0.02  # of the aspect ratio
_LOSSY = (".jpg", ".jpeg", ".webp", ".avif", ".heic")
_CROPPED = "lies in the part that is cropped away for the model. Set image.fit=pad."


def shown(reference: PictureReference) -> tuple[slice, slice]:
    """The rows and columns of the frame that hold the picture, and no padding."""
    top, left, height, width = reference.canvas.inner(_whole(reference), _fit(reference))
    return slice(top, top + height), slice(left, left + width)


def _whole(reference: PictureReference) -> tuple[int, ...]:
    return (reference.whole or reference.canvas.size)[:2]


def _fit(reference: PictureReference) -> Fit:
    return reference.settings.fit if reference.whole else "stretch"  # a drawing is made to fill the frame


def _seen(reference: PictureReference) -> tuple[float, float, float, float]:
    return reference.canvas.box(_whole(reference), _fit(reference))


def _in_shown(reference: PictureReference, shares: tuple[float, ...]) -> np.ndarray:
    """Points of her picture, as x and y in shares of the part that the model sees."""
    start, end = np.reshape(_seen(reference), (2, 2))
    return (np.reshape(shares, (-1, 2)) * _whole(reference)[::-1] - start) / (end - start)


def box(reference: PictureReference) -> np.ndarray:
    """Its two corners, in shares of what the model sees."""
    corners = _in_shown(reference, reference.subject.box or ()).clip(0, 1)
    if (corners[0] == corners[1]).any():
        raise InputError(f"The subject's box {_CROPPED}", "subject_cropped", "subject.box", "image.fit")
    return corners


def clicks(reference: PictureReference, which: str) -> np.ndarray:
    """`which` is on or off. A click on what the model never sees has nothing to take away."""
    points = _in_shown(reference, getattr(reference.subject, which) or ())
    is_seen = ((points >= 0) & (points <= 1)).all(axis=1)
    if which == "on" and not is_seen.all():
        raise InputError(f"A point of subject.on {_CROPPED}", "subject_cropped", "subject.on", "image.fit")
    return points[is_seen]


def mask(reference: PictureReference) -> np.ndarray:
    """Her mask on what the model sees, as booleans."""
    file = str(reference.subject.mask)
    marked, name = _read(file, reference.settings), Path(file).name
    (height, width), (down, across) = _whole(reference), marked.shape
    # A small mask cannot have the picture's shape to better than a pixel.
    if abs(down * width / (across * height) - 1) > max(_SAME_SHAPE, 1 / min(down, across)):
        words = f"The mask '{name}' is {across}x{down}, which is not the shape of the {width}x{height} picture."
        raise InputError(f"{words} Give a mask of the whole picture.", "mask_shape", "subject.mask")
    rows, columns = shown(reference)
    part = np.multiply(_seen(reference), (across / width, down / height) * 2).clip(0, (across, down) * 2)
    size = rows.stop - rows.start, columns.stop - columns.start
    placed = resize(marked, size, "bilinear", tuple(part)) > 0.5
    if not placed.any():
        words = f"All that the mask '{name}' marks is too small to see, or {_CROPPED}"
        raise InputError(words, "subject_cropped", "subject.mask", "image.fit")
    if placed.all():
        words = f"The mask '{name}' covers all that the model sees. Leave some background, or set image.fit=pad."
        raise InputError(words, "mask_full", "subject.mask")
    return placed


def _read(file: str, settings: ImageSettings) -> np.ndarray:
    page = first_page(file, ImageSettings(plane=settings.plane))
    values = page.pixels.astype(np.float32).max(axis=-1)  # so that red marks as well as white
    if page.alpha is not None and page.alpha.min() < 0.5 < page.alpha.max():
        return page.alpha[..., 0] > 0.5
    if page.alpha is not None and page.alpha.min() == 0:  # a see-through overlay, or an empty one
        values = page.alpha[..., 0]
    values = np.nan_to_num(values, posinf=0, neginf=0)
    if values.min() < values.max():
        marked = _marked(values, is_lossy=file.lower().endswith(_LOSSY))
        return ~marked if page.inverted else marked
    name = Path(file).name
    if values.max() > 0:
        raise InputError(f"The mask '{name}' is full. Make the background black.", "mask_full", "subject.mask")
    raise InputError(f"The mask '{name}' is empty. Make the subject white.", "mask_empty", "subject.mask")


def _marked(values: np.ndarray, is_lossy: bool) -> np.ndarray:
    """A few distinct values are labels, all of which mark. Many are a soft edge, or a JPEG's noise."""
    levels = np.unique(values)
    are_labels = not is_lossy and len(levels) <= 8 and (levels % 1 == 0).all()
    return values > (levels[0] if are_labels else (levels[0] + levels[-1]) / 2)
