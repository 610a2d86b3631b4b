"""The form keeps her work, ties each value to what it belongs to, and warns before a run."""

import re

import numpy as np
import pytest
from PIL import Image

from semcont.core.paths import ASSETS
from semcont.core.request import Request
from semcont.store import visitors

from held_server import holding
from helpers import scene
from visitor import Visitor, file


def drafted(visitor):
    return visitors.draft(visitor.name, "run", Request)


def test_a_view_stays_with_its_run(visitor):
    assert "A Window of 0" in visitor.set("Window", 0).text
    visitor.set("Window", 0.45).set("Normalisation", "raw")
    assert re.search("compared raw.*more than 0.45|more than 0.45.*compared raw", visitor.text)
    visitor.only_gradcam(20).run()
    assert "Its merit of" in visitor.text and "compared raw" not in visitor.text
    assert not {"window", "normalisation"} & set(visitor.address)


def test_labels_stay_with_their_model_and_eyes_with_their_portrait(visitor):
    assert "sick 9" in visitor.upload("Class names", file("names.txt", b"healthy\nsick\n")).text
    assert re.search(r"no glasses \S*%", visitor.set("Model", "glasses").text)
    assert not re.search("healthy|names.txt", visitor.text)

    visitor.set("Image", "portrait").set("Variation", "Sunglasses").set("Eyes", "0.3, 0.4, 0.6, 0.4")
    visitor.set("Image", "Upload an image").upload("Image file", ASSETS / "astronaut.jpg")
    assert "Glasses need to know where the eyes are" in visitor.text and not visitor.can("Run")
    assert "Using names.txt" in visitor.set("Model", "shapes").text


def test_sunglasses_are_the_glasses_in_one_style(visitor):
    visitor.set("Image", "face").set("Variation", "Sunglasses")
    assert (drafted(visitor).variation, drafted(visitor).settings) == ("glasses", {"glasses.style": "dark"})
    assert visitor.reload().field("Variation").value == "Sunglasses"
    assert visitor.set("Variation", "Glasses").field("Style").value == "auto"


@pytest.mark.parametrize(
    ("modality", "label", "usual", "path"),
    [("image", "Second image", "circle", "cat.jpg"), ("audio", "Second sound", "go", "sounds/yes.flac")],
)
def test_a_second_input_is_bundled_or_uploaded(modality, label, usual, path, visitor):
    visitor.set("Input", modality).set("Variation", "Blend")
    assert drafted(visitor).settings[f"blend.{modality}"] == usual and visitor.can("Run")
    visitor.set(label, visitor.field(label).options[-1])
    assert f"Give one as \u201c{label}\u201d" in visitor.text and not visitor.can("Run")
    assert visitor.upload(f"{label} file", ASSETS / path).can("Run")


def test_frames_are_named_added_moved_and_kept(visitor, tmp_path):
    def named():
        return [re.match(r"\S+ = (\S+ \S+)", caption)[1] for caption in visitor.captions()]

    for number in range(1, 6):
        Image.fromarray(scene() // number).save(tmp_path / f"f{number}.png")
    first, second, third, *others = sorted(tmp_path.glob("f*.png"))
    visitor.only_gradcam().set("Image", "Upload a series")
    assert "got a number: same (2).png" in visitor.upload("Frames", file("same.png", b"a"), file("same.png", b"b")).text
    visitor.press("Remove all").set("Image", "cat")
    assert visitor.can("Run") and "got a number" not in visitor.text

    visitor.set("Image", "Upload a series").upload("Frames", *others).set("Thetas", "7, 9")
    assert named() == ["7 f4.png", "9 f5.png"]
    visitor.press("Remove all").upload("Frames", third, first).upload("Frames", second)
    assert named() == ["0 f1.png", "1 f2.png", "2 f3.png"]
    assert "A verdict needs 5 steps, and this has 2" in visitor.text
    visitor.press("Later")
    assert named() == ["0 f2.png", "1 f1.png", "2 f3.png"]
    visitor.reload()
    assert named() == ["0 f2.png", "1 f1.png", "2 f3.png"]
    assert np.argsort(-visitor.run().frames.mean(axis=(1, 2, 3))).tolist() == [1, 0, 2]

    assert "Using f1.png and 2 more" in visitor.press("Rotate").set("Image", "Upload a series").text


def test_it_warns_of_no_explainer_and_shows_a_run_that_goes_on(visitor):
    assert "Choose at least one explainer" in visitor.set("Explainers", []).text and not visitor.can("Run")
    assert re.search(r"It should take about \d+ s", visitor.only_gradcam().text)
    with holding("Grad-CAM, frame 3 of 6"):
        visitor.press("Run").reach("Grad-CAM, frame 3 of 6")
        assert "The run that you started goes on" in visitor.set("Steps", 9).text
        assert "The run that you started goes on" not in visitor.press("Cancel").finish().text
    assert visitor.field("Steps").value == 9
    assert "It was cancelled with 0 of its" in visitor.go_to("pages/runs.py").text


def test_a_run_made_from_a_link_goes_with_its_pictures(visitor):
    visitor.only_gradcam(1).set("Image", "Upload an image").upload("Image file", ASSETS / "cat.jpg").run()
    other = Visitor(**visitor.address)
    other.set("Steps", 2).run()

    visitor.go_to("pages/runs.py").upload("Open a downloaded run", file("bad.zip", b"no zip"))
    assert "'bad.zip' cannot be opened" in visitor.text
    visitor.press("Remove my runs, studies, answers, galleries and uploads for good")
    assert "Nothing yet" in visitor.text
    assert "someone who has since removed all their data" in other.reload().text
