import math
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit
from skimage.metrics import structural_similarity

from semcont.verdict import drivers, pairs
from semcont.verdict.continuity import continuity
from semcont.verdict.correlations import distance_correlation
from semcont.verdict.explanations import Explanations
from semcont.verdict.rank_tests import kendall, spearman

THETAS = np.linspace(0, 1, 11)
ODDS = np.linspace(3, -2, 11)


def to_reference(maps, distance, normalisation="minmax"):
    return Explanations(maps, points=[]).measured(normalisation).to_reference[distance]


def drifting(places=THETAS):
    return np.exp(-((np.linspace(-1, 2, 60) - np.asarray(places)[:, None]) ** 2) / 2)


@given(st.integers(0, 10**6), st.lists(st.integers(2, 6), min_size=1, max_size=3))
def test_distances_match_their_definitions_for_any_shape(seed, shape):
    maps = np.random.default_rng(seed).normal(size=(3, *shape))
    scaled = [((one - one.min()) / (one.max() - one.min())).ravel() for one in maps]
    assert to_reference(maps, "msd") == pytest.approx([sum((one - scaled[0]) ** 2) / one.size for one in scaled])
    expected = [stats.wasserstein_distance(one, scaled[0]) for one in scaled]
    assert to_reference(maps, "wasserstein") == pytest.approx(expected)
    assert to_reference(maps, "msd", "raw")[1] == pytest.approx(np.mean((maps[1] - maps[0]) ** 2))


def test_the_spatial_distances_see_what_wasserstein_cannot():
    maps = np.random.default_rng(0).random((2, 12, 16))
    maps[0, 0, :2] = 0, 1
    maps[1] = maps[0][::-1]
    y, x = np.mgrid[:12, :16].reshape(2, -1) / 16
    places = [y * np.cos(angle) + x * np.sin(angle) for angle in np.pi * np.arange(8) / 8]
    sliced = np.mean([stats.wasserstein_distance(one, one, maps[0].ravel(), maps[1].ravel()) for one in places])
    assert to_reference(maps, "wasserstein")[1] == 0
    assert to_reference(maps, "spatial_wasserstein")[1] == pytest.approx(sliced)
    alike = structural_similarity(*maps, data_range=1, use_sample_covariance=False)
    assert to_reference(maps, "ssim")[1] == pytest.approx(1 - alike)


def test_distance_correlation_is_the_literal_formula_and_its_test_is_fair():
    rng = np.random.default_rng(0)
    x = np.linspace(0, 1, 20)
    y = (x - 0.5) ** 2 + rng.normal(0, 0.01, 20)

    def covariance(u, v):
        a, b = (np.array([[abs(p - q) for p in w] for q in w]) for w in (u, v))
        return (a * b).mean() + a.mean() * b.mean() - 2 * (a.mean(axis=0) * b.mean(axis=0)).mean()

    value, _ = distance_correlation(x, y)
    assert value**2 == pytest.approx(covariance(x, y) / (covariance(x, x) * covariance(y, y)) ** 0.5)
    assert distance_correlation(x, x**2)[1] < 0.001
    assert np.mean([distance_correlation(x, rng.random(20))[1] < 0.05 for _ in range(400)]) < 0.07


def test_correlations_are_scipys_without_the_reference_and_within_the_window():
    rng = np.random.default_rng(0)
    maps, odds = rng.random((11, 5, 5)), rng.normal(size=11)
    result = continuity({"x": maps}, THETAS + 5, odds, window=0.7)
    by = {"theta": THETAS, "confidence": np.abs(expit(odds) - expit(odds[0]))}
    functions = {"pearson": stats.pearsonr, "spearman": stats.spearmanr, "kendall": stats.kendalltau}
    for driver, values in by.items():
        for name, function in functions.items():
            row = result.correlation("x", name, "wasserstein", driver)
            expected = function(values[1:8], to_reference(maps, "wasserstein")[1:8])
            assert (row.value, row.n) == pytest.approx((expected.statistic, 7))
            if name != "spearman":  # where scipy only approximates
                assert row.p_value == pytest.approx(expected.pvalue)


@pytest.mark.parametrize(("ours", "scipys"), [(spearman, stats.spearmanr), (kendall, stats.kendalltau)])
@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([1, 2, 3], [1, 2, 3]),
        ([1, 2, 3, 4], [0, 0, 1, 2]),
        ([1, 2, 3, 4, 5], [5, 3, 4, 2, 1]),
        ([1, 1, 2, 3, 3], [1, 2, 2, 2, 9]),
        ([4, 1, 1, 1, 2], [0, 7, 3, 3, 0]),
    ],
)
def test_p_values_for_few_frames_count_every_order(ours, scipys, x, y):
    every = np.abs([scipys(x, order).statistic for order in permutations(y)])
    value, p_value = ours(np.array(x), np.array(y))
    assert p_value == pytest.approx(np.mean(every >= abs(value) - 1e-9))


@pytest.mark.parametrize("test", [spearman, kendall])
def test_perfect_ranks_have_the_chance_of_their_order(test):
    for count in (3, 4, 10, 11, 30, 100):
        assert test(np.arange(count), -np.arange(count)) == pytest.approx(
            (-1, 2 / math.factorial(count)), rel=1e-6, abs=0
        )
    assert test(np.arange(1000), np.arange(1000))[1] > 0
    last_only = np.arange(20) // 19
    assert test(last_only, last_only)[1] == pytest.approx(1 / 20)


@pytest.mark.parametrize("odds", [np.linspace(40, 90, 11), np.linspace(-20, 200, 11), np.linspace(-800, -900, 11)])
def test_saturation_makes_no_false_ties(odds):
    result = continuity({"x": drifting()}, THETAS, odds)
    assert result.correlation("x", driver="confidence").value == pytest.approx(1)


def test_a_rise_and_a_fall_in_confidence_rank_by_their_size():
    assert drivers.confidence(np.array([3.0, 9.0, 1.0])).order.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("maps", "odds", "driver", "reason"),
    [
        (np.full((11, 4), 0.3), ODDS, "theta", "flat"),
        (np.arange(11.0)[:, None] * np.ones(4), ODDS, "theta", "flat"),
        (drifting([0] * 11), ODDS, "theta", "do not change"),
        (drifting([0] * 11) + 1e-8 * np.random.default_rng(0).random((11, 60)), ODDS, "theta", "do not change"),
        (drifting([0] + [0.3] * 10), ODDS, "theta", "distance is constant"),
        (drifting(), np.full(11, 2.0), "confidence", "confidence is constant"),
        (drifting(), 2 + 1e-7 * THETAS, "confidence", "confidence is constant"),
        (drifting()[:3], ODDS[:3], "theta", "fewer than 3"),
    ],
)
def test_what_cannot_be_correlated_is_undefined_with_its_reason(maps, odds, driver, reason):
    rows = [row for row in continuity({"x": maps}, THETAS[: len(maps)], odds).correlations if row.driver == driver]
    assert len(rows) >= 6
    for row in rows:
        assert row.value is None and row.p_value is None
        assert row.note.startswith("undefined") and reason in row.note


def test_some_flat_maps_are_scored_and_flagged():
    maps = drifting()
    maps[[0, 4]] = 0
    result = continuity({"x": maps}, THETAS, ODDS)
    assert result.flat == {"x": [0, 4]}
    assert result.correlation("x").value is not None
    assert result.correlation("x").note == "the reference's map is flat; flat maps in 1 of 10 frames"


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4), st.booleans()), min_size=2, max_size=8))
def test_pair_checks_match_a_loop_over_pairs(rows):
    cause, effect, used = map(np.array, zip(*rows, strict=True))
    ordered = [(i, j) for i, j in permutations(np.flatnonzero(used), 2) if cause[j] > cause[i]]
    result = pairs.check(cause, effect, used)
    assert result.count == len(ordered)
    assert result.share == (pytest.approx(np.mean([effect[j] > effect[i] for i, j in ordered])) if ordered else None)
    drops = sorted(effect[j] - effect[i] for i, j in ordered if effect[j] <= effect[i])
    assert [effect[j] - effect[i] for i, j in result.worst] == drops[:3]


def test_the_definitions_tell_the_model_from_the_explainer():
    """The model steps back once and the explainer follows it: Definitions 1 and 3 break, and 4 holds."""
    places = THETAS[[0, 1, 2, 3, 5, 4, 6, 7, 8, 9, 10]]
    result = continuity({"x": drifting(places)}, THETAS, 8 * places - 4, changes_class=True)
    found = {check.definition: check for check in result.checks if check.distance in ("msd", None)}
    assert (found[1].share, found[1].worst) == (pytest.approx(44 / 45), ((4, 5),))
    assert (found[3].share, found[3].worst) == (pytest.approx(54 / 55), ((4, 5),))
    assert found[4].share == 1
    assert 3 not in {check.definition for check in continuity({"x": drifting()}, THETAS, ODDS).checks}
