"""What is said of a result follows from its record, and a user's text cannot turn it round."""

import hashlib
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.text import Text

import semcont
from semcont.questions.choose import saved
from semcont.report import figures, page, scrubber
from semcont.report.answer.methods import methods
from semcont.report.answer.page import report
from semcont.report.charts import on_page
from semcont.report.plot import fidelity_plots, relational_plot, steps_plot
from semcont.report.view import View
from semcont.ui.comparing.runs import differences
from semcont.ui.text import plain, said

from helpers import ROOT


@pytest.fixture
def answer():
    return saved.load(ROOT / "tests/saved/answer-format-1")


@pytest.fixture(scope="module")
def trace():
    return semcont.load(ROOT / "tests/saved/format-1")


def test_methods_name_only_those_that_had_a_trial_and_their_settings(answer):
    winner = answer.explainers[answer.use]
    grid = {"lime.samples": 192, "lime.segmentation": "grid"}
    lime = winner.model_copy(update={"title": "LIME", "settings": grid})
    rise = winner.model_copy(update={"title": "RISE", "tried": 0, "trusted": None, "attempts": []})
    words = methods(answer.model_copy(update={"use": "lime", "ties": [], "explainers": {"lime": lime, "rise": rise}}))
    assert words.startswith("We tested LIME on the model") and "RISE had no trial." in words
    assert "LIME with 192 samples and a fixed grid was chosen." in words and "paired test" not in words


def test_methods_name_the_weights_and_the_commit(answer):
    answer.request.model = "timm:resnet18.a1_in1k"
    answer.request.settings["model.revision"] = "c0ffee"
    assert "timm:resnet18.a1_in1k (commit c0ffee; " in methods(answer)
    assert answer.fingerprints["model"] in methods(answer)
    answer.request.settings |= {"model.revision": None, "model.weights": "/home/ada/mine.safetensors"}
    answer.weights = {"mine.safetensors": "ab12"}
    assert "a1_in1k with the weights mine.safetensors (SHA-256 of mine.safetensors: ab12)" in methods(answer)


def test_methods_do_not_claim_a_test_that_was_not_run(answer):
    assert "steps were bisected" in methods(answer) and "merit" not in methods(answer)
    answer.request.settings |= {"evidence.bisection": False}
    assert "were not bisected" in methods(answer)


def test_a_choice_without_a_trial_has_its_files_digest_and_claims_nothing(tmp_path):
    model = shutil.copy(ROOT / "models/shapes.onnx", tmp_path / "mine.onnx")
    settings = {"model.scale": "unit", "choose.check": False}
    answer = semcont.choose(model=model, images="cat", explainers="gradcam", seconds=0.001, settings=settings)
    digest = hashlib.sha256(model.read_bytes()).hexdigest()
    assert methods(answer).startswith(
        f"No explainer was tested on the model mine.onnx (SHA-256 of mine.onnx: {digest})"
    )


def named(trace, **names):
    return replace(trace, request=replace(trace.request, **names))


def test_runs_are_compared_by_content(trace):
    first = named(trace, model="/a/model.onnx", input="/a/image.png")
    second = named(trace, model="/b/model.onnx", input="/b/image.png")
    assert differences(first, second) == differences(first, named(trace, model="copy.onnx", input="copy.png")) == []
    assert differences(first, replace(second, fingerprints={"model": "another"})) == [
        "model (model.onnx in both, but with other content)"
    ]
    assert differences(first, replace(second, frames=1 - trace.frames)) == [
        "input (image.png in both, but the model got other content)"
    ]
    later = trace.frames.copy()
    later[-1] = 0
    assert differences(first, replace(second, frames=later)) == ["the frames of their series"]


def test_inputs_of_two_kinds_are_both_named(trace):
    text = semcont.load(ROOT / "tests/saved/text-format-1")
    assert f"input ({trace.request.input} in the first, {text.request.input} in the second)" in differences(trace, text)


@pytest.mark.parametrize("control", ["\u202e", "\u2067"])
def test_no_direction_control_is_drawn(control, trace, answer):
    typed = f"cat{control}gpj"
    trace = replace(named(trace, input=typed), labels=[typed] * trace.log_odds.shape[1], axis=typed, warnings=[typed])
    scores, answer.left_out = semcont.score(trace), {typed: typed}
    drawn = [
        page.report(trace, scores),
        report(answer),
        json.dumps(scrubber.payload(trace, scores, View())),
        on_page.html(relational_plot(trace, scores, View())),
        " ".join(text.get_text() for text in figures.drawn_slide(trace, scores, View()).findobj(Text)),
        plain(typed),
        said(typed),
    ]
    for one in drawn:
        assert "catgpj" in one and typed not in one and json.dumps(typed)[1:-1] not in one


def test_each_plot_shades_what_is_not_scored_and_each_map_has_its_own_panel():
    job = semcont.Experiment(model="shapes", image="triangle", variation="rotation", steps=6, explainers="gradcam")
    scores = semcont.score(trace := semcont.run(job))
    for plot in (relational_plot(trace, scores, View()), steps_plot(trace, scores)):
        assert plot.shade[0] == 60  # where the triangle turns back
    panels = {chart.note: chart.layers[0].strokes[0] for chart in fidelity_plots(trace)}
    assert len(panels) == 3 and len(panels["Grad-CAM"].x) == 96
    assert np.corrcoef(panels["Grad-CAM"].x, panels["Grad-CAM"].y)[0, 1] == pytest.approx(
        scores["gradcam"].faithfulness, abs=0.1
    )
