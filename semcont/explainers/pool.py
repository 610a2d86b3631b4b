"""One pool of coalitions for LIME and KernelSHAP, and a fit that is guided by the log-odds.

A coalition is the set of segments that a sample shows. Each method is a regression with its own weight on each size
of coalition, so one pool that holds every size serves both. Its even part follows Musco and Witter (2024).

A probability is ruled by a few samples, but log-odds are nearly a sum over the segments. So a cheap guide is fitted to
those, the method is run on the guide's scores for thousands of coalitions, and the real samples correct what it missed.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy.special import gammaln

from semcont.explainers.ridge import FITS, Ridge, membership
from semcont.verdict.noise import BLOCKS

_BINOMIAL_SHARE = 0.4  # of the sizes, which are drawn as LIME draws them. The rest are even, as leverage scores are
_GOLDEN = (5**0.5 - 1) / 2  # its multiples cover 0..1 evenly, wherever they are cut off
_PENALTY = 1
_SAMPLES_WORTH = 256  # the weight, in samples, of the prior that the guide leaves no residual
_SIMULATED, _MOST_SIMULATED_VALUES = 8, 2**23  # coalitions that only the guide scores: for each real one, and in all


def binomial(count: int, keep: float = 0.5) -> np.ndarray:
    """The chance of each size of coalition, from 0 to `count`, if each segment is shown with the chance `keep`."""
    sizes = np.arange(count + 1)
    ways = gammaln(count + 1) - gammaln(sizes + 1) - gammaln(count - sizes + 1)
    return np.exp(ways + count * np.log(1 - keep) + sizes * np.log(keep / (1 - keep)))


def _chances(count: int) -> np.ndarray:
    chances = _BINOMIAL_SHARE * binomial(count) + (1 - _BINOMIAL_SHARE) / (count - 1)
    chances[[0, -1]] = 0
    return chances / chances.sum()


def _drawn(chances: np.ndarray, pairs: int, seed: int) -> np.ndarray:
    """Each coalition is followed by its complement. A segment keeps its numbers when a frame has more segments."""
    start, *streams = np.random.default_rng(seed).spawn(len(chances))
    places = (start.random() + _GOLDEN * np.arange(pairs)) % 1
    sizes = np.searchsorted(np.cumsum(chances) / chances.sum(), places).clip(max=len(streams))
    numbers = np.column_stack([stream.random(pairs) for stream in streams])
    bars = np.pad(np.sort(numbers), ((0, 0), (0, 1)), constant_values=1)[np.arange(pairs), sizes]
    half = numbers < bars[:, None]
    return np.stack([half, ~half], axis=1).reshape(2 * pairs, -1)


def _ends(count: int) -> np.ndarray:
    return np.array([[False], [True]]).repeat(count, axis=1)


def _terms(coalitions: np.ndarray) -> np.ndarray:
    """Of the guide: a curve in the size, and for each segment an effect that may grow with the size."""
    share = coalitions.mean(axis=1, keepdims=True)
    size, own = 2 * share - 1, coalitions - share
    return np.hstack([10 * size ** np.arange(4), own, own * size / 2])


class _Method:
    """A weighted regression on coalitions whose first shows nothing, and whose second everything."""

    def __init__(self, coalitions: np.ndarray, blocks: np.ndarray, weights: np.ndarray, exact: bool, shrinkage: float):
        """If `exact`, the values sum to the difference between those two. `shrinkage` draws them towards even ones."""
        self.exact, self.share = exact, coalitions.mean(axis=1, keepdims=True)
        count = coalitions.shape[1]
        features = coalitions - self.share if exact else np.column_stack([coalitions - 0.5, np.ones(len(coalitions))])
        penalty = np.zeros(features.shape[1])
        penalty[:count] = max(shrinkage, 1e-9) * np.mean(weights @ features[:, :count] ** 2)
        self.ridge = Ridge(features, blocks, penalty, weights)

    def values(self, scores: np.ndarray) -> np.ndarray:
        """(segments, FITS)."""
        gains = scores - scores[0]
        if not self.exact:
            return self.ridge.fit(gains)[:-1]
        own = self.ridge.fit(gains - self.share * gains[1])
        return own - own.mean(axis=0) + gains[1] / len(own)

    def matrix(self) -> np.ndarray:
        """(segments, coalitions): `values` for all coalitions, of scores whose first is 0."""
        fit = self.ridge.matrix()
        if not self.exact:
            return fit[:-1]
        fit[:, 1] -= fit @ self.share[:, 0]
        fit -= fit.mean(axis=0)
        fit[:, 1] += 1 / len(fit)
        return fit


def _weighted(coalitions: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """The coalitions of a size share its weight."""
    sizes = coalitions.sum(axis=1)
    return kernel[sizes] / np.bincount(sizes)[sizes]


@lru_cache(maxsize=16)
def _simulated(kernel: tuple[float, ...], exact: bool, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The guide's terms on many coalitions, and the matrix that takes their scores to the method's values."""
    inner = np.pad(kernel[1:-1], 1)
    coalitions = np.vstack([_ends(len(kernel) - 1), _drawn(inner + inner[::-1], rows // 2, seed=2**32)])
    weights = _weighted(coalitions, np.array(kernel))
    method = _Method(coalitions, np.full(len(weights), -1), weights, exact, 0)
    return _terms(coalitions).astype(np.float32), method.matrix()


class Pool:
    """Serves every frame with this many segments. `kernel` is the method's whole weight on each size, from 0."""

    def __init__(self, kernel: np.ndarray, exact: bool, samples: int, seed: int) -> None:
        count = len(kernel) - 1
        if 2**count <= samples:
            inner = np.arange(1, 2**count - 1)[:, None] >> np.arange(count) & 1 == 1
            blocks = np.full(2**count, -1)
        else:
            inner = _drawn(_chances(count), samples // 2 - 1, seed)
            blocks = np.append([-1, -1], np.arange(len(inner)) // 2 % BLOCKS)
        self.coalitions = np.vstack([_ends(count), inner])
        self.has_error = blocks.max() in (-1, BLOCKS - 1)
        rows = _SIMULATED * max(1024, samples)
        # With every coalition, or with so many, a guide has nothing to add.
        guided = blocks.max() >= 0 and rows * count <= _MOST_SIMULATED_VALUES
        shrinkage = _SAMPLES_WORTH / samples if guided else 0
        weights = _weighted(self.coalitions, kernel)
        self._method = _Method(self.coalitions, blocks, weights, exact, shrinkage)
        self._weights = membership(blocks).T * weights
        self._guide = None
        if guided:
            terms = _terms(self.coalitions)
            self._guide = Ridge(terms, blocks, np.full(terms.shape[1], _PENALTY))
            self._simulated_terms, self._simulated = _simulated(tuple(kernel), exact, rows)

    def means(self, scores: np.ndarray) -> np.ndarray:
        """(FITS,): under the method's weights."""
        return scores[0] + self._weights @ (scores - scores[0]) / self._weights.sum(axis=1)

    def values(self, odds: np.ndarray, score: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """(segments, FITS), from the log-odds of each coalition."""
        scores = score(odds)[:, None]
        if self._guide is None or not np.ptp(scores):
            return np.broadcast_to(self._method.values(scores), (self.coalitions.shape[1], FITS))
        centre = odds.mean()
        fits = self._guide.fit(odds[:, None] - centre)
        guess = score(centre + self._guide.features @ fits)
        simulated = score(centre + (self._simulated_terms @ fits.astype(np.float32)).astype(np.float64))
        slope = self._guide.slope(guess, scores).clip(0, 2)
        return slope * (self._simulated @ (simulated - simulated[0])) + self._method.values(scores - slope * guess)
