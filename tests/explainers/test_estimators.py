"""The quick estimators tend to the literal formulas, and get there sooner than the plain ones."""

from itertools import product
from math import comb

import numpy as np
import pytest
from scipy.special import expit

from benchmarks.reference import CentredRise
from semcont.core.features import Cut
from semcont.explainers import KernelShap, Lime, Rise
from semcont.explainers.pool import Pool
from semcont.modalities.planes import Cells

from helpers import classifier, frames, prepared, small_cnn, softmax_of

COUNT = 16
EVERY = np.array(list(product((False, True), repeat=COUNT)))
NET, FRAME = small_cnn(), frames()[0]


def game(coalitions):
    """Log-odds that are no sum, and no curve in one either."""
    rng = np.random.default_rng(0)
    single, double = rng.normal(0.3, 0.6, COUNT), rng.normal(0, 0.12, (COUNT, COUNT))
    shown = coalitions.astype(float)
    return shown @ single + ((shown @ double) * shown).sum(axis=1) + 1.5 * shown[:, :3].prod(axis=1) - 4


def literal_shapley():
    worth, sizes = expit(game(EVERY)), EVERY.sum(axis=1)
    weights = np.array([1 / (COUNT * comb(COUNT - 1, size)) for size in range(COUNT)])
    return np.array([weights[sizes[~has]] @ (worth[has] - worth[~has]) for has in EVERY.T])


def literal_lime():
    root = np.exp(-0.25 * ((1 - np.sqrt(EVERY.mean(axis=1))) / 0.25) ** 2)
    design = np.column_stack([EVERY, np.ones(len(EVERY))])
    return np.linalg.lstsq(design * root[:, None], expit(game(EVERY)) * root)[0][:-1]


def pooled(explainer, samples, seed=0):
    pool = Pool(explainer.kernel(COUNT), explainer.is_efficient, samples, seed)
    return pool.values(game(pool.coalitions), expit)[:, 0]


@pytest.mark.parametrize(("explainer", "literal"), [(KernelShap(), literal_shapley), (Lime(), literal_lime)])
def test_the_pool_tends_to_the_literal_formula(explainer, literal):
    due = literal()
    errors = [np.std(pooled(explainer, samples) - due) / due.std() for samples in (400, 4000, 40_000, 2**COUNT)]
    assert errors == sorted(errors, reverse=True) and errors[2] < 0.02 and errors[3] < 1e-6


def test_pooled_shapley_values_keep_their_sum_and_beat_plain_ones():
    due = literal_shapley()
    assert pooled(KernelShap(), 100).sum() == pytest.approx(due.sum())

    def plain(seed):
        explainer = KernelShap(samples=1000, estimator="plain")
        coalitions = explainer.coalitions(COUNT, seed)
        return explainer.fit(coalitions, expit(game(coalitions)))

    quick = np.std([pooled(KernelShap(), 1000, seed) - due for seed in range(10)])
    assert quick < 0.8 * np.std([plain(seed) - due for seed in range(10)])


def masks_of(explainer, seed=0):
    cells = Cells(classifier(NET), np.ones_like(FRAME), Cut("cells", "black", explainer.cells))
    return explainer.draw(cells, seed)


@pytest.mark.parametrize(("cells", "keep"), [(4, 0.5), (7, 0.3)])
def test_components_are_the_masks_own(cells, keep):
    masks = masks_of(Rise(masks=6000, cells=cells, keep=keep))
    components, pictures = masks.components(keep), masks.inputs(slice(None))[:, 0] - keep
    waves = np.array([components.to_map(one) for one in np.eye(len(components.variances))])
    np.testing.assert_allclose(np.tensordot(pictures, waves, ((1, 2), (1, 2))), components.values, atol=1e-4)
    whitened = components.values / np.sqrt(components.variances)
    np.testing.assert_allclose(np.cov(whitened.T), np.eye(len(waves)), atol=0.1)


@pytest.mark.parametrize(("cells", "score"), [(4, "probability"), (8, "log_odds"), (30, "probability")])
def test_rise_as_a_regression_tends_to_mean_plus_covariance(cells, score):
    """With 30 cells, most components are not fitted."""
    explainer = Rise(masks=20_000, cells=cells, keep=0.4, score=score)
    masks = masks_of(explainer).inputs(slice(None))[:, 0]
    p = softmax_of(NET, masks[..., None] * FRAME)[:, 1]
    scores = p if score == "probability" else np.log(p / (1 - p))
    covariance = np.tensordot(scores - scores.mean(), masks, 1) / len(masks)
    found = prepared(explainer, classifier(NET))(FRAME, 1) - scores.mean()
    # The literal sum is itself noisy, by this much.
    noise = scores.std() * masks.std() / len(masks) ** 0.5
    assert np.sqrt(np.mean((0.4 * found - covariance) ** 2)) < 1.2 * noise < 0.35 * covariance.std()


def test_rise_as_a_regression_needs_under_half_the_masks():
    model = classifier(NET)
    due = prepared(CentredRise(masks=20_000), model, 99)(FRAME, 1).ravel()
    quick, slow = (
        np.mean([np.corrcoef(prepared(one, model, seed)(FRAME, 1).ravel(), due)[0, 1] for seed in range(5)])
        for one in (Rise(masks=300), CentredRise(masks=600))
    )
    assert quick > slow
