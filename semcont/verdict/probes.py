"""Asking the model itself how it treats each frame, to set the maps against.

A frame's probes are the explained class's log-odds on it, and then on copies with some parts hidden, the same ones in
every frame. An edit may leave the whole sentence's score alone, and yet change which words that score rests on.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import numpy as np
from scipy.special import expit

from semcont.verdict.terms import Terms
from semcont.verdict.trajectory import Trajectory
from semcont.verdict.trust import Test

_EACH = 48  # copies with half of the parts hidden, and as many with a few
# Correlations: of what a map foretells with the probes, and of the changes in both from frame to frame.
FORETELLS, FOLLOWS = 0.75, 0.22
_STILL = 1e-4  # of the probes' spread. A model that moves less has not moved


@lru_cache(maxsize=4)
def shown(places: int) -> np.ndarray:
    """(probes, places): what each probe leaves of a frame."""
    rng = np.random.default_rng(0)
    half = rng.random((places, _EACH // 2)).T < 0.5
    # Every part takes its turn, beside about one in sixteen of the others.
    few = (np.arange(places) % _EACH != np.arange(_EACH)[:, None] % places) & (rng.random((_EACH, places)) > 1 / 16)
    return np.vstack([np.ones(places, bool), half, ~half, few])


def views(probes: np.ndarray, terms: Terms) -> Iterator[tuple[slice, np.ndarray]]:
    """The ways in which an explainer may see the model: from near the input or from afar, on either scale.

    Each is some of the probes, and the scores on them. The last axis of `probes` is cut.
    """
    for some in (slice(1, 1 + _EACH), slice(1 + _EACH, None)) if probes.shape[-1] > 1 else (slice(None),):
        yield some, probes[..., some]
        if terms.are_log_odds:
            yield some, expit(probes[..., some])


def _beyond_size(values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Each row without what the number of shown words tells, so that a map's zero may lie anywhere."""
    line = np.column_stack([np.ones(len(sizes)), sizes])
    rest = values - (line @ np.linalg.lstsq(line, values.T)[0]).T
    return np.where(np.abs(rest) > 1e-9 * np.abs(values).max(axis=1, keepdims=True), rest, 0)


def _cosines(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    sizes = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    return np.sum(first * second, axis=1) / np.where(sizes > 0, sizes, 1)


def faithful(trajectory: Trajectory) -> Test:
    """A short text has too few words for the test that displaces a map, and a word list can pass that one.

    Here the weights of the words that a probe shows must foretell its score, and change as the model does.
    """
    points = [
        point
        for point in trajectory.points
        if point.probes is not None and point.explained == trajectory.points[0].explained
    ]
    maps, probes = np.array([point.map for point in points]), np.array([point.probes for point in points])
    is_clear = np.array(
        [(gap := trajectory.ruler.between(*pair)).clear >= gap.noise for pair in pairwise(points)], bool
    )
    levels, changes = [], []
    for some, scores in views(probes, points[0].terms):
        words = shown(maps.shape[1])[some]
        foretold, found = (_beyond_size(values, words.sum(axis=1)) for values in (maps @ words.T, scores))
        if (matters := found.any(axis=1)).any():
            levels.append(_cosines(foretold, found)[matters].mean())
        steps = np.diff(found, axis=0)
        if (moved := is_clear & (steps.std(axis=1) > _STILL * found.std())).any():
            changes.append(_cosines(np.diff(foretold, axis=0), steps)[moved].mean())
    if not levels:
        return Test(passed=None, value=None, words="no word moves the model more than another")
    level = float(max(levels))
    if level < FORETELLS:
        return Test(passed=False, value=level, words="its weights do not foretell what hiding words does to the model")
    if max(changes, default=1) < FOLLOWS:
        return Test(passed=False, value=level, words="its weights do not change as the model's use of the words does")
    return Test(passed=True, value=level, words="its weights foretell what hiding words does to the model")
