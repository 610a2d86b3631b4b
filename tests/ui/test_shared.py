"""The dashboard with its limits on."""

import re

from benchmarks import runaways
from semcont.core.limits import VARIABLE
from semcont.core.paths import MODELS

from held_server import holding
from visitor import file


def test_each_refusal_says_what_to_do_and_an_upload_runs_apart(visitor, monkeypatch):
    monkeypatch.setenv(VARIABLE, "jobs=1 job_mb=700")
    visitor.only_gradcam(10).set("Model", "Upload an ONNX model")
    assert re.search(
        "700 MB of memory.*Try a smaller one", visitor.upload("Model file", file("m.onnx", runaways.hungry(2000))).text
    )
    assert "What the model will see" in visitor.upload("Model file", MODELS / "shapes.onnx").press("0 to 1").text
    with holding("Grad-CAM, frame 3 of 11"):
        assert "Wait for one to finish" in visitor.press("Run").reach("Grad-CAM, frame 3 of 11").set("Steps", 9).text
    assert "Its merit of" in visitor.press("Back to the results").finish().text

    visitor.go_to("pages/study.py").only_gradcam(2).without_evidence().set("Faces", 6).set(
        "Model", "Upload an ONNX model"
    )
    assert re.search("6 pictures, with the model .shapes.onnx", visitor.press("Run the study").finish().text)
    assert visitor.table("Ranking")
