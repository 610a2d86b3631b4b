"""KernelSHAP (Lundberg and Lee, 2017): each segment's Shapley value, found by a weighted regression."""

import numpy as np
from scipy.special import comb

from semcont.errors import Declined
from semcont.explainers.surrogate import Surrogate, uniforms


def _size_weights(count: int, sizes: np.ndarray) -> np.ndarray:
    """The Shapley kernel's total weight on all coalitions of each size."""
    return (count - 1) / (sizes * (count - sizes))


class KernelShap(Surrogate):
    """Hides segments, and shares the score out among them as Shapley values."""

    name = "kernelshap"
    title = "KernelSHAP"

    def _exact(self, count: int) -> bool:
        return 2**count <= self.samples

    def coalitions(self, count: int, seed: int) -> np.ndarray:
        """The first row hides everything and the last nothing."""
        if self._exact(count):
            return np.arange(2**count)[:, None] >> np.arange(count) & 1 == 1
        pairs = (self.samples - 2) // 2
        # Sizes come in the kernel's proportions, and each coalition with its complement: both cut the noise.
        shares = np.cumsum(_size_weights(count, np.arange(1, count)))
        sizes = 1 + np.searchsorted(shares / shares[-1], (np.arange(pairs) + 0.5) / pairs)
        drawn = uniforms(seed, pairs, count).argsort(axis=1).argsort(axis=1) < sizes[:, None]
        return np.vstack([np.zeros(count, bool), drawn, ~drawn, np.ones(count, bool)])

    def fit(self, coalitions: np.ndarray, scores: np.ndarray) -> np.ndarray:
        count = coalitions.shape[1]
        total = scores[-1] - scores[0]
        inner, gains = coalitions[1:-1].astype(np.float64), scores[1:-1] - scores[0]
        sizes = inner.sum(axis=1)
        weights = _size_weights(count, sizes) / comb(count, sizes) if self._exact(count) else np.ones(len(inner))
        # The values must sum to `total`, so the last one is what the others leave.
        others = inner[:, :-1] - inner[:, -1:]
        weighted = others.T * weights
        values, _, rank, _ = np.linalg.lstsq(weighted @ others, weighted @ (gains - inner[:, -1] * total), rcond=1e-10)
        if rank < count - 1:
            raise Declined(
                f"{self.samples} samples cannot tell {count} segments apart; use more samples or fewer segments"
            )
        return np.append(values, total - values.sum())
