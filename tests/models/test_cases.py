"""The outside cases in ../shared/cases, each against the value that its own library gave."""

import json
import runpy

import numpy as np
import pytest

import semcont

from helpers import UNIT, shared

MODULES = ["gated", "strips", "keeping", "weight_normed", "scripted", "with_mask", "frozen", "hooking"]
CASES = [
    *(f"module_{name}" for name in MODULES),
    *("weights_inception", "weights_wrapped_head", "weights_checkpoint"),
    *("multilabel_probabilities", "multilabel_config", "image_metadata", "rescaling_inside", "yolo_style"),
    *("zipmap", "sklearn_flat", "two_inputs", "multiband"),
]
STATE_THEIR_SCALE = [name for name in CASES if name.startswith(("weights", "image_", "rescaling", "yolo"))]


def run_case(name, monkeypatch, settings=None):
    monkeypatch.chdir(shared("cases"))
    case = json.loads(shared("cases/expected.json").read_text())[name]
    call = case["call"]
    if call["model"].startswith("modules.py:"):
        call["model"] = runpy.run_path("modules.py")[call["model"].partition(":")[2]]()
    call["settings"] = call.get("settings", {}) | {"evidence.deletion": False} | (settings or {})
    if name not in STATE_THEIR_SCALE:
        call["settings"] |= UNIT
    if name == "two_inputs":
        call["settings"]["model.inputs"] = "facts=0"
    varied = {} if "series" in call else {"variation": "blur", "steps": 1}
    experiment = semcont.Experiment(**call, **varied, explainers=["gradcam"])
    return semcont.run(experiment), case["expected"]


@pytest.mark.parametrize("name", CASES)
def test_a_case_gives_its_right_value(name, monkeypatch):
    trace, right = run_case(name, monkeypatch)
    if "gradcam" in right:
        expected = np.load(right["gradcam"])
        np.testing.assert_allclose(trace.maps["gradcam"][0], expected, atol=1e-3 * expected.max())
    else:
        np.testing.assert_allclose(trace.probabilities[0], right["probabilities"], atol=2e-3)
    assert trace.labels == right.get("labels")


@pytest.mark.parametrize(("name", "word"), [("module_dropping", "random"), ("regression", "model.returns=value")])
def test_a_case_that_has_no_right_map_is_refused(name, word, monkeypatch):
    with pytest.raises(semcont.InputError, match=word):
        run_case(name, monkeypatch)


def test_the_regression_gives_its_value(monkeypatch):
    trace, right = run_case("regression", monkeypatch, {"model.returns": "value"})
    np.testing.assert_allclose(trace.values[0], [right["value"]], atol=0.05)


@pytest.mark.parametrize("name", ["dicom", "nifti", "video"])
def test_a_scan_or_a_clip_gives_its_right_frames(name, monkeypatch):
    trace, right = run_case(name, monkeypatch)
    np.testing.assert_allclose(trace.frames[0].mean(axis=(0, 1)), right["frame_mean_rgb"], atol=1e-3)
    assert len(trace.frames) == right.get("frames", 2)
