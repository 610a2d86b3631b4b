"""Planes of numbers, small enough to keep in JSON."""

import base64
import io

import numpy as np
from PIL import Image


def resized(plane: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    return np.asarray(Image.fromarray(plane.astype(np.float32)).resize((size[1], size[0]), Image.Resampling.BILINEAR))


def encoded(shares: np.ndarray, kind: str, longest: int = 160) -> str:
    image = Image.fromarray((shares.clip(0, 1) * 255).round().astype(np.uint8))
    image.thumbnail((longest, longest))
    file = io.BytesIO()
    image.save(file, kind, quality=90)
    return base64.b64encode(file.getvalue()).decode()


def decoded(text: str) -> np.ndarray:
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(text)), formats=["JPEG", "PNG"])) / 255
