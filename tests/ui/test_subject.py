"""Picking a variation by its tile, and marking the subject."""

import base64
import io
import re
import shlex
import zipfile

import numpy as np
import pytest
from PIL import Image

import semcont
from semcont.cli import main
from semcont.modalities.image.subject import network

from visitor import Visitor

SIDE = 40  # too small for the model that finds subjects to be asked


def pixels(markup):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(re.search(r'base64,([^"]*)', markup)[1])))) / 255


def square(path, left=8, ink=30):
    picture = np.full((SIDE, SIDE), 255 - ink, np.uint8)
    picture[10:26, left : left + 16] = ink
    Image.fromarray(picture).save(path)
    return path


@pytest.fixture(autouse=True)
def no_finder(monkeypatch):
    monkeypatch.setattr(network, "patches", lambda picture: pytest.fail("The finder was not asked for."))


def test_tiles_show_her_input_and_say_what_does_not_suit_it(visitor, tmp_path):
    visitor.set("Image", "Upload an image").upload("Image file", square(tmp_path / "a.png"))
    tiles = visitor.field("Variation").shown
    assert list(tiles) == ["Rotation", "Contrast", "Brightness", "Zoom", "Shift", "Hue", "Occlusion"]
    assert tiles["Hue"]["obstacle"] == "The model sees this picture in grey, so it has no hue."
    middles = [np.nonzero(pixels(tiles[title]["markup"])[..., 0] < 0.5)[1].mean() for title in ("Hue", "Shift")]
    assert middles == pytest.approx([25.1, 25.1 + 0.75 * 0.25 * 64], abs=0.6)

    sentences = visitor.press("Typos").field("Variation").shown
    assert re.search("<ins[^>]*>wonderful\u2192bad", sentences["Blend"]["markup"])


def test_a_study_has_tiles_of_its_first_input():
    visitor = Visitor("pages/study.py").open_family("Cameras")
    tiles = visitor.field("Variations").shown
    assert pixels(tiles["Low light"]["markup"]).mean() < pixels(tiles["Blur"]["markup"]).mean() / 2
    assert "Chosen: Glasses" in visitor.text


def test_a_box_or_a_mask_stays_with_its_picture_and_is_repeated(visitor, tmp_path, monkeypatch):
    visitor.field("Variation").set_value("Move")
    visitor.only_gradcam(2).without_evidence().set("Image", "Upload an image")
    visitor.upload("Image file", square(tmp_path / "a.png"))
    assert "the picture is too small. Drag a box around it" in visitor.text and not visitor.can("Run")
    assert visitor.set("Box", "0.1, 0.15, 0.7, 0.75").can("Run")
    red, _, blue = np.moveaxis(pixels(visitor.sent("tools")["picture"] + '"'), -1, 0)
    line = np.argwhere(red - blue > 0.4) / 512 * SIDE
    assert [*line.min(axis=0), *line.max(axis=0)] == pytest.approx([10, 8, 26, 24], abs=2)  # resizing blurs it
    assert visitor.upload("Image file", square(tmp_path / "b.png", 12)).field("Box").value is None

    visitor.set("Box", "0.1, 0.15, 0.8, 0.75").upload("Mask file", square(tmp_path / "mask.png", 12, ink=255))
    assert visitor.field("Box").value is None and not visitor.press("Start afresh").can("Run")
    trace = visitor.upload("Mask file", tmp_path / "mask.png").set("Name of the subject", "<b>tile").run()
    assert trace.subject[0].mean() == pytest.approx(16**2 / SIDE**2, abs=0.01)
    assert "the <b>tile" in visitor.text and "A yellow line marks the subject" in visitor.text

    zipfile.ZipFile(visitor.download("The whole run (zip)", tmp_path)).extractall(tmp_path / "zip")
    monkeypatch.chdir(tmp_path / "zip")
    assert main(shlex.split(visitor.app.code[0].value)[1:]) == 0
    np.testing.assert_array_equal(semcont.load("out").subject, trace.subject)
