import io

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from skimage.color import hed2rgb, rgb2hed

from semcont.modalities.image.canvas import Canvas
from semcont.modalities.image.instruments import INSTRUMENTS
from semcont.modalities.image.reference import PictureReference
from semcont.modalities.image.settings import ImageSettings

from helpers import scene

SCENE = scene(48, 60) / 255


def last(name, image=SCENE, channels=3, **settings):
    reference = PictureReference.load(image, Canvas(image.shape[:2], channels), ImageSettings())
    return next(kind for kind in INSTRUMENTS if kind.name == name)(**settings).series(reference, 1).frames[1]


def test_motion_blur_is_the_mean_along_a_streak():
    smooth = ndimage.gaussian_filter(SCENE, (2, 2, 0))
    for angle, axis in ((0, 1), (90, 0)):
        expected = ndimage.uniform_filter1d(smooth, 9, axis, mode="nearest")
        np.testing.assert_allclose(last("motion_blur", smooth, end=9 / 48, angle=angle), expected, atol=0.005)


def test_jpeg_ends_as_the_codec_does():
    Image.fromarray(scene(48, 60)).save(file := io.BytesIO(), "JPEG", quality=20)
    np.testing.assert_allclose(last("jpeg", quality=20), np.asarray(Image.open(file)) / 255, atol=1e-6)


def test_one_stain_changes_and_the_others_stay():
    stains = np.random.default_rng(0).uniform(0.01, 0.05, (16, 16, 3))
    after = rgb2hed(last("stain", hed2rgb(stains), end=0.5, dye="eosin"))
    np.testing.assert_allclose(after, stains * [1, 1.5, 1], atol=1e-5)


def test_ghosts_are_what_damping_lines_of_k_space_gives():
    lines = np.fft.fft(SCENE, axis=0)
    lines[1::2] *= 1 - 2 * 0.3
    np.testing.assert_allclose(last("ghosting", end=0.3, ghosts=1), np.fft.ifft(lines, axis=0).real, atol=1e-6)


def test_light_haze_and_bias_have_the_strength_that_is_set():
    grey = np.full((41, 40, 3), 0.3)
    assert (last("low_light", grey, end=2) ** 2.2).mean() == pytest.approx(0.3**2.2 / 4, rel=0.02)
    np.testing.assert_allclose(last("haze", grey, end=1)[20], 0.85 - 0.55 / np.e, atol=1e-6)
    assert np.log(last("bias_field", grey, end=0.2) / 0.3).std() == pytest.approx(0.2, abs=1e-4)


@pytest.mark.parametrize("name", [kind.name for kind in INSTRUMENTS if kind.name != "stain"])
def test_a_grey_model_gets_grey_frames(name):
    assert last(name, channels=1).shape == (48, 60, 1)
