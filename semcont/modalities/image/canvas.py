"""What a picture model looks at, and bringing a picture to it."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from PIL import Image

from semcont.core.errors import Note
from semcont.modalities.planes import border_colour

Fit = Literal["crop", "pad", "stretch"]
MAX_BANDS = 512
OPENCV = "opencv"  # bilinear, with no smoothing first. Detectors are trained on it, and their scores differ without
TURNED_GREY = Note("turned grey for the model", "turned_grey")
_LUMA = np.array([0.299, 0.587, 0.114])


def resize(plane: np.ndarray, size: tuple[int, int], resample: str, box: tuple | None = None) -> np.ndarray:
    if resample == OPENCV:
        import cv2

        left, top, right, bottom = np.round(box or (0, 0, *plane.shape[::-1])).astype(int)
        return cv2.resize(np.ascontiguousarray(plane[top:bottom, left:right], dtype=np.float32), size[::-1])
    image = Image.fromarray(np.ascontiguousarray(plane, dtype=np.float32))
    return np.asarray(image.resize(size[::-1], Image.Resampling[resample.upper()], box))


def _has_eight_bits(image: np.ndarray) -> bool:
    return all(np.allclose(row * 255, np.rint(row * 255), rtol=0, atol=1e-3) for row in image[:: 1 + len(image) // 64])


def _resize_bytes(plane: np.ndarray, size: tuple[int, int], resample: str, box: tuple | None = None) -> np.ndarray:
    image = Image.fromarray(np.rint(plane * 255).astype(np.uint8))
    return np.asarray(image.resize(size[::-1], Image.Resampling[resample.upper()], box)) / np.float32(255)


@dataclass(frozen=True)
class Canvas:
    """The size and the channels of a picture model's input."""

    size_setting = "model.size"

    size: tuple[int, int]  # height, width
    channels: int
    crop: float = 1.0  # the central share of a picture that the model was evaluated on
    resample: str = "bicubic"
    mode: str = "center"  # timm's crop_mode, which image.fit=crop follows: center, squash or border; or `within`
    fill: tuple[float, ...] | None = None  # the colour in 0..1 of that border; the picture's own edge if None
    multiple: int = field(default=1, repr=False)  # that `within` rounds each side down to
    # Its processors resize in 8 bits and round an odd margin down, which moves some models' scores by a few percent.
    as_transformers: bool = field(default=False, repr=False)

    @property
    def frame_shape(self) -> tuple[int, int, int]:
        return (*self.size, self.channels)

    @property
    def map_shape(self) -> tuple[int, int]:
        return self.size

    @property
    def has_bands(self) -> bool:
        """Other channels than grey or colour."""
        return self.channels not in (1, 3)

    @property
    def kind(self) -> str:
        return {1: "grey", 3: "colour"}.get(self.channels, f"{self.channels}-band")

    @property
    def probe_size(self) -> tuple[int, int]:
        """Of the pictures that a model is tried on as it loads. Small, where it takes any."""
        return (192, 256) if self.mode == "within" else self.size

    def suited(self, shape: tuple[int, ...]) -> "Canvas":
        """For a picture of this shape. In the mode `within` it keeps that, and `size` bounds its two sides."""
        if self.mode != "within":
            return self
        (shortest, longest), (short, long) = sorted(self.size), sorted(shape[:2])
        exact = min(shortest, longest * short / long)
        sides = np.array([round(exact), long if short == round(exact) else int(exact * long / short)])
        short, long = (sides - sides % self.multiple).clip(max(8, self.multiple)).tolist()
        return replace(self, size=(short, long) if shape[0] <= shape[1] else (long, short), mode="squash")

    def _scaled(self, shape: tuple[int, ...], fit: Fit) -> np.ndarray:
        """A picture's height and width once it is resized. What then juts out is cut, and what lacks is filled."""
        size, own = np.array(self.size), np.array(shape[:2])
        # Whole pixels at each stage, as in torchvision's Resize and CenterCrop.
        wanted = np.floor(size / self.crop + 1e-6) if fit == "crop" else size
        if fit == "stretch" or (fit == "crop" and self.mode == "squash"):
            return wanted
        if fit == "pad" or self.mode == "border":
            return np.round(own / (own / wanted).max()).clip(min=1)
        return np.floor(own * (wanted / own).max() + 1e-6)

    def box(self, shape: tuple[int, ...], fit: Fit) -> tuple[float, float, float, float]:
        """The part of a picture of this shape that the model sees: left, top, right, bottom."""
        scaled = self._scaled(shape, fit)
        kept = np.minimum(scaled, self.size)
        start = (np.floor if self.as_transformers else np.round)((scaled - kept) / 2)
        top, left = start * shape[:2] / scaled
        bottom, right = (start + kept) * shape[:2] / scaled
        return left, top, right, bottom

    def inner(self, shape: tuple[int, ...], fit: Fit) -> tuple[int, int, int, int]:
        """Where that part lands: top, left, height, width."""
        height, width = np.minimum(self._scaled(shape, fit), self.size).astype(int).tolist()
        return (self.size[0] - height) // 2, (self.size[1] - width) // 2, height, width

    def sources(self, shape: tuple[int, ...], fit: Fit) -> np.ndarray:
        """Where `place` takes each pixel from, as x + yj in pixels from the picture's top left corner."""
        top, left, height, width = self.inner(shape, fit)
        x0, y0, x1, y1 = self.box(shape, fit)
        x = x0 + (np.arange(self.size[1]) + 0.5 - left) * (x1 - x0) / width
        y = y0 + (np.arange(self.size[0]) + 0.5 - top) * (y1 - y0) / height
        return x + 1j * y[:, None]

    def in_channels(self, image: np.ndarray) -> np.ndarray:
        """A colour picture turned grey, if that is what the model takes."""
        return (image @ _LUMA)[..., None] if image.shape[-1] > self.channels else image

    def place(self, image: np.ndarray, fit: Fit) -> np.ndarray:
        """An (H, W, C) picture in 0..1 as the model sees it."""
        top, left, height, width = self.inner(image.shape, fit)
        box = self.box(image.shape, fit)
        shrink = _resize_bytes if self.as_transformers and _has_eight_bits(image) else resize
        planes = [shrink(plane, (height, width), self.resample, box) for plane in np.moveaxis(image, -1, 0)]
        small = self.in_channels(np.stack(planes, axis=-1).clip(0, 1))
        placed = np.empty((*self.size, self.channels), np.float32)
        placed[:] = self.fill if self.fill and fit == "crop" else border_colour(small)
        placed[top : top + height, left : left + width] = small
        return placed

    def put_back(
        self, values: np.ndarray, shape: tuple[int, ...], fit: Fit, elsewhere: float = 0
    ) -> tuple[np.ndarray, tuple[int, ...]]:
        """Undoes `place` for a map: it at the picture's size, and the box of the pixels that the model sees."""
        top, left, height, width = self.inner(shape, fit)
        start, end = np.reshape(self.box(shape, fit), (2, 2))
        first = np.minimum(start.round(), np.array(shape[1::-1]) - 1)
        last = np.maximum(end.round(), first + 1)
        # Those whole pixels jut out of the box a little, or fall short of it.
        corners = (left, top) + (np.array([first, last]) - start) * (width, height) / (end - start)
        source = tuple(corners.clip(0, self.size[::-1]).ravel())
        box = left, top, right, bottom = tuple(int(side) for side in (*first, *last))
        whole = np.full(shape[:2], elsewhere, np.float32)
        whole[top:bottom, left:right] = resize(values, (bottom - top, right - left), "bilinear", source)
        return whole, box

    def changes(self, shape: tuple[int, ...], fit: Fit) -> list[Note]:
        """What `place` does to a picture of this shape, in words."""
        notes: list[Note] = []
        if shape[:2] == self.size and self.crop < 1 and fit == "crop":
            words = f"trimmed to the central {self.crop:.0%}, as when the model was evaluated"
            notes.append(Note(f"{words} (image.fit=pad keeps the rim)", "picture_fitted", "image.fit"))
        elif shape[:2] != self.size:
            sizes = f"from {shape[1]}x{shape[0]} to the model's {self.size[1]}x{self.size[0]}"
            notes.append(Note(f"{self._how(shape, fit)} {sizes}", "picture_fitted"))
        if shape[2] > self.channels:
            notes.append(TURNED_GREY)
        return notes

    def _how(self, shape: tuple[int, ...], fit: Fit) -> str:
        other_aspect = abs(shape[0] * self.size[1] / (shape[1] * self.size[0]) - 1) > 0.01
        margin_cut = self.crop < 1 and fit == "crop"
        way = {"crop": self.mode, "pad": "border", "stretch": "squash"}[fit]
        if not other_aspect or way == "center":
            return "cropped at the centre and resized" if other_aspect or margin_cut else "resized"
        if way == "squash":
            return "cropped at the centre and stretched" if margin_cut else "stretched"
        return "cropped at the centre, padded and resized" if margin_cut else "padded and resized"
