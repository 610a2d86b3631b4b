"""Segmenters: a class's score is its mean over its own region, wherever the variation carries that."""

import numpy as np
import pytest
import torch

import semcont
from semcont import InputError

from helpers import to_onnx
from locators import THREE, Segmenter, squares

NAMES = ["background", "red", "green"]
BARE = {"evidence.deletion": False, "evidence.bisection": False, "occluder.places": 3}


def run(model=None, settings=(), **more):
    given = {"image": squares(*THREE), "variation": "contrast", "steps": 1, "explainers": "hirescam", "labels": NAMES}
    given |= {"image": None, "variation": None, "steps": None} if "series" in more else {}
    return semcont.run(semcont.Experiment(model=model or Segmenter(), settings=BARE | dict(settings), **given | more))


def chances(frames, stride=1):
    return Segmenter("softmax", stride)(torch.tensor(frames).permute(0, 3, 1, 2)).detach().numpy()


@pytest.mark.parametrize("as_onnx", [False, True])
@pytest.mark.parametrize(("ending", "stride"), [("logits", 4), ("softmax", 1), ("channels_last", 2), ("named", 1)])
def test_each_class_scores_its_mean_over_the_pixels_that_it_has(ending, stride, as_onnx, tmp_path):
    model = Segmenter(ending, stride)
    names = ("aux", "out") if ending == "named" else ("y",)
    trace = run(str(to_onnx(model, tmp_path / "m.onnx", (1, 3, 64, 64), outputs=names)) if as_onnx else model)
    every = chances(trace.frames, stride)
    literal = [[one[kind][every[0].argmax(axis=0) == kind].mean() for kind in range(3)] for one in every]
    np.testing.assert_allclose(trace.probabilities, literal, atol=2e-4)
    assert trace.request.settings["model.returns"] == "masks" and trace.label(trace.target) == "red"
    assert (trace.maps["hirescam"][0] * trace.outlines[0]).sum() > 0.7 * trace.maps["hirescam"][0].sum()


@pytest.mark.parametrize("ending", ["one_sigmoid", "one_bare"])
def test_one_channel_is_a_class_and_its_absence(ending):
    trace = run(Segmenter(ending), labels=["red"], explainers="gradient_x_input")
    assert trace.labels == ["not red", "red"] and trace.target == 1 and trace.outlines[0].sum() == 2 * 144
    assert trace.outputs[0] == pytest.approx(np.mean(1 / (1 + np.exp([-4, -2.8]))), abs=1e-3)
    assert trace.maps["gradient_x_input"][0][trace.outlines[0]].min() > 0


def test_a_point_picks_one_region_and_the_turn_carries_it():
    trace = run(variation="rotation", steps=2, settings={"target.at": "0.72,0.35", "rotation.end": 180})
    assert trace.target == 1 and trace.outlines[0].sum() == 144 and trace.outlines[0][22, 46]
    np.testing.assert_array_equal(trace.outlines[1:], [np.rot90(trace.outlines[0], -n) for n in (1, 2)])
    np.testing.assert_allclose(trace.outputs, 1 / (1 + np.exp(-2.8)), atol=0.002)


def test_in_ready_made_frames_a_region_is_met_again_where_it_touches():
    frames = np.array([squares(("red", 14 + 6 * n, 14), ("red", 30, 50, 0.85)) for n in range(4)])
    trace = run(series=frames, settings={"target.at": "0.2,0.2"})
    assert trace.outlines[-1].sum() == 144 and trace.outlines[-1][14, 32] and np.ptp(trace.outputs) < 1e-3


def test_what_is_not_there_is_refused_with_what_is():
    with pytest.raises(InputError, match=r"finds no green in this picture. It finds: background \(.*\), red \(98"):
        run(image=squares(THREE[0]), target="green")
    with pytest.raises(InputError, match="nothing in this picture but background"):
        run(image=squares())
    assert run(image=squares(), target="background").outlines.all()
    with pytest.raises(InputError, match=r"gives 'output' \(3\)\. That is not what model.returns=masks needs"):
        run(lambda pictures: pictures.mean(axis=(1, 2)), {"model.returns": "masks"})


def test_the_judge_sets_two_regions_of_one_class_against_each_other():
    images = [squares(("red", 14 + n, 14 + 6 * n), ("red", 48, 50 - 6 * n, 0.85)) for n in range(6)]
    answer = semcont.choose(model=Segmenter(), images=images, explainers="gradcam hirescam", labels=NAMES)
    assert answer.use == "hirescam" and answer.explainers["hirescam"].specificity > 0.9
    assert answer.explainers["gradcam"].trusted is False
