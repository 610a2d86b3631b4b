"""How often each verdict falls on planted explainers, whose right verdict is known."""

from collections import Counter
from collections.abc import Callable
from typing import get_args

import numpy as np
from scipy import ndimage

from semcont.verdict.continuity import continuity
from semcont.verdict.label import Label

_Y, _X = np.mgrid[:24, :24] / 24


def _blobs(rng: np.random.Generator, progress: np.ndarray) -> np.ndarray:
    """A blob of random width that drifts in a random direction, faster or slower as it goes, under faint noise."""
    angle, length, width = rng.uniform(0, 2 * np.pi), rng.uniform(0.15, 0.45), rng.uniform(0.12, 0.25)
    along = length * (progress[:, None, None] ** rng.uniform(0.85, 1.5) - 0.5)
    maps = np.exp(-((_Y - 0.5 - along * np.sin(angle)) ** 2 + (_X - 0.5 - along * np.cos(angle)) ** 2) / (2 * width**2))
    return maps + rng.normal(0, 0.002, maps.shape)


def _jumping(rng: np.random.Generator, progress: np.ndarray) -> np.ndarray:
    """Still monotone, so a correlation alone calls it perfect: half of its way is one step."""
    return _blobs(rng, (progress + (progress > rng.uniform(0.1, 0.9))) / 2)


def _noise(rng: np.random.Generator, progress: np.ndarray) -> np.ndarray:
    return ndimage.gaussian_filter(rng.normal(size=(len(progress), 24, 24)), rng.uniform(0, 4), axes=(1, 2))


PLANTED: dict[str, Callable[[np.random.Generator, np.ndarray], np.ndarray]] = {
    "smooth": _blobs,
    "jumps": _jumping,
    "returns": lambda rng, progress: _blobs(rng, np.interp(progress, [0, rng.uniform(0.3, 0.7), 1], [0, 1, 0])),
    "pure noise": _noise,
    "constant": lambda rng, progress: np.repeat(_blobs(rng, progress[:1]), len(progress), axis=0),
    "random walk": lambda rng, progress: _noise(rng, progress).cumsum(axis=0) + 3 * _noise(rng, progress[:1]),
}


def verdicts(kind: str, steps: int, seeds: int) -> Counter[str]:
    """Without a noise floor or a model, which is the harder case."""
    progress = np.linspace(0, 1, steps + 1)
    stacks = (PLANTED[kind](np.random.default_rng(seed), progress) for seed in range(seeds))
    return Counter(continuity({kind: maps}, progress, None).verdicts[kind].label for maps in stacks)


def main(seeds: int = 200) -> None:
    print(f"| Planted | Steps | {' | '.join(get_args(Label))} |")
    for kind in PLANTED:
        for steps in (10, 20, 50):
            found = verdicts(kind, steps, seeds)
            print(f"| {kind} | {steps} | {' | '.join(f'{found[label] / seeds:.1%}' for label in get_args(Label))} |")
