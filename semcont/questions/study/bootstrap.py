"""Intervals for means, by resampling whole references. The frames of a series are not independent; images are."""

import numpy as np
from scipy import stats

RESAMPLES = 4000
# With five, all fall on one side of the truth in one study out of sixteen, so no resampling can give 95%.
FEWEST_REFERENCES = 6
_BLOCK = 100


def intervals(values: np.ndarray, references: np.ndarray, miss: np.ndarray | float = 0.05) -> np.ndarray:
    """(2, columns): the ends of an interval for the mean of each column of (series, columns) `values`.

    NaN values are left out. `references` numbers each series' image from 0. `miss` is how often an interval
    may miss. Ends are NaN where too few references have a value.
    """
    count, defined = int(references.max()) + 1, ~np.isnan(values)
    sums, counts = np.zeros((2, count, values.shape[1]))
    np.add.at(sums, references, np.where(defined, values, 0))
    np.add.at(counts, references, defined)

    rng = np.random.default_rng(0)
    means = np.full((RESAMPLES, values.shape[1]), np.nan)
    for start in range(0, RESAMPLES, _BLOCK):
        weights = rng.multinomial(count, np.full(count, 1 / count), _BLOCK).astype(float)
        drawn = weights @ counts
        np.divide(weights @ sums, drawn, out=means[start : start + _BLOCK], where=drawn > 0)

    # Plain percentiles are too narrow for small samples, so they are widened by as much as Student's t is.
    sizes = (counts > 0).sum(axis=0)
    n = np.maximum(sizes, 2)
    tails = stats.norm.cdf(stats.t.ppf(miss / 2, n - 1) * np.sqrt(n / (n - 1)))
    ends = np.full((2, values.shape[1]), np.nan)
    for column in np.flatnonzero(sizes >= FEWEST_REFERENCES):
        ends[:, column] = np.nanquantile(means[:, column], [tails[column], 1 - tails[column]])
    return ends
