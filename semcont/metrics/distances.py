"""How far apart two explanations are. They may have any shape."""

from collections.abc import Callable

import numpy as np

_FLOAT64_ROUNDING = 1e-13
_FLOAT32_ROUNDING = 1e-5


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
    return float(np.mean(np.abs(np.sort(first, axis=None) - np.sort(second, axis=None))))


DISTANCES: dict[str, Callable[[np.ndarray, np.ndarray], float]] = {"msd": msd, "wasserstein": wasserstein}


def distance(first: np.ndarray, second: np.ndarray, name: str) -> float:
    """Zero where the two differ by rounding alone, so that rounding is never correlated or plotted."""
    tolerance = _FLOAT32_ROUNDING * max(np.ptp(first), np.ptp(second))
    if np.abs(first - second).max() <= tolerance:
        return 0.0
    value = DISTANCES[name](first, second)
    return 0.0 if name == "wasserstein" and value <= tolerance / 100 else value


def to_reference(maps: np.ndarray, name: str, how: str = "minmax") -> np.ndarray:
    """Each map's distance from the first."""
    reference = normalise(maps[0], how)
    return np.array([distance(normalise(one, how), reference, name) for one in maps])
