"""What explainers find in pictures whose right answer is known, in torch and in ONNX."""

import numpy as np
import pytest

import semcont

from helpers import EXPLAINERS, QUICK, QUICK_MORE, classifier, patch_model, prepared, scene, small_cnn, to_onnx

QUICK = QUICK | QUICK_MORE | {"evidence.seeds": 1, "evidence.deletion": False}
# These need a transformer. models/test_transformers.py holds them to their formulas.
NAMES = [name for name in EXPLAINERS if name not in ("attention_rollout", "legrad", "chefer")]
# DIANNA's explainers are kept as they are, with their faults.
own_only = pytest.mark.parametrize("name", [name for name in NAMES if not name.startswith("dianna")])


@pytest.fixture(params=["torch", "onnx"])
def wrap(request, tmp_path):
    return lambda net: net if request.param == "torch" else to_onnx(net, tmp_path / "model.onnx", dynamic=(0, 2, 3))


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


@pytest.mark.parametrize(("name", "samples"), [("rise", "shared"), ("rise", "fresh"), ("lime", "fresh")])
def test_a_shared_theta_has_the_same_map_at_any_step_count(name, samples):
    settings = QUICK | {"explain.samples": samples}
    coarse, fine = (
        semcont.run(experiment("shapes", name, image="triangle", steps=steps, settings=settings), cache=False)
        for steps in (10, 20)
    )
    np.testing.assert_array_equal(coarse.thetas, fine.thetas[::2])
    np.testing.assert_array_equal(coarse.maps[name], fine.maps[name][::2])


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
