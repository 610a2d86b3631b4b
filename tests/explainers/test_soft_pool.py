"""The soft grid, the pool that RISE, LIME and KernelSHAP share on it, and what a map costs."""

from itertools import product

import numpy as np
import pytest

import semcont
from semcont.core.features import Cut
from semcont.core.score_cache import ScoreCache
from semcont.core.task import Target
from semcont.engine.planning import plan
from semcont.explainers.lime import Lime
from semcont.explainers.rise import Rise
from semcont.modalities.image.modality import PICTURES
from semcont.verdict.noise import BLOCKS, agreement

from helpers import EXPLAINERS, classifier, frames, prepared, small_cnn, softmax_of
from tiny_runs import pictures, sound, speech, text

SAMPLING = ("rise", "lime", "kernelshap")


def loaded(given, settings=(), names=SAMPLING):
    """The plan, its model, its first frame, and a list that gains the size of each batch that is run."""
    planned = plan(semcont.Experiment(**given, steps=1, explainers=names, settings=dict(settings)))
    model = planned.load_model()
    frame = planned.source.series(model.form).frames[0]
    model, batches = model.about(frame).uncached(), []
    run = model.preprocessor.run
    model.preprocessor.run = lambda inputs, *more: batches.append(len(inputs)) or run(inputs, *more)
    return planned, model, frame, batches


def economical(name, modality, model):
    return EXPLAINERS[name](**EXPLAINERS[name]().economical(modality)).resolved(model)


@pytest.mark.parametrize("number", [2, 9, 36, 500])
def test_the_soft_cells_add_up_to_the_frame(number):
    model, frame = classifier(small_cnn()), frames()[0]
    cells = PICTURES.features(model, frame, Cut("segments", "black", number, "soft"))
    each = cells.showing(model.put(np.eye(cells.count, dtype=np.float32))).numpy()
    np.testing.assert_allclose(np.moveaxis(each.sum(axis=0), 0, -1), frame, atol=1e-6)
    assert cells.count == pytest.approx(number, rel=0.05)


def test_a_soft_cell_can_be_hidden_by_its_own_mean():
    model, frame = classifier(small_cnn()), frames()[0]
    cells = PICTURES.features(model, frame, Cut("segments", "segment_mean", 16, "soft"))
    hidden = np.moveaxis(cells.showing(model.put(np.zeros((1, 16), np.float32))).numpy()[0], 0, -1)
    np.testing.assert_allclose(hidden.mean(axis=(0, 1)), frame.mean(axis=(0, 1)), atol=1e-5)
    assert 0 < hidden.std(axis=(0, 1)).max() < frame.std(axis=(0, 1)).min()


@pytest.mark.parametrize("keep", [0.5, 0.3])
def test_pooled_rise_is_the_papers_sum_over_every_mask_of_the_grid(keep):
    net, frame = small_cnn(), frames()[0]
    left = np.clip(1.5 - (np.arange(32) + 0.5) / 16, 0, 1)
    tents = np.array([left, 1 - left])
    grids = np.array(list(product((0, 1), repeat=4))).reshape(-1, 2, 2)
    masks, shown = tents.T @ grids @ tents, grids.sum(axis=(1, 2))
    scores = softmax_of(net, (masks[..., None] * frame).astype(np.float32))[:, 1]
    right = np.tensordot(keep**shown * (1 - keep) ** (4 - shown) * scores, masks, 1) / keep
    found = prepared(Rise(sampling="pooled", segments=4, masks=16, keep=keep), classifier(net))(frame, 1)
    np.testing.assert_allclose(found, right, atol=1e-3 * np.ptp(right))


@pytest.mark.parametrize("name", SAMPLING)
def test_few_samples_come_near_the_converged_map_and_know_their_error(name):
    model, frame = classifier(small_cnn()), frames()[0]
    explainer = economical(name, PICTURES, model)
    right = prepared(explainer.with_count(4000), model, 9)(frame, 1)
    found = explainer.prepare(model, PICTURES, 0)(frame, [Target(1)])[0]
    assert np.corrcoef(found.map.ravel(), right.ravel())[0, 1] > 0.9
    assert len(found.jackknife) == BLOCKS and 0.7 < agreement(found.map, found.jackknife) < 1


def test_soft_lime_takes_small_steps_where_slic_jumps():
    model, (first, last) = classifier(small_cnn()), frames(2)

    def unevenness(segmentation):
        explain = prepared(Lime(segmentation=segmentation, segments=9, samples=64), model)
        maps = np.array([explain(first + share * (last - first), 1) for share in np.linspace(0, 0.2, 41, dtype="f4")])
        return np.abs(np.diff(maps, axis=0)).max() / np.ptp(maps)

    assert unevenness("soft") < 0.05 < 0.2 < unevenness("slic")


@pytest.mark.parametrize("make", [pictures, text, sound, speech])
def test_the_three_cost_the_passes_of_one(make, tmp_path):
    planned, model, frame, batches = loaded(make(tmp_path))
    explainers = [economical(name, planned.modality, model) for name in SAMPLING]
    score_cache = ScoreCache(model, planned.modality)
    for explainer in explainers:
        assert np.ptp(explainer.prepare_with(score_cache, 0)(frame, [Target(0)])[0].map) > 0
        assert sum(batches) == explainer.passes(model, planned.modality, frame) <= 128
    assert len({explainer.pool for explainer in explainers}) == 1


@pytest.mark.parametrize("name", SAMPLING)
def test_one_word_takes_two_passes(name, tmp_path):
    planned, model, frame, batches = loaded(text(tmp_path) | {"text": "good"})
    explainer = economical(name, planned.modality, model)
    assert explainer.prepare(model, planned.modality, 0)(frame, [Target(0)])[0].map[0] != 0
    assert sum(batches) == explainer.passes(model, planned.modality, frame) == 2


@pytest.mark.parametrize(("make", "passes"), [(pictures, 50), (text, 8), (sound, 50), (speech, 8)])
def test_occlusion_takes_a_pass_for_each_window_and_one_more(make, passes, tmp_path):
    planned, model, frame, batches = loaded(make(tmp_path))
    explainer = economical("occlusion", planned.modality, model)
    explainer.prepare(model, planned.modality, 0)(frame, [Target(0)])
    assert sum(batches) == explainer.passes(model, planned.modality, frame) == passes


@pytest.mark.parametrize("make", [pictures, text, sound])
def test_economical_settings_are_valid_and_all_have_an_effect(make, tmp_path):
    modality = loaded(make(tmp_path))[0].modality
    for kind in EXPLAINERS.values():
        settings = kind().economical(modality)
        assert not settings.keys() & set(modality.ignored_settings)
        assert kind(**settings).cost <= kind().cost


def test_a_regression_is_explained_by_its_value_on_a_budget_too(tmp_path):
    planned, model, *_ = loaded(pictures(tmp_path), {"model.returns": "value"})
    assert {economical(name, planned.modality, model).score for name in (*SAMPLING, "occlusion")} == {"value"}


def test_speech_gets_one_small_pool_unless_the_user_says_otherwise(tmp_path):
    planned, model, frame, batches = loaded(speech(tmp_path))
    explainers = [explainer.resolved(model) for explainer in planned.explainers.values()]
    score_cache = ScoreCache(model, planned.modality)
    for explainer in explainers:
        explainer.prepare_with(score_cache, 0)(frame, [Target(0)])
    assert 32 < sum(batches) <= 64 and not any(explainer.is_automatic for explainer in explainers)

    lime = Lime(samples=200, segments=36).resolved(model)
    assert (lime.samples, lime.segments, lime.segmentation) == (200, 36, "soft")
    rise = Rise(cells=5).resolved(model)
    assert (rise.cells, rise.sampling, rise.masks) == (5, "independent", None)
