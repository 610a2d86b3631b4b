"""One picture of a file, with its numbers as stored and what the file says they mean."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from semcont.core.errors import InputError, Note
from semcont.modalities.image.canvas import MAX_BANDS
from semcont.modalities.image.formats.unreadable import MAX_PIXELS, too_large

ORIENTATION = 0x0112  # the tag in EXIF and TIFF
TURNED = Note("turned upright as its EXIF tag says", "turned_upright")
FIRST_FRAME = Note("reduced to its first frame (give the file as a series to use them all)", "first_frame")


class Shading(NamedTuple):
    """How a file says that its values are to be shown."""

    words: str
    apply: Callable[[np.ndarray], np.ndarray]  # gives 0..1


@dataclass
class Page:
    pixels: np.ndarray  # (H, W, 1 or 3), any numeric type
    alpha: np.ndarray | None = None  # (H, W, 1) in 0..1
    profile: bytes | None = None  # a colour profile that is still to be applied
    notes: list[Note] = field(default_factory=list)
    white: int | None = None  # the highest value, where the file states one that its type does not imply
    inverted: bool = False  # the lowest value is white
    premultiplied: bool = False  # the pixels have been multiplied by alpha
    bands: np.ndarray | None = None  # (H, W, all), where it has more than its colours
    alpha_is_guessed: bool = False  # an array does not say whether its last channel is alpha, or a band
    shading: Shading | None = None

    def turn_upright(self, orientation: int) -> None:
        if orientation in range(2, 9):
            self.pixels = _upright(self.pixels, orientation)
            self.alpha = None if self.alpha is None else _upright(self.alpha, orientation)
            self.bands = None if self.bands is None else _upright(self.bands, orientation)
            self.notes.append(TURNED)


def _upright(array: np.ndarray, orientation: int) -> np.ndarray:
    if orientation in (5, 6, 7, 8):
        array = array.swapaxes(0, 1)
    if orientation in (3, 4, 7, 8):
        array = array[::-1]
    return array[:, ::-1] if orientation in (2, 3, 6, 7) else array


def check_size(name: str, pixels: int, bands: int = 1) -> None:
    if pixels > MAX_PIXELS or pixels * bands > 4 * MAX_PIXELS:
        raise too_large(name)


def stated_white(bits: int) -> int | None:
    """The value of white at this bit depth. None for whole bytes, which often hold fewer bits than they could."""
    return 2**bits - 1 if bits % 8 else None


def split_alpha(array: np.ndarray, white: int | None = None) -> Page:
    """Grey or RGB, where a second or fourth channel is alpha. More than four are bands."""
    array = array[..., None] if array.ndim == 2 else array
    if array.ndim != 3 or array.size == 0 or array.dtype.kind not in "buif":
        raise InputError(
            f"An array of {array.dtype} with shape {array.shape} is no grey or colour picture. Save it as grey or RGB.",
            "not_a_picture",
        )
    if array.shape[2] in (1, 3):
        return Page(array, white=white)
    if array.shape[2] > 4:
        return from_bands(array, white)
    clear, opaque = (0, white) if white else _alpha_levels(array)
    alpha = ((array[..., -1:].astype(np.float32) - clear) / (opaque - clear)).clip(0, 1)
    return Page(array[..., :-1], alpha if alpha.min() < 1 else None, white=white, bands=array)


def from_array(array: np.ndarray) -> Page:
    """A program's picture, with its channels last or first."""
    page = split_alpha(np.moveaxis(array, 0, -1) if has_channels_first(array.shape) else array)
    page.alpha_is_guessed = page.alpha is not None
    return page


def has_channels_first(shape: tuple[int, ...]) -> bool:
    """Of three axes, two that are equal are the picture's sides. Else the shorter end is its channels."""
    if len(shape) != 3 or shape[2] <= 4:
        return False
    return shape[0] <= 4 or (shape[0] != shape[1] and (shape[1] == shape[2] or shape[0] < shape[2]))


def _alpha_levels(array: np.ndarray) -> tuple[int, int]:
    """The values that mean clear and opaque."""
    alpha = array[..., -1]
    top = alpha.max().item()
    if array.dtype.kind == "i" and alpha.min() < 0:
        return np.iinfo(array.dtype).min, np.iinfo(array.dtype).max
    if top in (255, 1023, 4095, 16383, 65535) and top == array.max():  # fewer bits than the type holds
        return 0, top
    if array.dtype.kind == "u":
        return 0, np.iinfo(array.dtype).max
    return 0, 1 if top <= 1.2 else 255


def from_bands(array: np.ndarray, white: int | None = None, may_be_colours: bool = True) -> Page:
    """(H, W, bands) of which the file does not say what colours they are."""
    count = array.shape[2]
    if count > MAX_BANDS:
        raise InputError(f"A picture may have at most {MAX_BANDS} bands, and this has {count}.", "too_many_bands")
    if count > 4 or (count > 1 and not may_be_colours):
        note = Note(f"shown with the first of its {count} bands", "bands_unchosen")
        return Page(array[..., : 3 if count > 2 else 1], notes=[note], white=white, bands=array)
    bands = array
    if count == 1:
        return Page(array, white=white)
    if count == 2:
        array = np.dstack([array, np.full_like(array[..., 0], min(0, array.min()))])
    how = {
        2: "its two bands as red and green",
        3: "its three bands as red, green and blue",
        4: "the first three of its four bands as red, green and blue",
    }[count]
    return Page(array[..., :3], notes=[Note(f"read with {how}", "bands_as_colours")], white=white, bands=bands)
