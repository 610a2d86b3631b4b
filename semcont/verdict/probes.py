"""Asking the model itself what each frame's score rests on, to set the maps against where steps cannot be halved.

A frame's probes are the explained class's log-odds on copies with some parts hidden, the same ones in every frame. They
come in pairs of opposites: all parts and none, all but one and that one alone, and random halves.
"""

from functools import lru_cache
from math import prod

import numpy as np
from scipy.special import expit

from semcont.verdict.terms import Terms

_PLACES, _BLOCKS = 64, 16  # a map of up to so many places has a part for each, and a larger one is cut into blocks
_PAIRS, _HALVES = 32, (8, 16)  # in all, if that leaves room for the fewest random halves; and the range of those
_ROUNDING = 1e-5  # of the scores


def are_fine(shape: tuple[int, ...]) -> bool:
    """Whether every place of such a map is probed by itself."""
    return prod(shape) <= _PLACES


@lru_cache(maxsize=8)
def parts(shape: tuple[int, ...]) -> np.ndarray:
    """The part of each place of a flattened map."""
    cuts = shape if are_fine(shape) else tuple(np.minimum(shape, int(_BLOCKS ** (1 / len(shape)))))
    blocks = [along * cut // size for along, cut, size in zip(np.indices(shape), cuts, shape, strict=True)]
    return np.ravel_multi_index(blocks, cuts).ravel()


def _firsts(count: int) -> np.ndarray:
    """(pairs, count): the parts that the first of each pair shows."""
    halves = np.random.default_rng(0).random((count, np.clip(_PAIRS - 1 - count, *_HALVES))).T < 0.5
    return np.vstack([np.ones(count, bool), ~np.eye(count, dtype=bool), halves])


def shown(shape: tuple[int, ...]) -> np.ndarray:
    """(probes, places): what each probe leaves of a frame whose map has this shape."""
    firsts = _firsts(parts(shape).max() + 1)
    return np.vstack([firsts, ~firsts])[:, parts(shape)]


def evidence(probes: np.ndarray, count: int, terms: Terms) -> np.ndarray:
    """(views, frames, count): each part's effect on the score, in the ways that an explainer may see it.

    That is among all other parts, alone, and among about half of them; in log-odds and in probability.
    """
    views = []
    for scores in (probes, expit(probes)) if terms.are_log_odds else (probes,):
        first, second = np.split(scores, 2, axis=1)
        views += [first[:, :1] - first[:, 1 : 1 + count], second[:, 1 : 1 + count] - second[:, :1]]
        views.append(np.linalg.lstsq(2.0 * _firsts(count) - 1, (first - second).T)[0].T)
    # The fit would give a weight even to a word that is not there.
    matters = np.abs(views[:2]).max(axis=0) > _ROUNDING * np.ptp(probes, axis=1, keepdims=True)
    return np.array(views) * matters
