import numpy as np
import pytest

from semcont import InputError
from semcont.modalities.image.canvas import Canvas
from semcont.modalities.image.drawn.shapes import draw
from semcont.modalities.image.reference import PictureReference
from semcont.modalities.image.settings import ImageSettings
from semcont.modalities.image.variations import VARIATIONS

from helpers import scene

SCENE = scene(40, 40) / 255


def series(name, image=SCENE, steps=4, **settings):
    reference = PictureReference.load(image, Canvas((40, 40), 3), ImageSettings())
    return VARIATIONS[name](**settings).suited_to(reference.shape).series(reference, steps)


@pytest.mark.parametrize("name", VARIATIONS)
def test_every_variation_leaves_the_reference_gradually(name):
    image = {"transition": "circle", "glasses": "face"}.get(name, "face" if VARIATIONS[name].reads else SCENE)
    reference = PictureReference.load(image, Canvas((40, 40), 3), ImageSettings())
    variation = VARIATIONS[name](**({"image": "cat"} if name in ("blend", "morph") else {}))
    coarse, fine = variation.series(reference, 5), variation.series(reference, 10)
    assert coarse.frames.dtype == np.float32 and 0 <= coarse.frames.min() <= coarse.frames.max() <= 1
    np.testing.assert_array_equal(coarse.frames, fine.frames[::2])
    np.testing.assert_allclose(variation.renderer(reference)(1e-7), reference.pixels, atol=1e-4)
    assert (np.diff(((coarse.frames - reference.pixels) ** 2).mean(axis=(1, 2, 3))) > 0).all()


def test_the_last_frames_are_what_their_names_say():
    def last(name, **settings):
        return series(name, **settings).frames[-1]

    np.testing.assert_allclose(last("rotation", end=90), np.rot90(SCENE, -1), atol=1e-5)
    np.testing.assert_allclose(last("shift", end=0.25)[:, 10:], SCENE[:, :30], atol=1e-5)
    np.testing.assert_allclose(last("shift", end=0.25, direction="up")[:30], SCENE[10:], atol=1e-5)
    np.testing.assert_allclose(last("zoom", end=2 / 3)[0::3, 0::3], SCENE[13:27, 13:27], atol=1e-5)
    np.testing.assert_allclose(last("hue", end=120), np.roll(SCENE, 1, axis=-1), atol=1e-5)
    np.testing.assert_allclose(last("contrast", end=0.75).std(axis=(0, 1)), SCENE.std(axis=(0, 1)) / 4, atol=1e-5)
    np.testing.assert_allclose(last("brightness", end=-0.2), (SCENE - 0.2).clip(0), atol=1e-6)
    covered = SCENE.copy()
    covered[10:30, 10:30] = 0.5
    np.testing.assert_allclose(last("occlusion", end=0.5), covered, atol=1e-6)


def test_noise_is_one_field_scaled():
    noisy = series("noise", np.full((40, 40, 3), 0.5), 2, end=0.05).frames - 0.5
    np.testing.assert_allclose(noisy[2], 2 * noisy[1], atol=1e-6)
    assert noisy[2].std() == pytest.approx(0.05, rel=0.05)


def test_corners_are_filled_from_the_border():
    np.testing.assert_allclose(series("rotation", np.full((40, 40, 3), 0.8)).frames, 0.8, atol=1e-5)


def test_shapes_have_their_exact_areas_and_soft_edges():
    radius = 0.36 * 64
    assert draw((64, 64), 0).sum() == pytest.approx(np.pi * radius**2, rel=2e-3)
    for angle in (0, 17, 45):
        assert draw((64, 64), 1, angle).sum() == pytest.approx(3**1.5 / 4 * radius**2, rel=2e-3)
    assert len(np.unique(draw((64, 64), 1, 17))) > 50


def test_the_triangle_turns_clockwise_and_recurs():
    turned = series("rotation", "triangle")
    assert (turned.thetas.tolist(), turned.window) == ([0, 30, 60, 90, 120], 60)
    np.testing.assert_array_equal(turned.frames[4], turned.frames[0])
    np.testing.assert_allclose(turned.frames[3], np.rot90(turned.frames[0], -1), atol=1e-5)


def test_the_transition_ends_in_the_other_shape():
    there, back = series("transition", "circle"), series("transition", "triangle")
    np.testing.assert_array_equal(there.frames, back.frames[::-1])
    assert (there.destination, back.destination) == ("triangle", "circle")


@pytest.mark.parametrize(
    ("name", "image", "message"),
    [("transition", SCENE, "blend"), ("hue", "circle", "grey"), ("blend", SCENE, "second")],
)
def test_a_variation_that_does_not_apply_says_so(name, image, message):
    with pytest.raises(InputError, match=message):
        series(name, image)
