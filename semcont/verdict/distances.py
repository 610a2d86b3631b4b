"""How far apart two explanations are. They may have any shape."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

_FLOAT64_ROUNDING = 1e-13
_FLOAT32_ROUNDING = 1e-5
_SLICES = 8


def is_flat(explanation: np.ndarray) -> bool:
    return bool(np.ptp(explanation) <= _FLOAT64_ROUNDING * np.abs(explanation).max())


def normalise(explanation: np.ndarray, how: str = "minmax") -> np.ndarray:
    values = explanation.astype(np.float64)
    if how == "raw":
        return values
    return np.zeros_like(values) if is_flat(values) else (values - values.min()) / np.ptp(values)


def msd(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.mean((first - second) ** 2))


def wasserstein(first: np.ndarray, second: np.ndarray) -> float:
    """Between the two sets of values, so it is blind to where they lie."""
    return float(np.mean(np.abs(_in_order(first) - _in_order(second))))


def _in_order(values: np.ndarray) -> np.ndarray:
    """Looking is far quicker than sorting what is sorted."""
    flat = values.ravel()
    return flat if (flat[:-1] <= flat[1:]).all() else np.sort(flat)


@lru_cache(maxsize=2)
def _slices(shape: tuple[int, ...]) -> list[tuple[np.ndarray, np.ndarray]]:
    """Along each of a few directions: the order of the cells, and the gaps between them as shares of the long side."""
    angles = np.pi * np.arange(_SLICES) / _SLICES
    directions = np.stack([np.cos(angles), np.sin(angles)], axis=1) if len(shape) == 2 else np.eye(len(shape))
    axes = np.indices(shape, sparse=True)
    slices = []
    for direction in directions:
        places = np.ravel(sum(step * axis for step, axis in zip(direction, axes, strict=True))) / max(shape)
        slices.append((places.argsort(), np.diff(np.sort(places))))
    return slices


def spatial_wasserstein(first: np.ndarray, second: np.ndarray) -> float:
    """How far the one's mass must move to become the other's, averaged over directions. No mass counts as even."""

    def mass(values: np.ndarray) -> np.ndarray:
        sizes = np.abs(values.ravel())
        return sizes / sizes.sum() if sizes.any() else np.full(sizes.size, 1 / sizes.size)

    surplus = mass(first) - mass(second)
    moved = [
        np.einsum("i,i->", np.abs(surplus.take(order).cumsum()[:-1]), gaps) for order, gaps in _slices(first.shape)
    ]
    return float(np.mean(moved))


def ssim(first: np.ndarray, second: np.ndarray) -> float:
    """One minus the structural similarity, on the scale of `second`, which is the reference."""
    from skimage.metrics import structural_similarity

    sizes = (np.ptp(second), np.ptp(first), max(np.abs(first).max(), np.abs(second).max()), 1)
    span = next(size for size in sizes if size > 0)
    window = min(7, (min(first.shape) - 1) // 2 * 2 + 1)
    alike = structural_similarity(
        first / span, second / span, win_size=window, data_range=1, use_sample_covariance=False
    )
    return max(0.0, 1 - float(alike))


DISTANCES: dict[str, Callable[[np.ndarray, np.ndarray], float]] = {
    "msd": msd,
    "wasserstein": wasserstein,
    "spatial_wasserstein": spatial_wasserstein,
    "ssim": ssim,
}


def distances(
    first: np.ndarray,
    second: np.ndarray,
    names: tuple[str, ...] = tuple(DISTANCES),
    in_order: tuple[np.ndarray, np.ndarray] | None = None,
) -> list[float]:
    """Zero where the two differ by rounding alone, so that rounding is never correlated or plotted.

    `in_order` are the same two with their values sorted, if the caller has those.
    """
    tolerance = _FLOAT32_ROUNDING * max(np.ptp(first), np.ptp(second))
    if np.abs(first - second).max() <= tolerance:
        return [0.0] * len(names)
    # These two are blind to some changes, and then give rounding alone.
    least = {"wasserstein": tolerance / 100, "spatial_wasserstein": _FLOAT32_ROUNDING / 1000}
    pair = np.atleast_1d(first.squeeze(), second.squeeze())
    values = [DISTANCES[name](*(in_order if in_order and name == "wasserstein" else pair)) for name in names]
    return [0.0 if value <= least.get(name, 0) else value for name, value in zip(names, values, strict=True)]
