"""Drawn faces, the glasses variation, and the bundled glasses model."""

import itertools

import numpy as np
import pytest
from scipy import ndimage

import semcont
from semcont import InputError
from semcont.cli import main
from semcont.modalities.image.adding_glasses import PHOTO_EYES, Glasses
from semcont.modalities.image.canvas import Canvas
from semcont.modalities.image.drawn import faces, glasses
from semcont.modalities.image.drawn.looks import Looks
from semcont.modalities.image.reference import PictureReference
from semcont.modalities.image.settings import ImageSettings

from helpers import classifier

SMALL = Canvas((64, 64), 3)


def series(image, canvas=SMALL, fit="crop", steps=1, **settings):
    variation = Glasses.parse({f"glasses.{key}": value for key, value in settings.items()})
    return variation.series(PictureReference.load(image, canvas, ImageSettings(fit=fit)), steps)


def from_eyes(name, size):
    return glasses.from_eyes(glasses.pixel_centres(size), *faces.eyes(Looks.of(faces.seed_of(name)), size))


def near_eyes(at):
    return (abs(at.real) < 2.3) & (abs(at.imag) < 1.2)


def test_glasses_raise_the_confidence_gradually_and_grad_cam_lies_on_the_eyes(tmp_path):
    command = "run --model glasses --image face --variation glasses --steps 20 --explainers gradcam --out"
    assert main([*command.split(), str(tmp_path)]) == 0
    trace = semcont.load(tmp_path)
    confidence = trace.probabilities[:, 1]
    assert trace.label(trace.target) == "glasses" and trace.changes_class
    assert confidence[0] < 0.1 and confidence[-1] > 0.9
    assert np.diff(confidence).min() > 0 and np.diff(confidence).max() < 0.2
    eyes, cam = near_eyes(from_eyes("face", (64, 64))), trace.maps["gradcam"][-1]
    assert eyes.mean() < 0.17 and eyes.flat[cam.argmax()] and cam[eyes].sum() > 0.7 * cam.sum()


def test_a_numbered_face_is_saved_by_name_and_repeats(tmp_path):
    command = "run --model shapes --image Face:7 --variation glasses --steps 2 --explainers gradcam --out"
    assert main([*command.split(), str(tmp_path / "a")]) == 0
    assert main(["run", str(tmp_path / "a/run.json"), "--out", str(tmp_path / "b")]) == 0
    again = semcont.load(tmp_path / "b")
    assert again.request.input == "face:7"
    np.testing.assert_allclose(again.frames, series("face:7", steps=2).frames @ [[0.299], [0.587], [0.114]], atol=1e-6)


def test_faces_differ_by_seed_and_not_by_size():
    drawn = [faces.draw(Looks.of(seed), (48, 48)) for seed in range(12)]
    assert min(abs(a - b).mean() for a, b in itertools.combinations(drawn, 2)) > 0.08
    np.testing.assert_array_equal(faces.draw(Looks.of(3), (48, 48)), drawn[3])
    wide = faces.draw(Looks.of(3), (96, 160))[:, 32:128]
    assert abs(wide.reshape(48, 2, 48, 2, 3).mean(axis=(1, 3)) - drawn[3]).mean() < 0.02


def test_the_eyes_are_where_the_pupils_are():
    looks, size = Looks.of(faces.DEFAULT_SEED), (200, 260)
    face = faces.draw(looks, size).mean(axis=-1)
    for eye in faces.eyes(looks, size):
        assert face[abs(glasses.pixel_centres(size) - eye) < 2].min() < 0.1


@pytest.mark.parametrize("style", [*glasses.ORDINARY, *glasses.HARD])
def test_each_style_changes_only_the_eyes(style):
    made = series("face", steps=2, style=style)
    first, middle, last = made.frames
    at, change = from_eyes("face", (64, 64)), abs(last - first).max(axis=-1)
    assert change.max() > 0.08 and not change[(abs(at.real) > 2.8) | (abs(at.imag) > 1.3)].any()
    np.testing.assert_allclose(middle, (first + last) / 2, atol=1e-6)
    has_lenses = change[abs(at - (1 + 0.2j)) < 0.15].all()
    assert has_lenses == (style != "partial") == ("no lenses" not in " ".join(made.notes))


def test_the_references_are_unseen_bare_faces_and_all_four_cases_occur():
    references = faces.paper_references()
    seeds = {faces.seed_of(name) for name, _, _ in references}
    assert len(seeds) == 48 and seeds < set(faces.TEST_SEEDS[::2]) and not seeds & set(faces.TRAINING_SEEDS)
    model = classifier("glasses")
    cases = set()
    for name, style, truth in references:
        first, last = model.scores(series(name, style=style).frames).argmax(axis=1)
        assert first == 0 and (last == 1 or style in glasses.HARD)
        cases.add((truth, last))
    assert len(cases) == 4


@pytest.mark.parametrize(("fit", "crop"), [("crop", 1), ("crop", 0.8), ("pad", 1), ("stretch", 1)])
def test_glasses_follow_the_eyes_of_a_photo_however_it_is_fitted(fit, crop):
    photo = np.ones((200, 320, 3))
    eyes = (130 + 80j, 180 + 95j)
    for eye in eyes:
        photo[abs(glasses.pixel_centres((200, 320)) - eye) < 6] = (1, 0, 0)
    shares = [part for eye in eyes for part in (eye.real / 320, eye.imag / 200)]
    first, last = series(photo, Canvas((160, 160), 3, crop), fit, style="dark", eyes=shares).frames
    marks, lenses = first[..., 1] < 0.5, last[..., 0] < 0.5
    assert lenses[marks].all()
    assert ndimage.center_of_mass(lenses) == pytest.approx(ndimage.center_of_mass(marks), abs=2)


@pytest.mark.parametrize("name", PHOTO_EYES)
def test_the_bundled_portraits_know_their_pupils(name):
    first, last = series(name, Canvas((448, 448), 3), style="dark").frames.mean(axis=-1)
    for eye in glasses.eyes_in(PHOTO_EYES[name], (448, 448)):
        distance = abs(glasses.pixel_centres((448, 448)) - eye)
        assert np.median(first[distance < 4]) < 0.35 < np.median(first[distance < 25])
        assert last[distance < 10].mean() < 0.25


@pytest.mark.parametrize(
    ("image", "eyes", "message"),
    [
        ("cat", None, "where the eyes are"),
        ("circle", None, "need a face"),
        ("face:-1", None, "face:N"),
        ("cat", "120,80,160,80", "from 0 to 1"),
        ("cat", "0.4,0.5", "x and y"),
        ("cat", "0.4,0.5,0.4,0.5", "one place"),
        ("cat", "0.4,0.5,0.401,0.5", "2 pixels"),
        ("cat", "0.01,0.5,0.3,0.5", "cropped away"),
    ],
)
def test_glasses_that_cannot_be_placed_are_refused(image, eyes, message):
    with pytest.raises(InputError, match=message):
        series(image, eyes=eyes)
