"""A ridge regression on all samples and on all but each block, at once."""

import numpy as np

from semcont.verdict.noise import BLOCKS

FITS = 1 + BLOCKS


def membership(blocks: np.ndarray) -> np.ndarray:
    """(samples, FITS): 1 where a sample is in a fit. The first fit has all, and every fit has those of block -1."""
    return np.column_stack([np.ones(len(blocks)), blocks[:, None] != np.arange(BLOCKS)])


class Ridge:
    """Its strength never depends on the scores: a choice between two strengths would put a jump into a series."""

    def __init__(self, features: np.ndarray, blocks: np.ndarray, penalty: np.ndarray, weights: np.ndarray | float = 1):
        """(samples, k) features, and a penalty for each of the k."""
        self.features, self._members = features, membership(blocks)
        self._weighted = features.T * weights
        each = np.array([self._weighted[:, blocks == block] @ features[blocks == block] for block in range(-1, BLOCKS)])
        whole = each.sum(axis=0) + np.diag(penalty)
        self._inverses = np.linalg.inv([whole, *(whole - each[1:])])

    def fit(self, scores: np.ndarray) -> np.ndarray:
        """(k, FITS) coefficients. `scores` are (samples, 1), or (samples, FITS) if each fit has its own."""
        return np.einsum("fjk,kf->jf", self._inverses, self._weighted @ (scores * self._members))

    def matrix(self) -> np.ndarray:
        """(k, samples): from the scores to the first fit's coefficients."""
        return self._inverses[0] @ self._weighted

    def mean(self, values: np.ndarray) -> np.ndarray:
        """(FITS,): over each fit's samples."""
        return (values * self._members).sum(axis=0) / self._members.sum(axis=0)

    def slope(self, guess: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """(FITS,): how far the scores follow each fit's guess at them."""
        centred = guess - self.mean(guess)
        spread = self.mean(centred**2)
        return np.divide(self.mean(centred * scores), spread, out=np.zeros(FITS), where=spread > 0)
