"""A quicker runtime is used only where it gives what the original gives."""

import os
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
import torch

import semcont
from semcont.core.errors import Declined
from semcont.core.task import Target
from semcont.explainers import GradCam, Rise
from semcont.modalities.image.modality import PICTURES
from semcont.modalities.image.model.settings import PictureModelSettings
from semcont.models.choice import ModelChoice
from semcont.runtimes import compiling
from semcont.runtimes.onnx import bfloat16
from semcont.runtimes.torch import compiled

from helpers import ROOT, Wrapped, frames, prepared, scene, small_cnn, to_onnx

FRAMES = frames()


@pytest.fixture(autouse=True)
def small_models_too(monkeypatch):
    monkeypatch.setattr(compiling, "_WORTH_COMPILING", (0, np.inf))


@pytest.fixture
def offered():
    try:
        bfloat16.check_offered()
    except Declined as reason:
        pytest.skip(f"bfloat16: {reason}")


def load(source, **settings):
    source = source if isinstance(source, torch.nn.Module) else str(source)
    return ModelChoice(source, PICTURES, PictureModelSettings(size="32", **{"scale": "unit"} | settings)).load(
        tuple, many_passes=True
    )


def sampled(model):
    return model.stream(lambda rows: model.put_frames(FRAMES[rows]), len(FRAMES), [Target(1)], sampled=True)[:, 0]


def test_a_module_is_exported_once_and_gives_the_same_maps(monkeypatch):
    net = Wrapped(small_cnn(), after=lambda y: {"logits": y.softmax(dim=1), "other": y[:, :2]})
    quick, original = load(net, precision="float32"), load(net, compile=False)
    assert isinstance(quick.runtime, compiled.Compiled) and not isinstance(original.runtime, compiled.Compiled)
    np.testing.assert_array_equal(quick.scores(FRAMES), original.scores(FRAMES))
    for explainer in (Rise(masks=64), GradCam()):
        found, due = (prepared(explainer, model)(FRAMES[0], 1) for model in (quick, original))
        np.testing.assert_allclose(found, due, atol=1e-3 * np.ptp(due))
    np.testing.assert_allclose(*(model.input_gradients()(FRAMES, Target(1)) for model in (quick, original)), atol=1e-7)

    monkeypatch.setattr(compiled, "_export", lambda _: 1 / 0)
    assert isinstance(load(net, precision="float32").runtime, compiled.Compiled)


def test_a_module_that_branches_on_its_picture_stays_in_torch(capfd):
    net = Wrapped(small_cnn(), before=lambda x: x if x.mean() > 0.02 else 1 - x)
    model = load(net)
    assert not isinstance(model.runtime, compiled.Compiled) and model.precision == "float32"
    assert capfd.readouterr() == ("", "")


def test_an_export_that_gives_other_outputs_is_dropped(monkeypatch, tmp_path):
    other = to_onnx(small_cnn(seed=1), tmp_path / "other.onnx").read_bytes()
    monkeypatch.setattr(compiled, "_export", lambda _: other)
    model = load(small_cnn(), precision="float32")
    np.testing.assert_allclose(sampled(model), model.scores(FRAMES)[:, 1], atol=1e-5)


@pytest.mark.parametrize("shape", [{}, {"dynamic": ()}, {"dynamic": (), "example": (2, 3, 32, 32)}])
def test_only_random_samples_run_in_bfloat16(offered, tmp_path, shape):
    file = to_onnx(small_cnn(), tmp_path / "model.onnx", **shape)
    model, exact = load(file), load(file, precision="float32")
    assert (model.precision, exact.precision) == ("bfloat16", "float32") and model.fingerprint != exact.fingerprint
    for altered in (False, True):
        np.testing.assert_array_equal(model.scores(FRAMES, altered), exact.scores(FRAMES))
    assert 1e-6 < np.abs(sampled(model) - sampled(exact)).max() < 0.05
    maps = []
    for model.runtime.batch_size in (2, 64):
        maps.append(prepared(Rise(masks=100), model)(FRAMES[0], 1))
    np.testing.assert_array_equal(*maps)
    assert np.corrcoef(maps[0].ravel(), prepared(Rise(masks=100), exact)(FRAMES[0], 1).ravel())[0, 1] > 0.95


def test_a_model_whose_small_differences_bfloat16_would_lose_stays_in_float32(offered, tmp_path):
    net = small_cnn()
    net[8].bias.data += 300
    assert load(to_onnx(net, tmp_path / "model.onnx")).precision == "float32"


def test_auto_is_recorded_as_what_it_chose_and_is_float32_without_the_hardware(monkeypatch, tmp_path):
    def lacking():
        raise Declined("this CPU does not have it")

    monkeypatch.setattr(bfloat16, "check_offered", lacking)
    job = {"image": scene(32, 32), "variation": "blur", "steps": 1, "explainers": "rise"}
    trace = semcont.run(semcont.Experiment(model=str(to_onnx(small_cnn(), tmp_path / "model.onnx")), **job))
    assert trace.request.settings["model.precision"] == "float32"
    assert not trace.noted("reduced_precision") and not trace.noted("stays_in_float32")


WATCHED = """
import sys
calls = []
outward = ("socket.", "urllib.", "subprocess.", "os.fork")
sys.addaudithook(lambda event, args: event.startswith(outward) and calls.append(event))
import numpy as np, onnx
from semcont.runtimes.onnx import bfloat16
from semcont.runtimes.onnx.layout import Layout
model = onnx.load(sys.argv[1])
layout, batch = Layout.of(model, model.graph.input[0].name), np.ones((1, 1, 64, 64), np.float32)
calls.clear()
print(bfloat16.Bfloat16(model, layout, batch, 1).together(layout.feeds(batch)).shape, calls)
print([name for name in sys.modules if "telemetry" in name and "openvino" in name])
"""


def test_openvino_contacts_nobody(tmp_path):
    """A stand-in for its telemetry package shows whether that would be loaded."""
    if not find_spec("openvino"):
        pytest.skip("OpenVINO is not installed")
    (tmp_path / "openvino_telemetry.py").write_text("raise SystemExit('telemetry was loaded')")
    home = tmp_path / "empty"
    home.mkdir()
    environment = os.environ | {"HOME": str(home), "PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)])}
    line = [sys.executable, "-c", WATCHED, ROOT / "models/shapes.onnx"]
    result = subprocess.run(line, env=environment, capture_output=True, text=True)
    assert result.stdout.splitlines() == ["(1, 2) []", "[]"], result.stderr
    assert not (home / "intel").exists()
