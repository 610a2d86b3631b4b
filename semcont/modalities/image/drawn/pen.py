"""Painting smooth shapes. A point is a complex number, x + yj, with y running down."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageChops, ImageColor, ImageDraw, ImageFilter
from scipy.interpolate import CubicSpline

Colour = str | np.ndarray
Mask = Image.Image


def rgb(colour: Colour) -> np.ndarray:
    return np.array(ImageColor.getrgb(colour)) / 255 if isinstance(colour, str) else colour


def mix(first: Colour, second: Colour, share: float) -> np.ndarray:
    return (1 - share) * rgb(first) + share * rgb(second)


def curve(*points: complex, closed: bool = False) -> np.ndarray:
    """A smooth line through the points."""
    knots = np.array([*points, points[0]] if closed else points, complex)
    # Spacing knots by the root of their distance keeps a spline from looping at tight turns.
    along = np.r_[0, np.cumsum(np.abs(np.diff(knots)) ** 0.5)]
    spline = CubicSpline(along, knots, bc_type="periodic" if closed else "not-a-knot")
    return spline(np.linspace(0, along[-1], 12 * len(knots)))


def mirrored(*points: complex) -> list[complex]:
    """The right half of an outline, then its left half on the way back."""
    return [*points, *(-point.conjugate() for point in reversed(points) if point.real)]


def oval(centre: complex, across: float, down: float | None = None) -> np.ndarray:
    turn = np.linspace(0, 2 * np.pi, 64)
    return centre + across * np.cos(turn) + 1j * (down or across) * np.sin(turn)


def stroke(line: np.ndarray, start: float, middle: float, end: float) -> np.ndarray:
    """The outline of a brush stroke of changing width."""
    width = np.polyval(np.polyfit([0, 0.5, 1], [start, middle, end], 2), np.linspace(0, 1, len(line))).clip(0)
    aside = 0.5j * width * np.exp(1j * np.angle(np.gradient(line)))
    cap = np.exp(-1j * np.linspace(0, np.pi, 7))
    return np.r_[line + aside, line[-1] + aside[-1] * cap, (line - aside)[::-1], line[0] - aside[0] * cap]


@dataclass(frozen=True)
class Pen:
    """Paints on `image`, where the point p lies at the pixel `origin + unit * p`."""

    image: Image.Image
    origin: complex
    unit: complex

    def moved(self, to: complex, scale: complex = 1) -> "Pen":
        return replace(self, origin=self.origin + self.unit * to, unit=self.unit * scale)

    def mask(self, *outlines: ArrayLike) -> Mask:
        mask = Image.new("L", self.image.size)
        draw = ImageDraw.Draw(mask)
        for outline in outlines:
            pixels = self.origin + self.unit * np.asarray(outline, complex)
            draw.polygon(pixels.view(float).tolist(), fill=255)
        return mask

    def fill(
        self, shape: ArrayLike | Mask, colour: Colour, opacity: float = 1, soft: float = 0, within: Mask | None = None
    ) -> Mask:
        """Paint an outline or a mask, blurred by `soft`, and return its sharp mask."""
        mask = shape if isinstance(shape, Image.Image) else self.mask(shape)
        sigma = float(soft * abs(self.unit))
        # Most shapes are small, so only their surroundings are worked on.
        reach = np.array(mask.getbbox() or (0, 0, 1, 1)) + round(3 * sigma) * np.array([-1, -1, 1, 1])
        box = tuple(reach.clip(0, 2 * mask.size).tolist())
        cover = mask.crop(box).filter(ImageFilter.GaussianBlur(sigma))
        if within:
            cover = ImageChops.multiply(cover, within.crop(box))
        paint = tuple(int(level) for level in (rgb(colour).clip(0, 1) * 255).round())
        self.image.paste(paint, box, Image.blend(Image.new("L", cover.size), cover, float(opacity)))
        return mask

    def outside(self, outline: ArrayLike) -> Mask:
        return ImageChops.invert(self.mask(outline))
