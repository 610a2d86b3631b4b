"""The examples, which come finished, and the remedies that a page offers."""

import json
from dataclasses import replace

import numpy as np
import pytest

import semcont
from semcont.core.limits import VARIABLE
from semcont.core.request import Request
from semcont.engine.planning import Plan
from semcont.store import visitors
from semcont.store.computing import JOBS, RUNS
from semcont.ui import examples, published, remedies, shipping

from visitor import Visitor


@pytest.mark.parametrize("name", examples.examples())
def test_each_is_its_request_and_has_todays_verdicts(name):
    request, trace = examples.examples()[name], semcont.load(folder := examples.folder(name))
    assert (trace.request.input, list(trace.maps)) == (request.input, list(request.explainers))
    assert len(trace.frames) == request.steps + 1 and not trace.failures
    assert request.settings.items() <= trace.request.settings.items()
    saved = json.loads((folder / "run.json").read_bytes())["verdicts"]
    assert {name: (one.label, one.trusted) for name, one in semcont.score(trace).verdicts.items()} == {
        name: (one["label"], one["trusted"]) for name, one in saved.items()
    }


def test_a_photo_needs_no_model_and_an_example_runs_again_only_after_an_estimate(visitor, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Plan, "load_model", lambda *_, **__: pytest.fail("A model was loaded."))
        patch.setattr("semcont.modalities.image.subject.network.patches", lambda _: pytest.fail("So was the finder."))
        assert "The map followed the cup as it moved, and so did the model" in visitor.press("Move the cup").text
    shown = semcont.load(visitor.press("A wine").folder())
    assert not JOBS.get(visitor.address["run"]) and "It should take about" in visitor.press("Run it again").text
    for name, maps in visitor.run().maps.items():
        np.testing.assert_allclose(shown.maps[name], maps, atol=np.ptp(maps) / 1000)
    assert list(visitors.runs(visitor.name)) == [visitor.address["run"]]


def test_shipping_keeps_the_frames_and_nearly_the_maps(tmp_path):
    trace = semcont.run(semcont.Experiment(model="shapes", image="cat", variation="shift", explainers=["gradcam"]))
    shipping.ship(trace, tmp_path)
    kept, maps = semcont.load(tmp_path), trace.maps["gradcam"]
    np.testing.assert_array_equal(kept.frames, trace.frames)
    np.testing.assert_allclose(kept.maps["gradcam"], maps, atol=np.ptp(maps) / 2000)
    assert len(np.unique(kept.maps["gradcam"][0])) <= 1026 < len(np.unique(maps[0]))


def test_a_remedy_is_a_button_that_fills_the_form(visitor):
    (remedy,) = (label for label in visitor.labels if label.startswith("LIME: set \u201cSegmentation\u201d to "))
    assert remedy.endswith(visitor.press(remedy).field("Segmentation").value) and visitor.can("Run")
    assert visitor.set("Steps", 2).press("Use 5 steps").field("Steps").value == 5


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("Set rise.masks=2400.", [{"rise.masks": 2400}]),
        (
            "Set rise.masks=90, rise.keep=0.25 and lime.segmentation=soft.",
            [{"rise.masks": 90, "rise.keep": 0.25, "lime.segmentation": "soft"}],
        ),
        ("It does better: set model.scale=byte or set model.bgr=true.", [{"model.scale": "byte"}, {"model.bgr": True}]),
        ("It fails with model.scale=byte.", []),
        ("'set model.weights=secret.pt' cannot be read. Set rise.masks=many. Set no.such=1.", []),
    ],
)
def test_only_advice_on_a_choice_or_a_number_becomes_a_button(note, expected):
    assert [one.settings for one in remedies.remedied(note, examples.first(Request)).values()] == expected


def test_the_papers_runs_fit_the_usual_limits_and_a_refused_one_waits_in_the_form(monkeypatch):
    monkeypatch.setenv(VARIABLE, "on")
    for figure in published.shipped("shapes")[0]:
        RUNS.admit("her", figure.request)
    preset = max((one.request for one in published.shipped("shapes")[0]), key=lambda one: sum(RUNS.passes(one)))
    with pytest.raises(semcont.InputError, match="this server allows 1,000,000"):
        RUNS.admit("her", replace(preset, model="timm:resnet18.a1_in1k"))

    monkeypatch.setenv(VARIABLE, "passes=1000")
    visitor = Visitor("pages/paper.py").press("Run it in Explore")
    assert "this server allows 1,000" in visitor.text and "Verdicts" not in visitor.html
    assert (visitor.field("Steps").value, visitor.field("Budget").value) == (99, "As in the paper")
