"""Each explainer against a slow, literal formula or the library that defines it."""

import json
from itertools import combinations
from math import comb

import numpy as np
import pytest
import torch
from scipy.special import expit
from torch import nn

import semcont
from benchmarks.reference import CentredRise
from semcont.core.errors import Declined
from semcont.core.features import Cut
from semcont.explainers import GradCam, KernelShap, Lime, Rise
from semcont.modalities.planes import Cells, segment

from helpers import UNIT, Wrapped, classifier, frames, prepared, shared, small_cnn, softmax_of, to_onnx

NET = small_cnn()
FRAME = frames()[0]


def shapley(labels, hidden, target):
    count = labels.max() + 1
    worth = {}
    for size in range(count + 1):
        for shown in combinations(range(count), size):
            picture = np.where(np.isin(labels, shown)[..., None], FRAME, hidden)
            worth[frozenset(shown)] = softmax_of(NET, picture[None])[0, target]
    values = [
        sum((worth[s | {i}] - worth[s]) / (count * comb(count - 1, len(s))) for s in worth if i not in s)
        for i in range(count)
    ]
    return np.array(values)[labels]


@pytest.mark.parametrize(("segmentation", "segments"), [("grid", 2), ("grid", 6), ("slic", 6)])
def test_kernelshap_equals_brute_force_shapley(segmentation, segments):
    explainer = KernelShap(segments=segments, segmentation=segmentation)
    expected = shapley(segment(FRAME, explainer.segments, explainer.segmentation), FRAME.mean(axis=(0, 1)), 2)
    np.testing.assert_allclose(prepared(explainer, classifier(NET))(FRAME, 2), expected, atol=1e-6)


def test_sampled_kernelshap_nears_shapley_and_keeps_its_sum():
    explainer = KernelShap(segments=12, segmentation="grid", samples=1000, fill="black")
    labels = segment(FRAME, explainer.segments, explainer.segmentation)
    assert 2 ** (labels.max() + 1) > explainer.samples
    expected = shapley(labels, np.float32(0), 2)
    results = np.array([prepared(explainer, classifier(NET), seed)(FRAME, 2) for seed in range(10)])
    assert np.abs(results.mean(axis=0) - expected).max() < 0.05 * np.abs(expected).max()
    result = results[0]
    whole, none = softmax_of(NET, np.stack([FRAME, FRAME * 0]))[:, 2]
    assert sum(result[labels == i][0] for i in range(labels.max() + 1)) == pytest.approx(whole - none, abs=1e-6)


def test_kernelshap_of_one_segment_is_the_whole_change():
    assert KernelShap().fit(KernelShap().coalitions(1, 0), np.array([0.25, 0.75])) == pytest.approx([0.5])


@pytest.mark.parametrize("kind", [Lime, KernelShap])
def test_too_few_samples_for_the_segments_is_declined(kind):
    with pytest.raises(Declined, match="more samples"):
        prepared(kind(samples=20, segments=36), classifier(NET))(FRAME, 0)


@pytest.mark.parametrize(("fill", "hide_color"), [("black", 0), ("segment_mean", None)])
def test_lime_agrees_with_the_lime_package(fill, hide_color):
    from lime.lime_image import LimeImageExplainer

    explainer = Lime(samples=200, segments=16, fill=fill, estimator="plain")
    labels = segment(FRAME, explainer.segments, explainer.segmentation)

    class SameSamples(np.random.RandomState):
        def randint(self, low, high=None, size=None):
            return explainer.coalitions(labels.max() + 1, 5).astype(int).ravel() if size else 0

    theirs = LimeImageExplainer(random_state=SameSamples()).explain_instance(
        FRAME, lambda x: softmax_of(NET, x), (1,), hide_color, None, num_samples=200, segmentation_fn=lambda _: labels
    )
    expected = np.array([weight for _, weight in sorted(theirs.local_exp[1])])[labels]
    model = classifier(NET)
    np.testing.assert_allclose(prepared(explainer, model, 5)(FRAME, 1), expected, atol=1e-4 * np.ptp(expected))
    top = prepared(explainer.model_copy(update={"top": 3}), model, 5)(FRAME, 1)
    np.testing.assert_array_equal(top, theirs.get_image_and_mask(1, num_features=3)[1])


@pytest.mark.parametrize(("size", "cells"), [((32, 32), 8), ((30, 45), 7)])
def test_rise_agrees_with_dianna(size, cells, monkeypatch):
    rise_image = pytest.importorskip("dianna.methods.rise_image", reason="dianna needs Python below 3.13")
    frame = frames(side=45)[0, : size[0], : size[1]]
    explainer = Rise(masks=100, cells=cells, keep=0.6, estimator="plain")
    ours = prepared(explainer, classifier(NET, size=f"{size[1]}x{size[0]}"), 3)(frame, 1)

    # dianna builds its own masks, from our grids and shifts.
    rng = np.random.default_rng(3)
    grids = rng.random((100, cells, cells), np.float32) < 0.6
    shifts = iter(np.stack([rng.integers(-(-side // cells), size=100) for side in size], axis=1).ravel())
    with monkeypatch.context() as patch:
        patch.setattr(np.random, "choice", lambda **_: grids)
        patch.setattr(np.random, "randint", lambda *_: next(shifts))
        theirs = rise_image.RISEImage(100, cells, 0.6, {2: "channels"}).explain(
            lambda x: softmax_of(NET, np.asarray(x)), frame, [1]
        )
    np.testing.assert_allclose(ours, theirs[0], rtol=1e-5)


def masks_of(rise):
    """What is left of a white picture."""
    cells = Cells(classifier(NET), np.ones_like(FRAME), Cut("cells", "black", rise.cells))
    return rise.draw(cells, 0).inputs(slice(None))[:, 0].numpy().astype(np.float64)


@pytest.mark.parametrize("score", ["probability", "log_probability", "log_odds"])
def test_centred_rise_is_mean_plus_covariance(score):
    explainer = CentredRise(masks=50, keep=0.4, fill="mean", score=score)
    masks = masks_of(explainer)
    pictures = masks[..., None] * FRAME + (1 - masks[..., None]) * FRAME.mean(axis=(0, 1))
    p = softmax_of(NET, pictures.astype(np.float32))[:, 1]
    scores = {"probability": p, "log_probability": np.log(p), "log_odds": np.log(p / (1 - p))}[score]
    covariance = np.mean((scores - scores.mean())[:, None, None] * (masks - masks.mean(axis=0)), axis=0)
    result = prepared(explainer, classifier(NET))(FRAME, 1)
    np.testing.assert_allclose(result, scores.mean() + covariance / 0.4, atol=1e-5)


def literal_gradcam(body, head, target):
    features = body(torch.tensor(FRAME).permute(2, 0, 1)[None]).detach().requires_grad_()
    head(features.clone())[0, target].backward()
    cam = (features.grad.mean(dim=(2, 3), keepdim=True) * features).sum(dim=1, keepdim=True).relu()
    return nn.functional.interpolate(cam, (32, 32), mode="bilinear", align_corners=False)[0, 0].detach().numpy()


ENDINGS = {
    "logits": lambda y: y,
    "softmax": lambda y: y.softmax(dim=1),
    "log_softmax": lambda y: nn.functional.log_softmax(y, dim=1),
    "log_of_softmax": lambda y: y.softmax(dim=1).log(),
}


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("runtime", ["torch", "onnx", "onnx with a batch of one"])
def test_gradcam_agrees_with_autograd(ending, runtime, tmp_path):
    model = Wrapped(NET, after=ENDINGS[ending])
    if runtime != "torch":
        model = to_onnx(model, tmp_path / "model.onnx", dynamic=(0,) if runtime == "onnx" else ())
    explain = prepared(GradCam(), classifier(model))
    expected = np.array([literal_gradcam(NET[:6], NET[6:], target) for target in range(4)])
    assert expected.max() > 0
    np.testing.assert_allclose([explain(FRAME, target) for target in range(4)], expected, atol=1e-3 * expected.max())


def test_gradcam_on_an_earlier_layer(tmp_path):
    expected = literal_gradcam(NET[:3], NET[3:], 1)
    assert expected.max() > 0
    for model in (classifier(NET), classifier(to_onnx(NET, tmp_path / "model.onnx"))):
        result = prepared(GradCam(layer=model.runtime.layers()[2]), model)(FRAME, 1)
        np.testing.assert_allclose(result, expected, atol=0.02 * expected.max())


def test_gradcam_of_a_single_sigmoid_explains_either_class(tmp_path):
    net = nn.Sequential(*small_cnn(classes=1), nn.Sigmoid())
    expected = [literal_gradcam(net[:6], lambda x, s=sign: s * net[6:-1](x), 0) for sign in (-1, 1)]
    for model in (net, to_onnx(net, tmp_path / "model.onnx")):
        explain = prepared(GradCam(), classifier(model))
        np.testing.assert_allclose([explain(FRAME, 0), explain(FRAME, 1)], expected, atol=1e-3 * np.max(expected))


def test_gradcam_where_the_head_is_channels_last_and_reads_the_pictures_shape(tmp_path):
    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            self.body, self.linear = NET[:6], nn.Linear(8 * 8 * 8, 3)

        def forward(self, x):
            return self.linear(self.body(x).permute(0, 2, 3, 1).reshape(x.shape[0], -1))

    net = Net()
    expected = [literal_gradcam(net.body, lambda x: net.linear(x.permute(0, 2, 3, 1).flatten(1)), t) for t in range(3)]
    explain = prepared(GradCam(), classifier(to_onnx(net, tmp_path / "model.onnx")))
    np.testing.assert_allclose([explain(FRAME, t) for t in range(3)], expected, atol=5e-3 * np.max(expected))


def test_gradcam_declines_where_the_logits_are_out_of_reach():
    by_hand = Wrapped(NET, after=lambda y: y.exp() / y.exp().sum(dim=1, keepdim=True))
    model = classifier(by_hand)
    np.testing.assert_allclose(expit(model.scores(frames())), softmax_of(NET, frames()), atol=1e-6)
    with pytest.raises(Declined, match="logits"):
        prepared(GradCam(), model)


@pytest.mark.parametrize("series", ["rotation", "contrast_triangle", "transition"])
def test_gradcam_gives_the_expected_values_on_the_papers_model(series):
    expected = json.loads(shared("paper/gradcam_expected.json").read_text())[series]
    model, path = shared("paper/shapes_retrained.onnx"), shared(f"paper/{series}.npz")
    trace = semcont.run(semcont.Experiment(model=model, series=path, explainers=["gradcam"], target=1, settings=UNIT))
    scores = semcont.score(trace, window=trace.thetas[expected.pop("frames") - 1] - trace.thetas[0])
    for distance, values in expected.items():
        for correlation, value in values.items():
            assert scores.correlation("gradcam", correlation, distance).value == pytest.approx(value, abs=0.01)


@pytest.mark.parametrize("keep", [0.5, 0.8])
def test_paired_masks_are_opposites_with_the_same_share_kept(keep):
    masks = masks_of(Rise(masks=401, keep=keep, sampling="paired"))
    assert masks[1::2].mean() == pytest.approx(keep, abs=0.02)
    assert (masks[0:400:2] + masks[1:400:2]).min() == pytest.approx(1, abs=1e-5)
