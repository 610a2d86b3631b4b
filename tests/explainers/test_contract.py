"""What every explainer promises, on both runtimes where that could matter."""

import numpy as np
import pytest

import semcont
from semcont.engine.calls import CachedCalls
from semcont.modalities.image.modality import PICTURES

from helpers import EXPLAINERS, QUICK, QUICK_MORE, classifier, frames, patch_model, prepared, scene, small_cnn, to_onnx

QUICK = QUICK | QUICK_MORE | {"evidence.seeds": 1, "evidence.deletion": False}
# Rollout needs a transformer, and has one map for every class. models/test_transformers.py holds it to its formula.
NAMES = [name for name in EXPLAINERS if name != "attention_rollout"]
# DIANNA's explainers are kept as they are, with their faults.
own_only = pytest.mark.parametrize("name", [name for name in NAMES if not name.startswith("dianna")])


@pytest.fixture(params=NAMES)
def name(request):
    if reason := EXPLAINERS[request.param].missing():
        pytest.skip(reason)
    return request.param


@pytest.fixture(params=["torch", "onnx"])
def wrap(request, tmp_path):
    return lambda net: net if request.param == "torch" else to_onnx(net, tmp_path / "model.onnx", dynamic=(0, 2, 3))


def in_several_segments(name, net):
    """A model and its frames. DIANNA's LIME finds one segment in a small picture, and so gives a flat map."""
    side = 96 if name == "dianna_lime" else 32
    return classifier(net, size=str(side)), frames(side=side)


def experiment(model, name, **changes):
    fields = {"image": scene(32, 32), "variation": "rotation", "steps": 2, "settings": QUICK} | changes
    return semcont.Experiment(model=model, explainers=[name], **fields)


@pytest.mark.parametrize(("cell", "segmentation"), [((0, 0), "grid"), ((1, 2), "slic")])
@own_only
def test_finds_a_planted_patch(name, wrap, cell, segmentation):
    patch = np.s_[cell[0] * 8 : cell[0] * 8 + 8, cell[1] * 8 : cell[1] * 8 + 8]
    frame = np.full((32, 32, 3), 0.2, np.float32)
    frame[patch] = 1
    explainer = EXPLAINERS[name]
    if "segmentation" in explainer.model_fields:
        explainer = explainer(segments=16, segmentation=segmentation)
    else:
        explainer = explainer()
    result = prepared(explainer, classifier(wrap(patch_model(*cell))))(frame, 0)
    assert result.shape == (32, 32)
    outside = np.ones((32, 32), bool)
    outside[patch] = False
    assert result[patch].max() > result[outside].max()


def test_batch_size_changes_nothing(name, wrap):
    model, pictures = in_several_segments(name, wrap(small_cnn()))
    maps = []
    for model.runtime.batch_size in (1, 7, 500):
        maps.append(prepared(EXPLAINERS[name].parse(QUICK), model)(pictures[0], 1))
    assert np.ptp(maps[0]) > 0
    np.testing.assert_allclose(maps[1:], [maps[0]] * 2, atol=1e-4 * np.ptp(maps[0]))


def test_the_order_of_frames_changes_nothing(name):
    model, pictures = in_several_segments(name, small_cnn())
    explain, again = (prepared(EXPLAINERS[name].parse(QUICK), model) for _ in range(2))
    forward = [explain(frame, 1) for frame in pictures]
    backward = [again(frame, 1) for frame in pictures[::-1]]
    assert np.ptp(forward[0]) > 0
    np.testing.assert_array_equal(forward, backward[::-1])


@own_only
def test_a_class_has_the_same_map_beside_another(name):
    model, explainer = classifier(small_cnn()), EXPLAINERS[name].parse(QUICK)
    together = explainer.prepare(model, PICTURES, 0)(frames()[0], [2, 1])
    alone = [prepared(explainer, model)(frames()[0], target) for target in (2, 1)]
    assert not np.array_equal(*alone)
    np.testing.assert_allclose([estimate.map for estimate in together], alone, rtol=1e-9)


@pytest.mark.parametrize(("name", "samples"), [("rise", "shared"), ("rise", "fresh"), ("lime", "fresh")])
def test_a_shared_theta_has_the_same_map_at_any_step_count(name, samples):
    settings = QUICK | {"explain.samples": samples}
    coarse, fine = (
        semcont.run(experiment("shapes", name, image="triangle", steps=steps, settings=settings), cache=False)
        for steps in (10, 20)
    )
    np.testing.assert_array_equal(coarse.thetas, fine.thetas[::2])
    np.testing.assert_array_equal(coarse.maps[name], fine.maps[name][::2])


def test_cached_equals_fresh(name, monkeypatch):
    job = experiment(small_cnn(), name)
    fresh = semcont.run(job, cache=False)
    semcont.run(job)
    monkeypatch.setattr(CachedCalls, "_prepare", lambda *_: 1 / 0)  # so only the cache can answer
    np.testing.assert_array_equal(semcont.run(job).maps[name], fresh.maps[name])


def test_the_seed_matters_only_to_random_explainers(name):
    job = {"image": scene(96, 96), "steps": 1} if name == "dianna_lime" else {}  # large enough for several segments
    first, second = (semcont.run(experiment(small_cnn(), name, seed=seed, **job)).maps[name] for seed in (0, 1))
    assert np.array_equal(first, second) != EXPLAINERS[name].random


@own_only
def test_a_model_that_ignores_the_image_gives_a_flat_map(name, wrap):
    net = small_cnn()
    net[-1].weight.data[:] = 0
    trace = semcont.run(experiment(wrap(net), name))
    assert np.ptp(trace.maps[name]) == 0


@pytest.mark.parametrize("variation", ["rotation", "contrast"])
@own_only
def test_not_flat_on_the_default_triangle(name, variation):
    only_maps = {"evidence.seeds": 0, "evidence.deletion": False}
    trace = semcont.run(experiment("shapes", name, image="triangle", variation=variation, steps=3, settings=only_maps))
    assert semcont.score(trace).flat == {name: []}
