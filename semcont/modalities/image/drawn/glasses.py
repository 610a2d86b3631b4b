"""A pair of glasses, drawn from distances to its outlines so that it is smooth at any size."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np

from semcont.modalities.image.drawn.looks import dice, pick
from semcont.modalities.image.drawn.pen import Colour, mix, rgb

Style = Literal["auto", "round", "square", "cat_eye", "aviator", "half_rim", "dark", "rimless", "partial"]
HARD = ("rimless", "partial")  # never in training
ORDINARY = tuple(style for style in get_args(Style) if style not in ("auto", *HARD))

_PLASTICS = ("#17151a", "#17151a", "#3b2418", "#4a2014", "#1f3358", "#8c2332", "#23504a", "#55306e")
_METALS = ("#26252b", "#34343f", "#3d2c10", "#3a2024")
# Half the width, half the height, how square, and how far the outer side rises. The eyes are 2 apart.
_LENSES = {
    "round": (0.76, 0.72, 2.0, 0.0),
    "square": (0.8, 0.56, 4.0, 0.02),
    "cat_eye": (0.8, 0.55, 2.7, 0.2),
    "aviator": (0.8, 0.7, 2.6, -0.12),
    "half_rim": (0.8, 0.58, 3.2, 0.05),
    "dark": (0.83, 0.66, 3.0, 0.04),
    "rimless": (0.78, 0.52, 3.2, 0.02),
    "partial": (0.8, 0.58, 3.0, 0.04),
}


def pixel_centres(size: tuple[int, int]) -> np.ndarray:
    return np.arange(size[1]) + 1j * np.arange(size[0])[:, None] + (0.5 + 0.5j)


def pixel_size(at: np.ndarray) -> float:
    return max(np.abs(np.diff(at[:2, :2], axis=axis)).max(initial=1e-9) for axis in (0, 1))


def eyes_in(shares: Sequence[float], shape: tuple[int, ...]) -> tuple[complex, complex]:
    """Eyes given as shares of a picture, in its pixels and the left one first, so that no pair is upside down."""
    points = (complex(x * shape[1], y * shape[0]) for x, y in (shares[:2], shares[2:]))
    left, right = sorted(points, key=lambda point: point.real)
    return left, right


def from_eyes(points: np.ndarray, left: complex, right: complex) -> np.ndarray:
    """Points as x + yj, moved, turned and scaled so that the eyes lie at -1 and 1."""
    return (2 * points - left - right) / (right - left)


def wear(picture: np.ndarray, at: np.ndarray, style: str, seed: int = 0, turn: float = 0.0) -> np.ndarray:
    """The (H, W, 3) picture with glasses on.

    `at` is each pixel's place as x + yj, with the eyes at -1 and 1. `turn` is how far the eyes lie
    to the side of the head's middle. The seed chooses the colour and the cut, and the style if `auto`.
    """
    if style == "auto":
        style = pick(dice(seed, "style"), ORDINARY)
    rng = dice(seed, "glasses")
    wide, tall, power, rise = _LENSES[style]
    wide, tall = wide * rng.uniform(0.96, 1.03), tall * rng.uniform(0.92, 1.1)
    wire = style in ("aviator", "rimless") or (style == "round" and rng.random() < 0.5)
    colour = rgb(pick(rng, _METALS if wire else _PLASTICS))
    rim = rng.uniform(0.09, 0.12) if wire else rng.uniform(0.13, 0.21)
    pixel = pixel_size(at)

    def band(distance: np.ndarray, width: float | np.ndarray) -> np.ndarray:
        """The share of each pixel within a line of this width, which may be thinner than a pixel."""
        return ((distance + width / 2) / pixel + 0.5).clip(0, 1) - ((distance - width / 2) / pixel + 0.5).clip(0, 1)

    def ramp(distance: np.ndarray, soft: float = 0) -> np.ndarray:
        return (distance / max(pixel, soft) + 0.5).clip(0, 1)

    def outlines(at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The share of each pixel under the lenses, and under the frame."""
        x, y = np.abs(at.real), at.imag
        across, down = x - 1.04, y - 0.08 + rise * (x - 1.04)
        if style in ("cat_eye", "dark"):
            down = np.where(down > 0, down + 0.12 * across**2, down)
        level = (np.abs(across / wide) ** power + np.abs(down / tall) ** power) ** (1 / power)
        edge = np.where(level > 0.01, (1 - 1 / level.clip(0.01)) * np.hypot(across, down), -tall)
        lens, upper = ramp(-edge), ramp(-down, 0.25)
        weight = {"half_rim": 0.035 + upper * rim * 1.2, "cat_eye": rim * (0.8 + upper * across.clip(0, 1))}
        ring = band(edge, weight.get(style, rim))
        bridge = band(y + 0.2 - 1.2 * x**2, 0.8 * rim) * ramp(0.5 - x) * (1 - lens)
        if style == "aviator":
            bridge = np.maximum(bridge, band(y + 0.85 * tall, 0.7 * rim) * ramp(0.8 - x) * (1 - lens))
        ear = 2.28 - turn * np.sign(at.real)
        arms = band(y + 0.16 + rise * 0.8, 0.9 * rim) * ramp(x - 1.3) * ramp(ear - x) * (1 - lens)
        if style == "rimless":
            ring, bridge, arms = faint * band(edge, 0.06), 1.6 * faint * bridge, 1.6 * faint * arms
        elif style == "partial":
            ring, lens = ring * ramp(reach * tall - down, 0.15), 0 * lens
        return lens, np.maximum.reduce([ring, bridge, arms])

    def coat(under: np.ndarray, paint: Colour, cover: np.ndarray) -> np.ndarray:
        return under + cover[..., None] * (rgb(paint) - under)

    faint, reach = rng.uniform(0.25, 0.6), rng.uniform(-0.75, 0.3)
    lens, frame = outlines(at)
    worn = coat(picture, "#2a1410", 0.16 * outlines(at - 0.09j)[1])
    if style == "dark":
        worn = coat(worn, mix("#0d0d12", colour, 0.15), lens * (0.92 - 0.07 * at.imag.clip(-1, 1)))
    else:
        worn = coat(worn, "#dcecf7", lens * rng.uniform(0.08, 0.18))
    slant = at.real - np.sign(at.real) + 0.7 * at.imag
    worn = coat(worn, "white", 0.15 * lens * (band(slant + 0.42, 0.2) + band(slant + 0.16, 0.07)))
    return coat(worn, colour, frame)
