"""The Choose page."""

import json
import re

import pytest

import semcont
from semcont.core.paths import MODELS

from held_server import holding
from studies import draw_images
from visitor import Visitor, file


def test_uploads_get_an_answer_that_survives_a_reload_and_opens_in_explore(home, tmp_path):
    images = sorted(draw_images(tmp_path / "images", 6).iterdir())
    visitor = Visitor("pages/choose.py")
    assert visitor.app.page_link[0].proto.label == "Choose an explainer" and not visitor.can("Choose an explainer")
    visitor.upload("Model file", MODELS / "shapes.onnx")
    visitor.upload("Picture files", *images, file("*broken* <b>.png", b"no picture")).press("0 to 1")
    assert "'_broken_ <b>.png' will be left out" in visitor.text
    assert "Using shapes.onnx" in visitor.reload().text
    visitor.set("Explainers", ["lime", "gradient_x_input"])

    with holding("LIME, series 2"):
        visitor.press("Choose an explainer").reach("LIME, series 2")
        assert "No answer yet" in visitor.reload().text
        assert "More time may change the choice" in visitor.press("Cancel").finish().text
    assert "More time is unlikely to change the choice" in visitor.press("Give it more time").finish().text
    assert re.search("Use LIME with .* a soft grid", visitor.text)
    text = visitor.download("Answer (JSON)", tmp_path).read_text()
    assert json.loads(text)["use"] == "lime" and str(home) not in text

    stranger = Visitor("pages/choose.py", **visitor.address)
    assert 'alt="Gradient \u00d7 input, witness map 2"' in stranger.html
    witness = semcont.load(visitor.folder("answer")).exhibits.witnesses["gradient_x_input"]
    assert "of its whole change" in stranger.press("Open Gradient \u00d7 input in Explore").finish().text
    verdict = semcont.score(trace := semcont.load(stranger.folder())).verdicts["gradient_x_input"]
    assert (verdict.label, verdict.jumps[0]["size"]) == (witness.label, pytest.approx(witness.gravity))
    assert (trace.request.settings["model.precision"], trace.request.settings["model.compile"]) == ("float32", False)

    assert "shapes.onnx on 7 pictures" in visitor.go_to("pages/runs.py").text
