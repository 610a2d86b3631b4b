import json

import numpy as np
import pytest
import torch
from PIL import Image

from semcont import InputError
from semcont.cli import main
from semcont.modalities.image.drawn import faces
from semcont.paper.generative.generator import Generator
from semcont.paper.training import examples, generator, glasses, shapes

from helpers import ROOT, classifier


def accuracy(model, count):
    images, classes = shapes.dataset(count, np.random.default_rng(2024), shapes.CLEAR_CONTRAST)
    return (classifier(model).scores(images.transpose(0, 2, 3, 1)).argmax(axis=1) == classes).mean()


def test_the_bundled_model_is_right_on_every_unseen_shape_of_clear_contrast():
    assert accuracy("shapes", 1000) == 1


def test_training_writes_a_model_that_learned_and_names_no_paths(tmp_path):
    reported = shapes.train(tmp_path, epochs=8, count=1500)
    assert json.loads((tmp_path / "shapes.json").read_text())["training"]["accuracy"] == reported > 0.8
    assert accuracy(tmp_path / "shapes.onnx", 200) > 0.8
    for path in (tmp_path / "shapes.onnx", ROOT / "models/shapes.onnx"):
        assert b".py" not in path.read_bytes()


def test_the_bundled_glasses_model_is_as_accurate_as_its_card_says():
    test = examples.drawn(faces.TEST_SEEDS, 64)
    predicted = classifier("glasses").scores(test.images.transpose(0, 2, 3, 1) / 255).argmax(axis=1)
    card = json.loads((ROOT / "models/glasses.json").read_text())
    assert test.classes.sum() == 50 and (predicted == test.classes).mean() == card["training"]["accuracy"] == 1


def test_the_bundled_face_models_are_small_and_name_no_paths():
    for name, limit in (("glasses", 5e6), ("generators/faces", 4e6)):
        content = (ROOT / f"models/{name}.onnx").read_bytes()
        assert len(content) < limit and b".py" not in content


def test_both_widths_are_resnet_18():
    for network, side, features in (
        (glasses.narrow_network(), 64, (32, 8, 8)),
        (glasses.full_network(), 224, (512, 7, 7)),
    ):
        convolutions = [m for m in network.modules() if isinstance(m, torch.nn.Conv2d) and m.kernel_size != (1, 1)]
        picture = torch.zeros(1, 3, side, side)
        assert len(convolutions) == 17 and network.eval()(picture).shape == (1, 1)
        assert network[:-3](picture).shape[1:] == features


def folders(root, counts):
    """Noise that is red in the first folder and blue in the second."""
    rng = np.random.default_rng(0)
    for (name, count), tint in zip(counts.items(), ((150, 0, 0), (0, 0, 150)), strict=False):
        (root / name).mkdir(parents=True)
        for index in range(count):
            Image.fromarray((rng.integers(0, 100, (20, 30, 3)) + tint).astype(np.uint8)).save(
                root / name / f"{index}.png"
            )
    return root


def test_training_on_the_users_folders_takes_the_absence_as_class_0(tmp_path):
    images = folders(tmp_path / "images", {"no_glasses": 33, "glasses": 22})
    assert main(["train", "glasses", "--images", str(images), "--out", str(tmp_path)]) == 0
    card = (tmp_path / "glasses.json").read_text()
    assert json.loads(card)["training"]["held_out"].startswith("5 ") and str(tmp_path) not in card
    model = classifier(tmp_path / "glasses.onnx", str(tmp_path / "glasses.json"))
    red_and_blue = np.random.default_rng(1).random((2, 64, 64, 3)) * 0.3 + 0.6 * np.eye(3)[[0, 2], None, None]
    assert [model.label(i) for i in model.scores(red_and_blue).argmax(axis=1)] == ["no_glasses", "glasses"]


@pytest.mark.parametrize(
    ("counts", "message"), [({}, "cannot be read"), ({"a": 1}, "1 subfolders"), ({"a": 10, "b": 3}, "at least 10")]
)
def test_unusable_folders_are_refused(tmp_path, counts, message):
    with pytest.raises(InputError, match=message):
        glasses.train(tmp_path, images=folders(tmp_path / "images", counts))


def test_the_generator_learns_from_its_faces(tmp_path):
    generator.train(tmp_path, epochs=100, count=4)
    seen = generator.aligned_pairs(faces.TRAINING_SEEDS[:4]).transpose(0, 2, 3, 1) / 255
    made = Generator(tmp_path / "faces.onnx", "unit")(np.zeros(generator.LATENT))
    assert abs(made - seen.mean(axis=0)).mean() < 0.7 * abs(0.5 - seen.mean(axis=0)).mean()
