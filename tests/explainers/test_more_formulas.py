"""The further explainers, against Captum, DIANNA and the papers' formulas."""

from functools import partialmethod

import numpy as np
import pytest
import torch
from captum import attr

import semcont
from semcont.core.errors import Declined
from semcont.core.task import Target
from semcont.explainers.gradcam import GradCamPlusPlus, HiResCam, LayerCam
from semcont.explainers.gradients import ExpectedGradients, GradientTimesInput, IntegratedGradients, SmoothGrad
from semcont.explainers.occlusion import Occlusion
from semcont.modalities.image import dianna
from semcont.modalities.image.dianna import DiannaKernelShap, DiannaLime, DiannaRise

from exports import EXPORTS
from helpers import (
    EXPLAINERS,
    UNIT,
    Wrapped,
    classifier,
    frames,
    patch_model,
    prepared,
    shared,
    small_cnn,
    softmax_of,
    to_onnx,
)

NET, FRAME = small_cnn(), frames()[0]
INPUT = torch.tensor(FRAME).permute(2, 0, 1)[None]
BLANK = INPUT.mean(dim=(2, 3), keepdim=True).expand_as(INPUT)
needs_dianna = pytest.mark.skipif(bool(DiannaRise.missing()), reason="dianna needs Python below 3.13")


def assert_close(ours, theirs, share=1e-3):
    np.testing.assert_allclose(ours, theirs, atol=share * np.ptp(theirs))


def test_occlusion_agrees_with_captum():
    theirs = attr.Occlusion(lambda x: NET(x).softmax(1)).attribute(INPUT, (3, 8, 8), (3, 4, 4), BLANK, target=1)
    assert_close(prepared(Occlusion(places=7), classifier(NET))(FRAME, 1), theirs[0, 0].numpy())


@pytest.mark.parametrize("onnx", [False, True])
def test_integrated_gradients_agree_with_captum_through_scaling_and_softmax(onnx, tmp_path):
    mean, std = (torch.tensor(values)[:, None, None] for values in ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)))
    whole = Wrapped(NET, before=lambda x: ((x - mean) / std).flip(1))
    theirs = attr.IntegratedGradients(whole).attribute(INPUT, BLANK, 1, n_steps=32, method="riemann_middle")
    model = Wrapped(NET, after=lambda y: y.softmax(1))
    model = classifier(to_onnx(model, tmp_path / "m.onnx") if onnx else model, scale="imagenet", bgr=True)
    assert_close(prepared(IntegratedGradients(), model)(FRAME, 1), theirs[0].sum(0).detach().numpy())


def test_smoothgrad_is_the_mean_saliency_of_noisy_copies():
    noisy = [FRAME + 0.15 * np.random.default_rng([4, n]).standard_normal(FRAME.shape) for n in range(10)]
    theirs = attr.Saliency(NET).attribute(torch.tensor(np.array(noisy)).float().permute(0, 3, 1, 2).requires_grad_(), 2)
    assert_close(prepared(SmoothGrad(samples=10), classifier(NET), 4)(FRAME, 2), theirs.sum(1).mean(0).numpy())


@pytest.mark.parametrize("onnx", [False, True])
def test_gradcam_plus_plus_is_the_papers_formula(onnx, tmp_path):
    torch.manual_seed(1)
    net = torch.nn.Sequential(*small_cnn()[:6], torch.nn.Flatten(), torch.nn.Linear(512, 3)).eval()
    features = net[:6](INPUT).detach().requires_grad_()
    (g,) = torch.autograd.grad(net[6:](features)[0, 1], features)
    alpha = g**2 / (2 * g**2 + features.sum((2, 3), keepdim=True) * g**3)
    cam = ((alpha * g.relu()).sum((2, 3), keepdim=True) * features).sum(1, keepdim=True).relu()
    theirs = torch.nn.functional.interpolate(cam, 32, mode="bilinear")[0, 0].detach().numpy()
    model = classifier(to_onnx(net, tmp_path / "m.onnx") if onnx else net)
    assert_close(prepared(GradCamPlusPlus(), model)(FRAME, 1), theirs)


@pytest.mark.parametrize("onnx", [False, True])
@pytest.mark.parametrize(("stage", "end"), [(-2, 5), (-1, 6)])
@pytest.mark.parametrize(("kind", "weight"), [(HiResCam, torch.clone), (LayerCam, torch.relu)])
def test_cams_by_place_are_their_papers_formulas(kind, weight, stage, end, onnx, tmp_path):
    torch.manual_seed(1)
    net = torch.nn.Sequential(*small_cnn()[:6], torch.nn.Flatten(), torch.nn.Linear(512, 3)).eval()
    features = net[:end](INPUT).detach().requires_grad_()
    (slopes,) = torch.autograd.grad(net[end:](features)[0, 1], features)
    cam = (weight(slopes) * features).sum(1, keepdim=True).relu()
    theirs = torch.nn.functional.interpolate(cam, 32, mode="bilinear")[0, 0].detach().numpy()
    model = classifier(to_onnx(net, tmp_path / "m.onnx") if onnx else net)
    assert_close(prepared(kind(layer=model.stages()[stage]), model)(FRAME, 1), theirs)


def test_gradient_times_input_agrees_with_captum():
    of_the_difference = attr.InputXGradient(lambda difference: NET(BLANK + difference))
    theirs = of_the_difference.attribute((INPUT - BLANK).requires_grad_(), 1)
    assert_close(prepared(GradientTimesInput(), classifier(NET))(FRAME, 1), theirs[0].sum(0).detach().numpy())


def test_expected_gradients_tend_to_captums():
    torch.manual_seed(0)
    np.random.seed(0)
    baselines = BLANK + 0.25 * torch.randn(2000, 3, 1, 1)
    theirs = attr.GradientShap(NET).attribute(INPUT, baselines, n_samples=2000, target=1)[0].sum(0).detach().numpy()
    ours = prepared(ExpectedGradients(samples=2000), classifier(NET))(FRAME, 1)
    assert np.linalg.norm(ours - theirs) < 0.1 * np.linalg.norm(theirs)


@pytest.mark.parametrize("kind", EXPORTS)
def test_gradients_on_any_export_are_right_or_declined(kind, tmp_path):
    model = to_onnx(EXPORTS[kind][0], tmp_path / "model.onnx", *EXPORTS[kind][1:])
    model = classifier(model)
    frame = frames(1, model.form.size[0], model.form.channels)[0]
    layer = model.runtime.default_layer()
    each_place, means = (model.layer_gradients(layer, each)(frame, Target(1))[1] for each in (True, False))
    assert_close(each_place.mean(axis=(1, 2)), means, 0.01)
    if kind == "uint8":
        with pytest.raises(Declined, match="whole numbers"):
            IntegratedGradients().resolved(model)
        return
    # Integrated gradients add up to the change in the logit.
    ends = model.runtime.forward(model.put_frames(np.array([frame, 0 * frame])))
    total = prepared(IntegratedGradients(fill="black", samples=200), model)(frame, 1).sum()
    assert total == pytest.approx(-np.diff(model.task.logit(Target(1)).of(ends)).item(), rel=0.02)


def test_a_quantised_model_has_no_gradients():
    names = ["smoothgrad", "gradcam_plus_plus", "occlusion"]
    job = {"image": "cat", "variation": "blur", "steps": 1, "explainers": names}
    trace = semcont.run(semcont.Experiment(model=shared("inputs/int8_qdq.onnx"), **job, settings=UNIT))
    assert list(trace.maps) == ["occlusion"] and all("quantised" in text for text in trace.failures.values())


@needs_dianna
def test_diannas_explainers_give_what_dianna_gives(tmp_path):
    import dianna

    def probabilities(batch):
        return softmax_of(NET, np.asarray(batch))

    path = to_onnx(
        Wrapped(NET, lambda x: x.permute(0, 3, 1, 2), lambda y: y.softmax(1)), tmp_path / "m.onnx", (1, 32, 32, 3)
    )
    cases = [
        (DiannaRise(masks=50, score="probability"), "RISE", probabilities, {"n_masks": 50, "p_keep": 0.8}),
        (DiannaLime(samples=50), "LIME", probabilities, {"num_samples": 50, "random_state": 3}),
        (DiannaKernelShap(samples=60, segments=9), "KernelSHAP", str(path), {"nsamples": 60, "n_segments": 9}),
    ]
    for ours, method, model, settings in cases:
        np.random.seed(3)
        theirs = dianna.explain_image(model, FRAME, method, [1], axis_labels={2: "channels"}, **settings)[0]
        state = np.random.get_state()[1].copy()
        np.testing.assert_allclose(prepared(ours, classifier(NET), 3)(FRAME, 1), theirs, atol=1e-5, err_msg=method)
        np.testing.assert_array_equal(np.random.get_state()[1], state)


@needs_dianna
def test_diannas_kernelshap_keeps_as_many_segments_as_in_the_paper(tmp_path, monkeypatch):
    import dianna
    import shap

    ours = prepared(DiannaKernelShap(samples=300, segments=36), classifier(NET), 3)(FRAME, 1)
    assert len(np.unique(ours[ours != 0])) > 15
    # Too few samples for AIC.
    assert prepared(DiannaKernelShap(samples=10, segments=36), classifier(NET), 3)(FRAME, 1).any()

    monkeypatch.setattr(
        shap.KernelExplainer, "shap_values", partialmethod(shap.KernelExplainer.shap_values, l1_reg="aic")
    )
    path = to_onnx(
        Wrapped(NET, lambda x: x.permute(0, 3, 1, 2), lambda y: y.softmax(1)), tmp_path / "m.onnx", (1, 32, 32, 3)
    )
    np.random.seed(3)
    settings = {"axis_labels": {2: "channels"}, "nsamples": 300, "n_segments": 36}
    assert_close(ours, dianna.explain_image(str(path), FRAME, "KernelSHAP", [1], **settings)[0], 0.01)


@needs_dianna
def test_diannas_kernelshap_is_off_by_one_and_says_so():
    image = np.full((32, 32, 3), 0.2)
    image[8:16, 8:16] = 1
    settings = {"model.size": 32, "dianna_kernelshap.samples": 100, "dianna_kernelshap.segments": 16}
    job = {"image": image, "variation": "blur", "steps": 1, "settings": settings, "target": 0}
    trace = semcont.run(semcont.Experiment(model=patch_model(1, 1), explainers=["dianna_kernelshap"], **job))
    values = trace.maps["dianna_kernelshap"][0]
    assert values[12, 20] == values.max() > values[12, 12] == 0
    assert "segment after" in " ".join(trace.warnings)


def test_without_dianna_only_its_explainers_are_missing(monkeypatch):
    monkeypatch.setattr(dianna, "find_spec", lambda name: None)
    job = {"model": "shapes", "image": "circle", "variation": "blur", "steps": 1}
    trace = semcont.run(semcont.Experiment(**job, explainers=["DIANNA-LIME", "Grad-CAM++"]))
    assert list(trace.maps) == ["gradcam_plus_plus"] and "Python below 3.13" in trace.failures["dianna_lime"]
    assert [name for name, kind in EXPLAINERS.items() if kind.missing()] == [n for n in EXPLAINERS if "dianna" in n]
