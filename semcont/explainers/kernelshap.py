"""KernelSHAP (Lundberg and Lee, 2017): each segment's Shapley value, found by a weighted regression."""

from itertools import combinations
from math import comb

import numpy as np
from scipy import linalg

from semcont.core.errors import Declined
from semcont.explainers.surrogate import Surrogate, uniforms
from semcont.verdict.noise import BLOCKS


def _size_weights(count: int, sizes: np.ndarray) -> np.ndarray:
    """The Shapley kernel's total weight on all coalitions of each size."""
    return (count - 1) / (sizes * (count - sizes))


class KernelShap(Surrogate):
    """Hides segments, and shares the score out among them as Shapley values."""

    name = "kernelshap"
    title = "KernelSHAP"
    is_efficient = True
    min_agreement = 0.8

    def kernel(self, count: int) -> np.ndarray:
        return np.pad(_size_weights(count, np.arange(1, count)), 1)

    def coalitions(self, count: int, seed: int) -> np.ndarray:
        """The first row hides everything and the last nothing."""
        if 2**count <= self.count:
            return np.arange(2**count)[:, None] >> np.arange(count) & 1 == 1
        # Each coalition comes with its complement, so only the smaller half is chosen.
        pairs = (self.count - 2) // 2
        sizes = np.arange(1, count // 2 + 1)
        shares = _size_weights(count, sizes) / np.where(2 * sizes == count, 2, 1)
        chosen = []
        # The smallest coalitions weigh most. A size is listed in full if its share of the budget covers it.
        while len(sizes) > 1 and pairs * shares[0] / shares.sum() >= comb(count, sizes[0]):
            members = np.array(list(combinations(range(count), sizes[0])))
            chosen.append(np.eye(count, dtype=bool)[members].any(axis=1))
            pairs, sizes, shares = pairs - len(members), sizes[1:], shares[1:]
        drawn = sizes[np.searchsorted(np.cumsum(shares) / shares.sum(), (np.arange(pairs) + 0.5) / pairs)]
        ranks = uniforms(seed, self.count // 2, count)[:pairs].argsort(axis=1).argsort(axis=1)
        half = np.vstack([np.zeros(count, bool), *chosen, ranks < drawn[:, None]])
        return np.vstack([half, ~half[::-1]])

    def blocks(self, coalitions: np.ndarray) -> np.ndarray:
        rows, sizes = np.arange(len(coalitions)), coalitions.sum(axis=1)
        count = coalitions.shape[1]
        listed = np.array([drawn >= comb(count, size) for size, drawn in enumerate(np.bincount(sizes).tolist())])
        # A coalition's complement is as far from the end as it is from the start, and shares its block.
        return np.where(listed[sizes], -1, np.minimum(rows, rows[::-1]) % BLOCKS)

    def fit(self, coalitions: np.ndarray, scores: np.ndarray) -> np.ndarray:
        count = coalitions.shape[1]
        total = scores[-1] - scores[0]
        inner, gains = coalitions[1:-1].astype(np.float64), scores[1:-1] - scores[0]
        sizes = coalitions[1:-1].sum(axis=1)
        weights = _size_weights(count, sizes) / np.bincount(sizes)[sizes]
        # The values must sum to `total`, so the last one is what the others leave.
        others = inner[:, :-1] - inner[:, -1:]
        weighted = others.T * weights
        wanted = weighted @ (gains - inner[:, -1] * total)
        values, _, rank, _ = linalg.lstsq(weighted @ others, wanted, cond=1e-10, lapack_driver="gelsy")
        if rank < count - 1:
            raise Declined(
                f"{self.count} samples cannot tell {count} segments apart; use more samples or fewer segments"
            )
        return np.append(values, total - values.sum())
