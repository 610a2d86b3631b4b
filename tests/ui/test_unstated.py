"""The dashboard asks what a model leaves unstated, once."""

import json

import numpy as np
import torch
from PIL import Image

from helpers import Wrapped, frames, small_cnn, to_onnx
from visitor import Visitor, file

SCALING = "does not state how its pixels were scaled"


def test_she_answers_once_for_a_model_on_whichever_page(tmp_path):
    age = Wrapped(small_cnn(classes=1), after=lambda y: 22 + y).requires_grad_(False)
    for number, frame in enumerate(frames()):
        Image.fromarray((255 * frame).astype(np.uint8)).save(tmp_path / f"{number}.png")
    visitor = Visitor("pages/choose.py").upload("Model file", to_onnx(age, tmp_path / "age.onnx", states_scale=False))
    visitor.upload("Picture files", *tmp_path.glob("*.png")).press("A quantity")
    assert SCALING in visitor.text and "2.png" in visitor.text and not visitor.can("Choose an explainer")
    assert visitor.press("-1 to 1").can("Choose an explainer")

    visitor.go_to("app.py").set("Model", "Upload an ONNX model")
    assert visitor.button("-1 to 1").proto.type == "primary"
    trace = visitor.only_gradcam(1).run()
    np.testing.assert_allclose(trace.values, age(2 * torch.tensor(trace.frames).permute(0, 3, 1, 2) - 1), atol=1e-4)

    visitor.upload("Model file", to_onnx(small_cnn(seed=1), tmp_path / "other.onnx", states_scale=False))
    assert SCALING in visitor.text
    steps = {"image_processor_type": "ViTImageProcessor", "size": 32, "image_mean": 0.5, "image_std": 0.5}
    visitor.upload("Model file", file("preprocessor_config.json", json.dumps(steps).encode()))
    assert "values from -1 to 1, as the model states" in visitor.text and visitor.can("Run")
