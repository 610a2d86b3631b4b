"""Against simulations."""

import numpy as np
import pytest

from semcont.verdict import shares


@pytest.mark.parametrize("share", [0.1, 0.5, 0.67, 0.95])
def test_the_interval_holds_at_every_look_at_once(share):
    ends = {(passed, tried): shares.interval(passed, tried) for tried in range(1, 41) for passed in range(tried + 1)}
    runs = np.random.default_rng(0).binomial(1, share, (2000, 40)).cumsum(axis=1)
    held = [all(ends[passed, n][0] <= share <= ends[passed, n][1] for n, passed in enumerate(run, 1)) for run in runs]
    assert np.mean(held) >= 0.95
    assert ends[30, 40][0] > 0.5 and ends[40, 40] == (pytest.approx(0.8457, abs=1e-3), 1)
