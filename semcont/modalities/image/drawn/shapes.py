"""Anti-aliased circles and triangles, and every shape between them."""

import numpy as np

SHAPES = ("circle", "triangle")  # a shape's index is its class in the bundled model, and its `morph`
_SUPERSAMPLING = 4


def draw(
    size: tuple[int, int],
    morph: float,
    angle: float = 0.0,
    radius: float = 0.36,
    offset: tuple[float, float] = (0.0, 0.0),
) -> np.ndarray:
    """How much of each pixel the shape covers, as (H, W) in 0..1.

    `morph` runs from 0, a circle, to 1, the equilateral triangle inscribed in it. `angle` turns it
    clockwise in degrees. `radius` and `offset` (down, right) are shares of the shorter side.
    """
    height, width = size
    fine = _SUPERSAMPLING
    side = min(size) * fine
    y = (np.arange(height * fine) - (height * fine - 1) / 2 - offset[0] * side)[:, None]
    x = (np.arange(width * fine) - (width * fine - 1) / 2 - offset[1] * side)[None, :]
    normals = np.radians(angle % 120 + np.array([90.0, 210.0, 330.0]))
    to_triangle = np.max([x * np.cos(a) + y * np.sin(a) for a in normals], axis=0) - radius * side / 2
    to_circle = np.hypot(x, y) - radius * side
    # Blending signed distances moves the outline; blending pictures would only cross-fade.
    distance = (1 - morph) * to_circle + morph * to_triangle
    cover = np.clip(0.5 - distance, 0, 1)
    return cover.reshape(height, fine, width, fine).mean(axis=(1, 3)).astype(np.float32)
