"""Against simulations and literal sums."""

from math import comb

import numpy as np
import pytest
from scipy import integrate

from semcont.verdict import shares


@pytest.mark.parametrize("share", [0.1, 0.5, 0.67, 0.95])
def test_the_interval_holds_at_every_look_at_once(share):
    ends = {(passed, tried): shares.interval(passed, tried) for tried in range(1, 41) for passed in range(tried + 1)}
    runs = np.random.default_rng(0).binomial(1, share, (2000, 40)).cumsum(axis=1)
    held = [all(ends[passed, n][0] <= share <= ends[passed, n][1] for n, passed in enumerate(run, 1)) for run in runs]
    assert np.mean(held) >= 0.95
    assert ends[30, 40][0] > 0.5 and ends[40, 40] == (pytest.approx(0.8457, abs=1e-3), 1)


def test_equals_are_seldom_told_apart_however_often_one_looks():
    wins = np.random.default_rng(0).binomial(1, 0.5, (4000, 60)).cumsum(axis=1)
    assert shares.clearly_more(wins, np.arange(1, 61) - wins).any(axis=1).mean() <= 0.025
    assert [bool(shares.clearly_more(*pair)) for pair in ((8, 0), (7, 0), (0, 8), (0, 0))] == [True, *[False] * 3]


@pytest.mark.parametrize(("passed", "tried", "total"), [(0, 0, 6), (4, 4, 8), (1, 4, 40), (6, 8, 8), (2, 5, 6)])
def test_the_chance_to_reach_the_bar_is_the_literal_sum(passed, tried, total):
    def weight(passed, tried):
        return integrate.quad(lambda share: share**passed * (1 - share) ** (tried - passed), 0, 1, epsabs=0)[0]

    left = total - tried
    enough = [more for more in range(left + 1) if 3 * (passed + more) >= 2 * total]
    due = sum(comb(left, more) * weight(passed + more, total) for more in enough) / weight(passed, tried)
    assert shares.chance_to_reach(2 / 3, passed, tried, total) == pytest.approx(due)
