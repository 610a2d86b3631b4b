import numpy as np
import pytest
from scipy import ndimage

from semcont import InputError
from semcont.modalities.image.canvas import Canvas
from semcont.modalities.image.modality import PICTURES

ROWS, COLUMNS = np.indices((64, 64))
FROM_BALL = np.hypot(ROWS - 32, COLUMNS - 44)
BALL, AWAY = FROM_BALL < 10, FROM_BALL > 13
LAWN = np.where((ROWS % 8 < 4)[..., None], (0.2, 0.6, 0.2), (0.1, 0.4, 0.1))
PHOTO = np.where(BALL[..., None], (0.9, 0.1, 0.1), LAWN).astype(np.float32)
NAMES = ("background", "remove", "move", "resize", "recolour", "cover", "morph")


@pytest.fixture
def series(tmp_path):
    def made(name, image=PHOTO, mask=BALL, channels=3, **settings):
        np.save(tmp_path / "mask.npy", mask)
        canvas = Canvas(mask.shape, channels)
        reference = PICTURES.reference(image, canvas, {"subject.mask": str(tmp_path / "mask.npy")})
        return PICTURES.variations[name](**({"image": "cat"} if name == "morph" else {}) | settings).series(
            reference, 4
        )

    return made


def red(frame):
    return frame[..., 0] > 0.55


@pytest.mark.parametrize("name", NAMES)
def test_small_steps_make_small_changes(series, name):
    made = series(name)
    np.testing.assert_array_equal(made.frames[0], PHOTO)
    for share in (0, 0.3, 0.99):
        before, after = (made.render(made.thetas[-1] * at) for at in (share, share + 1e-4))
        assert np.abs(after - before).max() < 0.01
    assert made.changes_class == (made.subject is None) == (name == "morph")


@pytest.mark.parametrize("name", sorted(set(NAMES) - {"recolour"}))
def test_grey_narrow_and_many_banded_pictures_work(series, name):
    assert series(name, PHOTO[:, 33:], BALL[:, 33:], 1).frames.shape == (5, 64, 31, 1)
    assert np.isfinite(series(name, PHOTO[::8, ::8], BALL[::8, ::8]).frames).all()
    if name != "morph":
        assert series(name, np.dstack([PHOTO, PHOTO]), channels=6).frames.shape == (5, 64, 64, 6)


def test_a_background_changes_and_the_subject_does_not(series):
    plain, blurred = series("background"), series("background", to="blurred")
    for made in (plain, blurred):
        assert (made.frames[:, BALL] == PHOTO[BALL]).all() and (made.subject == BALL).all()
    np.testing.assert_allclose(plain.frames[2][AWAY], (PHOTO[AWAY] + 0.5) / 2, atol=1e-6)
    assert blurred.frames[-1][~BALL, 0].max() < 0.21  # no red has bled into it
    assert blurred.frames[-1][AWAY, 1].std() < 0.7 * PHOTO[AWAY, 1].std()


def test_a_background_can_be_another_photo():
    reference, cat = (PICTURES.reference(name, Canvas((64, 64), 3), {}) for name in ("circle", "cat"))
    last = PICTURES.variations["background"](image="cat").series(reference, 1).frames[-1]
    np.testing.assert_allclose(last[:5], cat.pixels[:5], atol=1e-6)


def test_removing_leaves_the_lawn_with_its_stripes(series):
    made = series("remove")
    assert np.abs(made.frames[-1] - LAWN)[BALL].mean() < 0.02 and (made.subject == BALL).all()
    assert (made.frames[:, FROM_BALL > 14] == PHOTO[FROM_BALL > 14]).all()


def test_it_moves_to_where_there_is_room_and_leaves_no_copy(series):
    for settings, shift in (({}, (0, -16)), ({"direction": "up"}, (-16, 0))):
        made, there = series("move", **settings), np.roll(BALL, shift, (0, 1))
        assert (red(made.frames[-1]) == there).all() and (made.subject[-1] == there).all()


@pytest.mark.parametrize("end", [-0.5, 0.5])
def test_it_is_resized_about_its_middle(series, end):
    made = series("resize", end=end)
    for place in (red(made.frames[-1]), made.subject[-1]):
        assert place.sum() == pytest.approx(BALL.sum() * (1 + end) ** 2, rel=0.12)
        assert ndimage.center_of_mass(place) == pytest.approx((32, 44), abs=0.3)


def test_a_subject_that_is_cut_off_shrinks_towards_that_edge(series):
    last = series("resize", PHOTO[:, :48], BALL[:, :48]).frames[-1]
    assert red(last)[32, -1] and not red(last)[32, 36]


def test_only_the_subject_is_recoloured(series):
    made = series("recolour", end=120)
    np.testing.assert_allclose(made.frames[-1][BALL], np.roll(PHOTO[BALL], 1, axis=-1), atol=1e-5)
    assert (made.frames[:, AWAY] == PHOTO[AWAY]).all()
    with pytest.raises(InputError, match="no hue"):
        series("recolour", channels=1)


def test_a_card_slides_over_the_subject(series):
    frames = series("cover", direction="left").frames
    assert red(frames[2])[32, 36] and frames[2][32, 52] == pytest.approx(0.5)
    np.testing.assert_allclose(frames[-1][BALL], 0.5, atol=1e-6)
    assert (frames[:, :, :30] == PHOTO[:, :30]).all()


def test_a_morph_moves_what_a_blend_would_double(tmp_path):
    grain = ndimage.gaussian_filter(np.random.default_rng(0).random((64, 80)), 2)
    wide = (grain - grain.min()) / np.ptp(grain)
    np.save(tmp_path / "second.npy", wide[:, 4:68])
    reference = PICTURES.reference(wide[:, :64], Canvas((64, 64), 1), {})
    _, middle, last = (
        PICTURES.variations["morph"](image=str(tmp_path / "second.npy")).series(reference, 2).frames[..., 0]
    )
    assert np.abs(middle - wide[:, 2:66])[:, 8:-8].mean() < 0.005
    np.testing.assert_allclose(last, wide[:, 4:68], atol=1e-4)
    with pytest.raises(InputError, match=r"morph\.image"):
        PICTURES.variations["morph"]().series(reference, 2)
