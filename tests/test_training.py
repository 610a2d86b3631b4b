import json

import numpy as np

from semcont.training import shapes

from helpers import ROOT, classifier


def accuracy(model, count):
    images, classes = shapes.dataset(count, np.random.default_rng(2024), shapes.CLEAR_CONTRAST)
    return (classifier(model).log_odds(images.transpose(0, 2, 3, 1)).argmax(axis=1) == classes).mean()


def test_the_bundled_model_is_right_on_every_unseen_shape_of_clear_contrast():
    assert accuracy("shapes", 1000) == 1


def test_training_writes_a_model_that_learned_and_names_no_paths(tmp_path):
    reported = shapes.train(tmp_path, epochs=8, count=1500)
    assert json.loads((tmp_path / "shapes.json").read_text())["training"]["accuracy"] == reported > 0.8
    assert accuracy(tmp_path / "shapes.onnx", 200) > 0.8
    for path in (tmp_path / "shapes.onnx", ROOT / "models/shapes.onnx"):
        assert b".py" not in path.read_bytes()
