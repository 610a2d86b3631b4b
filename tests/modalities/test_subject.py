import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import semcont
from semcont import InputError
from semcont.engine.planning import plan
from semcont.modalities.image.canvas import Canvas
from semcont.modalities.image.modality import PICTURES
from semcont.modalities.image.subject import network
from semcont.modalities.image.subject.finding import subject_notes, subject_of

ROWS, COLUMNS = np.indices((64, 96))
BALL, STONE = np.hypot(ROWS - 32, COLUMNS - 36) < 12, np.hypot(ROWS - 16, COLUMNS - 66) < 7
PHOTO = np.random.default_rng(0).normal((0.2, 0.5, 0.2), 0.03, (64, 96, 3))
PHOTO[BALL], PHOTO[STONE] = (0.9, 0.1, 0.1), (0.1, 0.1, 0.9)
SEEN = np.s_[:, 16:80]
BOX = "0.2,0.2,0.55,0.8"


def reference(image=PHOTO, size=(64, 64), fit="crop", **marks):
    settings = {f"subject.{key}": str(value) for key, value in marks.items()}
    return PICTURES.reference(image, Canvas(size, 3), settings | {"image.fit": fit})


def subject(*arguments, **marks):
    return subject_of(reference(*arguments, **marks)) > 0.5


def code_of(*arguments, **marks):
    with pytest.raises(InputError) as caught:
        subject(*arguments, **marks)
    return caught.value.note.code


def overlap(one, other):
    return (one & other).sum() / (one | other).sum()


def saved(path, values, **options):
    Image.fromarray(values).save(path, **options)
    return path


@pytest.fixture
def finder(monkeypatch):
    """A stand-in whose features are colours, and whose attention goes to all that is not green."""
    calls = []

    def patches(picture):
        calls.append(picture)
        colours = picture.reshape(16, 4, 16, 4, 3).mean(axis=(1, 3)) + 0.01
        features = colours / np.linalg.norm(colours, axis=-1, keepdims=True)
        return network.Patches(features, -5 * features[..., 1])

    monkeypatch.setattr(network, "patches", patches)
    return calls


def test_a_mask_means_the_same_however_it_is_saved(tmp_path):
    ones = BALL.astype(np.uint8)
    palette = Image.fromarray(ones)
    palette.putpalette([0, 0, 0, 128, 0, 0])
    palette.save(tmp_path / "palette.png")
    np.save(tmp_path / "booleans.npy", BALL)
    np.save(tmp_path / "chances.npy", 0.05 + 0.9 * BALL)
    exif = Image.Exif()
    exif[0x0112] = 6
    saved(tmp_path / "ones.png", ones)
    saved(tmp_path / "bits.png", BALL)
    saved(tmp_path / "bytes.png", 255 * ones)
    saved(tmp_path / "deep.png", ones * np.uint16(65535))
    saved(tmp_path / "labels.png", ones * np.where(ROWS < 32, 1, 7).astype(np.uint8))
    saved(tmp_path / "cut_out.png", np.dstack([(255 * PHOTO).astype(np.uint8), 255 * ones]))
    saved(tmp_path / "noisy.jpg", 255 * ones, quality=60)
    saved(tmp_path / "turned.jpg", np.rot90(255 * ones), exif=exif)
    saved(tmp_path / "larger.png", np.kron(BALL, np.ones((3, 3), bool)))
    for file in tmp_path.glob("*.*"):
        assert (subject(mask=file) == BALL[SEEN]).all(), file.name


def test_a_mask_follows_the_picture_into_its_padding(tmp_path):
    padded = subject(size=(96, 96), fit="pad", mask=saved(tmp_path / "mask.png", BALL))
    np.testing.assert_array_equal(padded, np.pad(BALL, [(16, 16), (0, 0)]))


@pytest.mark.parametrize(
    ("mask", "code"),
    [
        (BALL[SEEN], "mask_shape"),
        (ROWS < 0, "mask_empty"),
        (ROWS >= 0, "mask_full"),
        (COLUMNS > 5, "mask_full"),
        (COLUMNS < 5, "subject_cropped"),
    ],
)
def test_a_mask_that_marks_no_subject_is_refused(tmp_path, mask, code):
    assert code_of(mask=saved(tmp_path / "mask.png", mask)) == code


def test_marks_that_make_no_sense_are_refused(tmp_path):
    for box in ("0.5,0.5,1.2,0.9", "10,10,50,50", "0.6,0.2,0.4,0.8", "0.1,0.2,0.3"):
        assert code_of(box=box) == "bad_setting"
    assert code_of(on="0.5") == "bad_setting"
    assert code_of(box="0,0,0.1,1") == code_of(box=BOX, on="0.02,0.5") == "subject_cropped"
    assert code_of(box=BOX, mask=saved(tmp_path / "mask.png", BALL)) == "mask_and_box"


def test_a_box_is_cut_down_to_what_stands_out_in_it():
    soft = subject_of(reference(box=BOX))
    np.testing.assert_array_equal(soft == 1, BALL[SEEN])
    assert not soft[ndimage.distance_transform_edt(~BALL[SEEN]) > 2].any() and 0 < soft[soft < 1].max() <= 0.5
    assert subject(np.full((64, 64), 0.5), box="0.25,0.25,0.75,0.5").sum() == 32 * 16


def test_a_box_gives_one_subject_on_any_thread(monkeypatch):
    monkeypatch.setattr("semcont.core.cache.Cache.get", lambda *_: None)
    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(lambda _: subject("coffee", box="0.25,0.05,0.75,0.8"), range(3))
    assert all((first == other).all() for other in others)


def test_clicks_correct_a_box():
    assert overlap(subject(box=BOX, on="0.69,0.25"), (BALL | STONE)[SEEN]) > 0.95
    assert overlap(subject(box="0.2,0.05,0.8,0.8", off="0.69,0.25"), BALL[SEEN]) > 0.95


def test_the_subject_is_found_once_and_clicks_correct_it(finder):
    assert overlap(subject(), (BALL | STONE)[SEEN]) > 0.95
    assert overlap(subject(off="0.69,0.25"), BALL[SEEN]) > 0.95
    assert len(finder) == 1


def test_a_subject_travels_with_its_reference(tmp_path):
    sent = reference(mask=(file := saved(tmp_path / "mask.png", BALL)))
    before = subject_of(sent)
    file.unlink()
    np.testing.assert_array_equal(subject_of(pickle.loads(pickle.dumps(sent))), before)


def test_some_pictures_have_no_subject(finder):
    noise, scan = np.random.default_rng(0).random((64, 64, 3)), 0.8 * BALL
    for picture in (noise, scan, np.full((64, 64), 0.3), PHOTO[::4, ::4]):
        assert code_of(picture) == "no_subject"


def test_drawings_know_their_subject(finder):
    assert subject("circle").sum() == pytest.approx(np.pi * (0.36 * 64) ** 2, rel=0.01)
    face = subject("face")
    assert face[32, 32] and face[-1, 32] and not face[2, 2] and not finder


def test_without_the_finder_she_waits_once_and_a_box_still_works(monkeypatch):
    tries = []

    def offline(*arguments):
        tries.append(arguments)
        raise InputError("offline", "download_failed")

    monkeypatch.setattr("semcont.models.hubs.downloads.repository_file", offline)
    monkeypatch.setattr(network, "_network", cache(network._network.__wrapped__))
    monkeypatch.setenv("SEMCONT_LIMITS", "models=timm:resnet18.a1_in1k")
    assert code_of() == "no_subject_finder" and not tries
    monkeypatch.setenv("SEMCONT_LIMITS", "on")
    assert code_of() == code_of() == "no_subject_finder" and len(tries) == 1
    assert subject(box=BOX).any()


def test_a_run_records_the_marks_that_it_uses():
    marks = {"subject.box": BOX, "subject.name": "ball"}
    asked = {"model": "glasses", "image": PHOTO, "steps": 1, "explainers": ["gradcam"], "settings": marks}
    unused = plan(semcont.Experiment(**asked, variation="blur")).notes
    assert [note.settings for note in unused] == [("subject.box",), ("subject.name",)]
    used = plan(semcont.Experiment(**asked, variation="move"))
    written = {key: value for group in used.source.groups for key, value in group.flat().items()}
    assert not used.notes and written["subject.box"] == [0.2, 0.2, 0.55, 0.8] and written["subject.name"] == "ball"


def test_the_real_finder_tells_a_cup_from_a_close_up_and_a_texture():
    from skimage import data

    try:
        cup = subject("coffee", (224, 224))
    except InputError as error:
        if error.note.code != "no_subject_finder":
            raise
        pytest.skip("the finder cannot be downloaded")
    assert cup[60, 110] and cup[130, 100] and not cup[10, 10] and not cup[205, 110] and 0.25 < cup.mean() < 0.45
    assert [note.code for note in subject_notes(reference("cat", (224, 224)))] == ["subject_fills_picture"]
    assert code_of(data.gravel(), (224, 224)) == "no_subject"
