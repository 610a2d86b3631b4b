"""A server with its limits on, in Chromium."""

import re

from playwright.sync_api import expect

from benchmarks import runaways
from semcont.core.paths import MODELS

from dashboard import Server, button, fill, finished, only_gradcam, pick, run, upload


def test_each_refusal_says_what_to_do_and_an_upload_runs_apart(visit, tmp_path):
    with Server(tmp_path, environment={"SEMCONT_LIMITS": "jobs=1 job_mb=700"}) as server:
        with server.holding("RISE, frame 1 of 21"):
            page = visit(server.url)
            expect(page.get_by_alt_text("Grad-CAM, frame 20")).to_be_visible()
            only_gradcam(page)
            pick(page, "Model", "Upload an ONNX model")
            upload(page, "Model file", {"name": "m.onnx", "mimeType": "text/plain", "buffer": runaways.hungry(2000)})
            expect(page.get_by_text(re.compile("700 MB of memory.*Try a smaller one"))).to_be_visible()
            upload(page, "Model file", MODELS / "shapes.onnx")
            button(page, "0 to 1").click()
            expect(page.get_by_text("What the model will see")).to_be_visible()
            server.hold("Grad-CAM, frame 3 of 11")
            fill(page, "Steps", 10)
            run(page)
            expect(page.get_by_text("Grad-CAM, frame 3 of 11")).to_be_visible()
            button(page, "Fade").click()
            expect(page.get_by_text("Wait for one to finish")).to_be_visible()
        finished(page)
        expect(page.get_by_text("Use Grad-CAM")).to_be_visible()

        page.goto(f"{server.url}/study")
        only_gradcam(page)
        fill(page, "Steps", 2)
        pick(page, "Model", "Upload an ONNX model")
        button(page, "Run the study").click()
        expect(page.get_by_role("heading", name=re.compile("12 images, with the model .shapes.onnx"))).to_be_visible()
    assert "Traceback" not in (tmp_path / "log").read_text()
