"""The examples that come finished."""

import json

import numpy as np
import pytest

import semcont
from semcont.engine.planning import Plan
from semcont.ui import examples, shipping


@pytest.mark.parametrize(
    "request_", filter(examples.shipped, examples.examples().values()), ids=lambda one: one.variation
)
def test_each_is_its_request_and_has_todays_verdicts(request_):
    trace = semcont.load(folder := examples.shipped(request_))
    assert (trace.request.input, list(trace.maps)) == (request_.input, list(request_.explainers))
    assert len(trace.frames) == request_.steps + 1 and request_.settings.items() <= trace.request.settings.items()
    saved = json.loads((folder / "run.json").read_bytes())["verdicts"]
    assert {name: (one.label, one.trusted) for name, one in semcont.score(trace).verdicts.items()} == {
        name: (one["label"], one["trusted"]) for name, one in saved.items()
    }


def test_the_cup_needs_no_model(visitor, monkeypatch):
    monkeypatch.setattr(Plan, "load_model", lambda *_, **__: pytest.fail("A model was loaded."))
    monkeypatch.setattr("semcont.modalities.image.subject.network.patches", lambda _: pytest.fail("So was the finder."))
    assert "The map followed the cup as it moved, and so did the model" in visitor.press("Move the cup").text


def test_shipping_keeps_the_frames_and_nearly_the_maps(tmp_path):
    trace = semcont.run(semcont.Experiment(model="shapes", image="cat", variation="shift", explainers=["gradcam"]))
    shipping.ship(trace, tmp_path)
    kept, maps = semcont.load(tmp_path), trace.maps["gradcam"]
    np.testing.assert_array_equal(kept.frames, trace.frames)
    np.testing.assert_allclose(kept.maps["gradcam"], maps, atol=np.ptp(maps) / 2000)
    assert len(np.unique(kept.maps["gradcam"])) <= 1026 < len(np.unique(maps))
