"""Signals: how they reach a model, how they are hidden and varied, and what their maps find."""

import json

import numpy as np
import pytest
import torch
from torch import nn

import semcont
from semcont import InputError
from semcont.cli import main
from semcont.report import drawings
from semcont.report.pictures import ColourScale

from helpers import Wrapped, shared, to_onnx
from signals import Spy, line_cnn, wavy

BARE = {"evidence.deletion": False, "evidence.bisection": False}


def run(model, settings=(), **more):
    given = {"signal": wavy(), "variation": "noise", "steps": 1, "explainers": "occlusion"} | more
    return semcont.run(semcont.Experiment(model=model, settings=BARE | dict(settings), **given))


def test_the_real_models_give_their_right_values():
    coffee = semcont.explain(
        model=shared("real/coffee.onnx"), signals=shared("real/coffee_test.csv"), explainers="occlusion", check=False
    )
    assert [one.target for one in coffee] == np.loadtxt(shared("real/coffee_test.csv"), delimiter=",")[:, 0].tolist()
    assert coffee[0].score == pytest.approx(0.69, abs=1e-5) and coffee[0].map.shape == (286, 1)
    season = run(shared("real/season.onnx"), signal=shared("real/season.npy"), explainers="hirescam gradient_x_input")
    np.testing.assert_allclose(season.probabilities[0], [0.3571, 0.6429], atol=1e-4)
    assert [maps.shape for maps in season.maps.values()] == [(2, 28, 1)] * 2


def literal_maps(net, wave, target):
    source = torch.tensor(wave.T[None], dtype=torch.float32, requires_grad=True)
    features = net[:5](source)
    at_layer, at_input = torch.autograd.grad(net[5:](features)[0, target], [features, source])
    cam = (at_layer.mean(2, keepdim=True) * features).sum(1, keepdim=True).relu()
    enlarged = nn.functional.interpolate(cam, len(wave), mode="linear")[0].T.expand(wave.shape)
    return {"gradcam": enlarged.detach().numpy(), "gradient_x_input": (wave - wave.mean(0)) * at_input[0].T.numpy()}


LAYOUTS = {"first": (lambda x: x, (2, 40)), "last": (lambda x: x.transpose(1, 2), (40, 2))}
LAYOUTS["planes"] = lambda x: x[:, 0], (1, 2, 40)


@pytest.mark.parametrize("layout", ["first", "last", "planes", "torch first", "torch last"])
def test_each_order_of_axes_gives_the_literal_gradients(layout, tmp_path):
    before, shape = LAYOUTS[layout.removeprefix("torch ")]
    module = Wrapped(net := line_cnn(), before)
    model = module if "torch" in layout else to_onnx(module, tmp_path / "m.onnx", (1, *shape))
    trace = run(model, explainers="gradcam gradient_x_input")
    for name, expected in literal_maps(net, wavy(), trace.target).items():
        np.testing.assert_allclose(trace.maps[name][0], expected, atol=2e-3 * np.ptp(expected))
        assert np.ptp(expected) > 0


def test_a_module_that_takes_either_order_is_asked_about():
    module = nn.Sequential(nn.Flatten(), nn.Linear(80, 2))
    with pytest.raises(InputError, match=r"model\.axes"):
        run(module)
    expected = module(torch.tensor(wavy()[None], dtype=torch.float32)).softmax(1).detach()
    np.testing.assert_allclose(run(module, {"model.axes": "time_first"}).probabilities[:1], expected, atol=1e-6)


@pytest.mark.parametrize("explainer", ["rise", "lime", "kernelshap", "occlusion"])
def test_hiding_makes_no_edge_and_finds_the_stretch_in_its_channel(explainer):
    wave, spy = wavy(240), Spy(110, 130)
    wave[:, 1] = np.sin(np.arange(240) * np.pi / 240) ** 4
    trace = run(spy, {"evidence.deletion": True}, signal=wave, explainers=explainer, variation="amplitude")
    at, channel = np.unravel_index(trace.maps[explainer][0].argmax(), (240, 2))
    assert 110 <= at < 130 and channel == 1
    hidden = np.concatenate([one for one in spy.seen if len(one) > 6])
    assert np.abs(np.diff(hidden, axis=1)).max() < 0.25 * np.abs(wave - wave.mean(0)).max()


def test_each_variation_is_its_formula_in_the_signals_own_units():
    wave, along = 1e5 * wavy(), np.linspace(0, 1, 40)
    np.testing.assert_allclose(np.std((last(wave, "noise", 0.5) - wave) / wave.std(0)), 0.5, rtol=0.1)
    np.testing.assert_allclose(last(wave, "shift", 0.1), np.r_[wave[[0] * 4], wave[:-4]], atol=0.1)
    np.testing.assert_allclose(last(wave, "amplitude", 1), 2 * wave - wave.mean(0), atol=0.1)
    np.testing.assert_allclose(last(wave, "drift", -2), wave - 2 * np.outer(along, wave.std(0)), atol=0.1)
    ramp = np.c_[along, along]
    np.testing.assert_allclose(last(ramp, "warp", 0.5)[:, 0], along - np.sin(np.pi * along) / 2 / np.pi, atol=1e-6)
    np.testing.assert_allclose(last(np.array([wave, ramp]), "blend", 0.25), 0.75 * wave + 0.25 * ramp, atol=0.1)
    with pytest.raises(InputError, match=r"blend\.signal"):
        last(wave, "blend", 1)


def last(signal, variation, end):
    return run(Spy(), {f"{variation}.end": end}, signal=signal, variation=variation).signals[-1]


def test_the_colour_lies_along_the_line_on_the_real_time_axis(tmp_path):
    """The second half of its samples takes nine tenths of the time."""
    times = np.r_[np.linspace(0, 1, 20), np.linspace(1.45, 10, 20)]
    np.savetxt(tmp_path / "a.csv", np.c_[times, wavy()], delimiter=",", header="time,<b>,$x$", comments="")
    trace = run(Spy(), signal=tmp_path / "a.csv")
    values = np.c_[0 * times, np.arange(40) < 20]
    drawing, scale = trace.drawing_of(0, values), ColourScale(-1, 1, True)
    pixels = np.asarray(drawings.image(drawing, scale)).astype(int)
    rows, columns = np.nonzero(pixels[..., 0] - pixels[..., 2] > 40)
    assert rows.min() >= 130 and 0.1 * 640 < np.ptp(columns) < 0.15 * 640
    assert "&lt;b&gt;" in drawings.html(drawing, "", scale) and drawing.marks == ("0", "5", "10")


def test_choose_study_and_explain_take_a_file_of_rows_and_name_a_bad_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    waves = np.array([wavy(40, 1, seed)[:, 0] for seed in range(7)])
    waves[3, 9] = np.nan
    np.savetxt("rows.csv", np.c_[np.arange(7) % 2, waves], delimiter=",")
    to_onnx(line_cnn(1), tmp_path / "m.onnx", (1, 1, 40))
    given = ["--model", "m.onnx", "--signals", "rows.csv", "--explainers", "occlusion"]
    assert main(["choose", *given, "--out", "answer"]) == 0
    answer = semcont.load("answer")
    assert answer.use == "occlusion" and answer.firm and list(answer.left_out) == ["row 3"]
    assert answer.pictures["row 0"] == f"{tmp_path}/rows.csv#row=0"
    assert main(["study", *given, "--variation", "noise", "--steps", "2", "--out", "study"]) == 0
    series = json.loads((tmp_path / "study/study.json").read_bytes())["series"]
    assert series[6]["source"] == "../rows.csv#row=6" and "sample 9" in series[3]["error"]
    maps = semcont.explain("answer", signals=waves[:2], out="maps")
    assert main(["run", *given[:2], *given[4:], "--signal=rows.csv", "--row=1", "--variation=drift", "--out=run"]) == 0
    trace = semcont.load("run")
    assert (maps[1].target, maps[1].trusted) == (trace.target, True) and maps[1].map.shape == (40, 1)
    assert np.load("run/trace.npz")["map_occlusion"].shape == (11, 40, 1)
    np.testing.assert_allclose(trace.signals[0, :, 0], waves[1], atol=1e-6)
    assert main(["run", "run/run.json", "--out", "again"]) == 0
    np.testing.assert_array_equal(semcont.load("again").maps["occlusion"], trace.maps["occlusion"])


def test_a_row_is_only_for_files_that_have_rows():
    with pytest.raises(InputError, match="A row is picked"):
        semcont.Experiment(model="shapes", image="cat", row=1, variation="blur")
    with pytest.raises(InputError, match="count from 0 to 23"):
        run("heart", signal="heartbeats", row=24)


def test_a_forests_steps_are_not_bisected_into_jumps():
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression

    waves = np.random.default_rng(0).normal(size=(60, 30))
    for learner, is_a_staircase in ((RandomForestClassifier(10, random_state=0), True), (LogisticRegression(), False)):
        fitted = learner.fit(waves, waves[:, 10:15].sum(axis=1) > 0)
        job = semcont.Experiment(model=fitted, signal=waves[0], variation="noise", explainers="occlusion")
        assert semcont.run(job).by_edits == is_a_staircase
