"""The modality and the task of tests/toy, which declare no form, on each page."""

import re
from pathlib import Path

import numpy as np
import pytest

from helpers import TOY_WEIGHTS
from visitor import Visitor, file


def with_the_toy(page, toy):
    visitor = Visitor(page).set("Input", "bead")
    assert visitor.field("Model").options == ["Upload an ONNX model"]
    return visitor.upload("Model file", toy[0]).set("Returns", "reach").set("Explainers", ["occlusion"])


def rows(toy):
    return sorted(Path(toy[1]).iterdir())


def has_its_own_words(visitor):
    return "reach" in visitor.text and not re.search(
        r"\b(pictures?|images?|confidence)\b", visitor.text.partition("Words used")[0]
    )


def test_explore(toy):
    visitor = with_the_toy("app.py", toy)
    assert "Upload the bead string" in visitor.text and not visitor.can("Run")
    assert "'bad.row' cannot be read" in visitor.upload("Bead string file", file("bad.row", b"one two")).text
    visitor.upload("Bead string file", rows(toy)[0]).set("Steps", 6).set("End", 0.5)
    assert len(visitor.captions()) == 7 and has_its_own_words(visitor)
    trace = visitor.run()
    outputs = np.loadtxt(rows(toy)[0]) @ np.stack([TOY_WEIGHTS, np.abs(TOY_WEIGHTS)], axis=1)
    assert trace.values[0] == pytest.approx([np.hypot(*outputs)]) and trace.thetas[-1] == 0.5
    assert "Fading 0.row in 6 steps" in visitor.reload().text and "Use Occlusion" in visitor.text
    for tab in ("Frame by frame", "Evidence"):
        assert "Occlusion" in visitor.open(**visitor.address | {"tab": tab}).text

    visitor.set("Bead string", "Upload a series").upload("Bead string files", *rows(toy))
    np.testing.assert_allclose(visitor.run().frames, list(map(np.loadtxt, rows(toy))), rtol=1e-6)
    assert "Fading 0.row" in visitor.go_to("pages/runs.py").text


def test_study(toy):
    visitor = with_the_toy("pages/study.py", toy).upload("Bead string files", *rows(toy)).set("Steps", 6)
    assert "Fading 6 bead strings" in visitor.press("Run the study").finish().text and has_its_own_words(visitor)
    assert visitor.table("Ranking")[0][1].startswith("Occlusion")
    worst = next(label for label in visitor.labels if ".row: " in label)
    assert f"Fading {worst.partition(':')[0]} in 6 steps" in visitor.press(worst).finish().text


def test_choose(toy):
    visitor = with_the_toy("pages/choose.py", toy).upload("Bead string files", *rows(toy))
    assert "Some of the bead strings as the model gets them" in visitor.text
    assert "Use Occlusion" in visitor.press("Choose an explainer").finish().text and has_its_own_words(visitor)
    assert "toy.onnx on 6 bead strings" in visitor.go_to("pages/runs.py").text


def test_explain(toy):
    visitor = Visitor("pages/explain.py").set("Input", "bead").upload("Model file", toy[0]).set("Returns", "reach")
    visitor.set("Explainer", "occlusion").upload("Bead string files", *rows(toy)).press("Explain").finish()
    assert "Occlusion on 6 bead strings" in visitor.text and has_its_own_words(visitor)
    reach = np.hypot(*np.loadtxt(rows(toy)[0]) @ np.stack([TOY_WEIGHTS, np.abs(TOY_WEIGHTS)], axis=1))
    assert f"{reach:.4g}" in visitor.press("Open 0.row").text and has_its_own_words(visitor)
    assert "LIME for" in visitor.press("LIME").finish().text
