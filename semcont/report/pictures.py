"""Frames and maps as pictures."""

import base64
import io
from dataclasses import dataclass

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from PIL import Image
from scipy import ndimage

from semcont.engine.catalogue import known_explainers
from semcont.verdict.distances import is_flat

PINK, _LINE = "#ff2fb3", 0.006  # which no colour map has; and half its width, as a share of the longer side


def as_bytes(shares: np.ndarray) -> np.ndarray:
    return (shares.clip(0, 1) * 255).round().astype(np.uint8)


def picture(frame: np.ndarray) -> Image.Image:
    return Image.fromarray(np.broadcast_to(as_bytes(frame), (*frame.shape[:2], 3)).copy())


def with_outline(image: Image.Image, place: np.ndarray, colour: str = PINK, reach: float = _LINE) -> Image.Image:
    """With a line along the rim of these pixels."""
    width = 1 + 2 * max(1, round(reach * max(place.shape)))
    line = ndimage.maximum_filter(place, width) & ~ndimage.minimum_filter(place, width, mode="constant")
    return Image.composite(Image.new("RGB", image.size, colour), image, Image.fromarray(line))


def encoded(image: Image.Image, kind: str, **options: int) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def data_url(image: Image.Image, longest: int = 224, kind: str = "png") -> str:
    image = image.copy()
    image.thumbnail((longest, longest))
    return f"data:image/{kind};base64," + base64.b64encode(encoded(image, kind, compress_level=3, quality=80)).decode()


@dataclass(frozen=True)
class ColourScale:
    """Which values lie at the ends of which colour map."""

    low: float
    high: float
    signed: bool

    @classmethod
    def of(cls, explainer: str, values: np.ndarray) -> "ColourScale":
        kind = known_explainers().get(explainer)
        signed = kind.signed if kind else bool(values.min() < 0 < values.max())
        return cls(0, 0, signed).refit(values)

    def refit(self, values: np.ndarray) -> "ColourScale":
        """The same colours, spanning these values."""
        low, high = float(values.min()), float(values.max())
        reach = max(-low, high)
        return ColourScale(-reach, reach, True) if self.signed else ColourScale(low, high, False)

    def for_map(self, values: np.ndarray, shared: bool) -> "ColourScale":
        return self if shared else self.refit(values)

    def shares(self, values: np.ndarray) -> np.ndarray:
        above = values - self.low
        return above / (self.high - self.low) if self.high > self.low else above

    @property
    def colormap(self) -> str:
        return "RdBu_r" if self.signed else "viridis"

    def colours(self, shares: np.ndarray) -> np.ndarray:
        return colormaps[self.colormap](shares)[..., :3]

    def css_colours(self) -> list[str]:
        return [to_hex(colour) for colour in self.colours(np.linspace(0, 1, 11))]

    def legend(self, shared: bool) -> tuple[str, str]:
        """The labels of the colour bar's ends: numbers if all frames share the scale, and else words."""
        if shared:
            return self.ends()
        return ("against", "for") if self.signed else ("low", "high")

    def ends(self) -> tuple[str, str]:
        """The two ends, with as many digits as tell them apart."""
        digits = next((n for n in range(2, 13) if f"{self.low:.{n}g}" != f"{self.high:.{n}g}"), 2)
        return f"{self.low:.{digits}g}", f"{self.high:.{digits}g}"


def overlay(frame: np.ndarray, values: np.ndarray, scale: ColourScale, opacity: float) -> Image.Image:
    """The map in colour over the frame in grey. A flat map points nowhere, and adds no colour."""
    channels = frame.shape[-1]
    grey = Image.fromarray(as_bytes(frame @ np.full(channels, 1 / channels, frame.dtype))).convert("RGB")
    if is_flat(values):
        return grey
    # In bytes, since a photo may have tens of millions of pixels.
    colours = Image.fromarray((256 * scale.shares(values)).clip(0, 255).astype(np.uint8))
    colours.putpalette(as_bytes(scale.colours(np.arange(256))).tobytes())
    return Image.blend(grey, colours.convert("RGB"), opacity)
