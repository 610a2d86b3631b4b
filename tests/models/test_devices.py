"""The tensor path. It runs on the CPU everywhere, and on a GPU too where there is one."""

import numpy as np
import pytest
import torch

import semcont
from semcont import InputError
from semcont.engine.planning import plan
from semcont.engine.running import Run
from semcont.modalities.image.modality import PICTURES
from semcont.models import choice
from semcont.runtimes.devices import choose_device
from semcont.runtimes.onnx import on_torch
from semcont.runtimes.torch import device as torch_device

from exports import EXPORTS
from helpers import EXPLAINERS, QUICK, classifier, frames, prepared, small_cnn, to_onnx

DEVICES = sorted({"cpu", choose_device("auto")})


def assert_same_maps(model, on_cpu, more=("occlusion", "gradcam_plus_plus")):
    frame = frames(1, model.form.size[0], model.form.channels)[0]
    for kind in (EXPLAINERS[name] for name in (*PICTURES.explainers, *more)):
        result, expected = (prepared(kind.parse(QUICK), one)(frame, 1) for one in (model, on_cpu))
        np.testing.assert_allclose(result, expected, atol=2e-3 * np.ptp(expected), err_msg=kind.name)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("kind", ["shapes", *(kind for kind in EXPORTS if kind != "batch of eight")])
def test_an_onnx_graph_on_torch_gives_the_same_maps(kind, device, tmp_path):
    source = kind if kind == "shapes" else to_onnx(EXPORTS[kind][0], tmp_path / "model.onnx", *EXPORTS[kind][1:])
    on_cpu = classifier(source)
    assert_same_maps(on_cpu.replaced(runtime=on_cpu.runtime.on_torch(device)), on_cpu)


@pytest.mark.skipif(DEVICES == ["cpu"], reason="no GPU")
def test_auto_uses_the_gpu():
    model = classifier(small_cnn(), device="auto", scale="imagenet", bgr=True)
    assert model.runtime.device == classifier("shapes", device="auto").runtime.device != "cpu"
    assert_same_maps(
        model,
        classifier(small_cnn(), scale="imagenet", bgr=True),
        ["occlusion", "gradcam_plus_plus", "smoothgrad", "integrated_gradients"],
    )


def test_a_wrong_conversion_falls_back_to_the_cpu_and_says_why(monkeypatch):
    real = on_torch.OnnxOnTorch
    monkeypatch.setattr(choice, "choose_device", lambda wanted: "cuda")
    monkeypatch.setattr(on_torch, "OnnxOnTorch", lambda *parts: real(*parts[:-1], "cpu"))
    monkeypatch.setattr(on_torch, "ConvertModel", lambda model: small_cnn(classes=2, channels=1))
    trace = semcont.run(semcont.Experiment(model="shapes", image="circle", variation="blur", steps=1, settings=QUICK))
    assert trace.device == "cpu" and len(trace.maps) == 4
    assert any("not on CUDA" in warning and "other outputs" in warning for warning in trace.warnings)


def test_the_batch_shrinks_until_it_fits(monkeypatch):
    model = classifier(small_cnn())
    expected = model.scores(frames(20))
    forward = model.runtime.forward

    def cramped(batch):
        if len(batch) > 3:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return forward(batch)

    monkeypatch.setattr(model.runtime, "forward", cramped)
    np.testing.assert_allclose(model.scores(frames(20)), expected, atol=1e-5)
    assert model.runtime.batch_size == 2


@pytest.mark.parametrize("onnx", [False, True])
def test_half_precision_is_a_recorded_choice_with_its_error(onnx, tmp_path, monkeypatch):
    def run(precision):
        job = {"image": frames()[0], "variation": "blur", "steps": 2, "explainers": ["rise", "gradcam"]}
        return semcont.run(semcont.Experiment(model=model, **job, settings=QUICK | {"model.precision": precision}))

    model = to_onnx(small_cnn(), tmp_path / "model.onnx") if onnx else small_cnn()
    monkeypatch.setattr(torch_device, "_has", lambda device, precision: precision == "bfloat16")
    exact, rough, refused = map(run, ("float32", "bfloat16", "float16"))
    assert [trace.request.settings["model.precision"] for trace in (rough, refused)] == ["bfloat16", "float32"]
    assert "log-odds by up to 0.0" in " ".join(rough.warnings) and "does not have it" in " ".join(refused.warnings)
    assert 1e-4 < np.abs(rough.maps["rise"] - exact.maps["rise"]).max() / np.ptp(exact.maps["rise"]) < 0.1
    np.testing.assert_allclose(rough.log_odds, exact.log_odds, atol=1e-5)
    np.testing.assert_allclose(rough.maps["gradcam"], exact.maps["gradcam"], atol=1e-6)
    np.testing.assert_array_equal(refused.maps["rise"], exact.maps["rise"])


def test_overlapping_frames_give_the_same_maps():
    job = semcont.Experiment(model=small_cnn(), image=frames()[0], variation="rotation", steps=9, settings=QUICK)
    model, traces = classifier(job.model), []
    for model.runtime.overlap in (1, 4):
        *_, last = Run(plan(job), model, cache=False).steps()
        traces.append(last.result)
    np.testing.assert_equal((traces[0].maps, traces[0].repeats), (traces[1].maps, traces[1].repeats))


def test_a_missing_device_is_named(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(InputError, match="no CUDA device"):
        classifier("shapes", device="cuda")
