"""Models whose output is a quantity."""

import json
import re

import numpy as np
import pytest
import torch
from PIL import Image
from scipy import ndimage
from torch import nn

import semcont
from semcont.cli import main
from semcont.report import figures
from semcont.report.view import View

from helpers import QUICK, of_unit_pixels, quick_run, text_of, to_onnx

VALUE = {"model.returns": "value"}
OF_CLASSES = re.compile(r"\bclass|confiden|probabilit|log.odds", re.IGNORECASE)


def balance(ending=None, outputs=1):
    """50 kg, and 400 kg more for a picture that is all red, or less for one that is all blue."""
    net = nn.Sequential(nn.Conv2d(3, 2, 2, 2, bias=False), nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten())
    net[0].weight.data[:] = torch.tensor([[1.0, 0, 0], [0, 0, 1]])[..., None, None] / 4
    head = nn.Linear(2, outputs)
    head.weight.data[:], head.bias.data[:] = torch.tensor([[400.0, -400], [-40, 40]])[:outputs], 50
    return of_unit_pixels(nn.Sequential(net, head, *ending or ()).eval())


def blobs(shift=0):
    y, x = np.mgrid[:32, :32]
    red, green, blue = (
        np.exp(-((x - at - shift) ** 2 + (y - row) ** 2) / 18) for at, row in ((8, 9), (20, 8), (20, 22))
    )
    return np.dstack([red, green, blue / 2]).astype(np.float32)


def kilograms(frames):
    return 50 + 400 * (frames[..., 0] - frames[..., 2]).mean(axis=(1, 2))


@pytest.mark.parametrize("as_onnx", [False, True])
def test_values_and_maps_are_in_the_models_own_units(as_onnx, tmp_path):
    model = to_onnx(balance(), tmp_path / "kg.onnx") if as_onnx else balance()
    black = {"kernelshap.fill": "black", "integrated_gradients.fill": "black", "kernelshap.segmentation": "grid"}
    names = ["kernelshap", "integrated_gradients", "gradcam"]
    trace = quick_run(model, names, VALUE | black | {"kernelshap.segments": 4}, image=blobs())
    np.testing.assert_allclose(trace.values[:, 0], kilograms(trace.frames), rtol=1e-5)
    each_pixel = 400 * (blobs()[..., 0] - blobs()[..., 2]) / 32**2
    np.testing.assert_allclose(trace.maps["integrated_gradients"][0], each_pixel, atol=1e-4)
    quarters = each_pixel.reshape(2, 16, 2, 16).sum(axis=(1, 3))
    np.testing.assert_allclose(trace.maps["kernelshap"][0, ::16, ::16], quarters, atol=1e-3)
    assert trace.maps["gradcam"][0, 9, 8] > 0.9 * trace.maps["gradcam"].max() and not trace.maps["gradcam"][0, 22, 20]


@pytest.mark.parametrize("as_onnx", [False, True])
def test_a_last_sigmoid_is_part_of_the_value(as_onnx, tmp_path):
    net = balance([nn.Sigmoid()])
    net[1].weight.data /= 100
    net[1].bias.data[:] = 0
    trace = quick_run(to_onnx(net, tmp_path / "share.onnx") if as_onnx else net, settings=VALUE, image=blobs())
    np.testing.assert_allclose(trace.values[:, 0], 1 / (1 + np.exp((50 - kilograms(trace.frames)) / 100)), rtol=1e-5)


def test_of_several_values_one_is_chosen_by_its_name():
    trace = quick_run(balance(outputs=2), settings=VALUE, image=blobs(), labels=["red", "blue"], target="blue")
    assert trace.values.shape == (2, 2) and trace.maps["gradcam"][0].argmax() // 32 in (21, 22, 23)
    for labels in (["red"], ["red", "green", "blue"]):
        with pytest.raises(semcont.InputError, match="gives 2 values"):
            quick_run(balance(outputs=2), settings=VALUE, labels=labels)


def test_trust_asks_what_lowers_the_value():
    def honest(predict, frame, target):
        cells = np.kron(np.eye(64).reshape(64, 8, 8), np.ones((4, 4)))[..., None]
        drops = predict([frame])[0, target] - predict(frame * (1 - cells))[:, target]
        return ndimage.gaussian_filter(np.kron(drops.reshape(8, 8), np.ones((4, 4))), 2)

    def peeks(predict, frame, target):
        return frame[..., 0] + 0 * predict([frame])[0, target]

    def blind(predict, frame, target):
        return frame[..., 0]

    def upside_down(predict, frame, target):
        return -honest(predict, frame, target)

    explainers = ["gradcam", "occlusion", "rise", honest, peeks, blind, upside_down]
    job = {"model": balance(), "image": blobs(), "variation": "shift", "steps": 6, "explainers": explainers}
    scores = semcont.score(semcont.run(semcont.Experiment(**job, settings=VALUE | {"shift.end": 0.15})))
    trusted = [verdict.trusted for verdict in scores.verdicts.values()]
    assert trusted == [True, True, True, True, False, None, False]
    assert "does not change for what lowers the value" in scores.verdicts["peeks"].reason
    assert not any(verdict.trusted for verdict in scores.controls.values())


@pytest.mark.parametrize("zero", [0, 273.15])
def test_a_step_is_excused_where_the_value_leaps_whatever_its_zero(zero):
    def model(batch):
        """It turns from reading red to reading blue once the picture is bright enough."""
        red, blue = batch[..., 0].max(axis=(1, 2)), batch[:, 16:, :, 2].mean(axis=(1, 2))
        return zero + np.where(batch[:, 0, 0, 1] < 0.11, red, 30 + 100 * blue)

    def follows(predict, frame, target):
        return frame[..., 0 if frame[0, 0, 1] < 0.11 else 2]

    job = {"image": blobs() / 2, "variation": "brightness", "steps": 6}
    verdict = semcont.score(quick_run(model, [follows], VALUE | {"brightness.end": 0.3}, **job)).verdicts["follows"]
    assert not verdict.jumps and "value leaps" in verdict.excused[0]["excuse"]


def test_no_command_speaks_of_classes(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    to_onnx(balance(), "kg.onnx")
    (tmp_path / "photos").mkdir()
    for shift in range(3):
        Image.fromarray((255 * blobs(shift)).astype(np.uint8)).save(f"photos/{shift}.png")
    quick = " ".join(f"--set {key}={value}" for key, value in QUICK.items())
    for line in (
        "check --image photos/0.png",
        f"run --image photos/0.png --variation blend --set blend.image=photos/2.png --steps 6 {quick} --out run",
        "study --images photos --variation rotation --steps 6 --explainers gradcam --out study",
        "choose --images photos --explainers gradcam,smoothgrad --out answer",
    ):
        assert main([*line.split(), "--model", "kg.onnx", "--set", "model.returns=value"]) == 0
    assert main(["run", "run/run.json", "--out", "run"]) == 0
    printed = capsys.readouterr()
    pages = [text_of(path.read_text()) for path in tmp_path.glob("*/report.html")]
    assert len(pages) == 3 and OF_CLASSES.findall(" ".join([printed.out, printed.err, *pages])) == []
    assert json.loads((tmp_path / "answer/answer.json").read_text())["use"] == "gradcam"

    trace, arrays = semcont.load("run"), np.load("run/trace.npz")
    assert "probabilities" not in arrays and arrays["values"].shape == (7, 1)
    np.testing.assert_allclose(trace.values[:, 0], kilograms(trace.frames), rtol=1e-5)
    assert f"gives the value as {trace.values[0, 0]:.4g}" in printed.out
    assert figures.animation(trace, View()).startswith(b"GIF")


def test_a_value_that_ignores_the_picture_stops_choose():
    with pytest.raises(semcont.InputError, match="wrongly fed"):
        semcont.choose(model=lambda batch: np.full(len(batch), 7.0), images=[blobs()], settings=VALUE)
