"""The dashboard asks what a model leaves unstated, once."""

import json
import re

import numpy as np
import torch
from PIL import Image
from playwright.sync_api import expect

import semcont

from dashboard import button, fill, finished, folder_of, only_gradcam, pick, run, settle, upload
from helpers import Wrapped, frames, small_cnn, to_onnx

SCALING = "does not state how its pixels were scaled"


def test_she_answers_once_for_a_model_on_whichever_page(visit, server, tmp_path):
    age = Wrapped(small_cnn(classes=1), after=lambda y: 22 + y).requires_grad_(False)
    model = to_onnx(age, tmp_path / "age.onnx", states_scale=False)
    for number, frame in enumerate(frames()):
        Image.fromarray((255 * frame).astype(np.uint8)).save(tmp_path / f"{number}.png")
    page = visit(f"{server.url}/choose")
    upload(page, "Model file", model)
    upload(page, "Picture files", sorted(tmp_path.glob("*.png")))
    button(page, "A quantity").click()
    expect(page.get_by_text(SCALING)).to_be_visible()
    expect(page.get_by_alt_text("2.png")).to_be_visible()
    expect(button(page, "Choose an explainer")).to_be_disabled()
    button(page, "-1 to 1").click()
    expect(button(page, "Choose an explainer")).to_be_enabled()

    page.get_by_role("link", name="Explore").click()
    finished(page)
    pick(page, "Model", "Upload an ONNX model")
    expect(button(page, "-1 to 1")).to_have_attribute("kind", "primary")
    only_gradcam(page)
    fill(page, "Steps", 1)
    run(page)
    finished(page)
    trace = semcont.load(folder_of(page, server))
    np.testing.assert_allclose(trace.values, age(2 * torch.tensor(trace.frames).permute(0, 3, 1, 2) - 1), atol=1e-4)

    upload(page, "Model file", to_onnx(small_cnn(seed=1), tmp_path / "other.onnx", states_scale=False))
    expect(page.get_by_text(SCALING)).to_be_visible()
    steps = {"image_processor_type": "ViTImageProcessor", "size": 32, "image_mean": 0.5, "image_std": 0.5}
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(steps))
    upload(page, "Model file", tmp_path / "preprocessor_config.json")
    expect(page.get_by_text("values from -1 to 1, as the model states")).to_be_visible()
    settle(page)
    expect(button(page, re.compile("^Run$"))).to_be_enabled()
