"""What `explain` gives for an input: its map, where that lies, and its check."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import semcont
from semcont.modalities.image.canvas import Canvas
from semcont.questions.explain.question import question
from semcont.questions.explain.request import request_from

from helpers import Wrapped, frames, of_unit_pixels, patch_model, quick_run, small_cnn, text_of
from texts import SENTENCE, WEIGHTS, sum_of_words

SIZE = {"model.size": 32}
RED = (0xD7, 0x19, 0x1C)


def spotted(height, width, spot):
    """Dark, with a bright square whose middle is at (row, column)."""
    picture, half = np.full((height, width, 3), 100, np.uint8), min(height, width) // 10
    picture[spot[0] - half : spot[0] + half, spot[1] - half : spot[1] + half] = 255
    return picture


def brightness(predict, frame, target):
    return (frame.mean(axis=-1) > 0.7).astype(float)


def elsewhere(predict, frame, target):
    return brightness(predict, frame, target)[::-1, ::-1]


def middle_of(values):
    return np.argwhere(values > values.max() / 2).mean(axis=0) + 0.5


@pytest.mark.parametrize(
    ("fit", "seen"), [("crop", (100, 0, 300, 200)), ("pad", None), ("stretch", None)], ids=lambda value: str(value)[:8]
)
def test_a_map_lies_on_the_picture_as_she_gave_it(fit, seen):
    settings = SIZE | {"image.fit": fit}
    picture = spotted(200, 400, (60, 250))
    (one,) = semcont.explain(model=small_cnn(), images=[picture], explainers=brightness, settings=settings, check=False)
    assert one.map.shape == (200, 400) and one.seen == seen and one.trusted is None
    np.testing.assert_allclose(middle_of(one.map), (60, 250), atol=6)
    overlay = np.asarray(Image.open(one.overlay))
    assert overlay.shape == (200, 400, 3) and overlay[60, 250, 1] > 200
    assert (overlay[100, 20].tolist() == [40] * 3) == (fit == "crop"), "only what the model does not see is dimmed"


def test_a_photo_that_its_camera_turned_gets_an_upright_map(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(spotted(120, 80, (30, 20)))).save(tmp_path / "phone.jpg", exif=exif, quality=95)
    settings = SIZE | {"image.fit": "pad"}
    (one,) = semcont.explain(model=small_cnn(), images=tmp_path, explainers=brightness, settings=settings, check=False)
    assert one.map.shape == (120, 80)
    np.testing.assert_allclose(middle_of(one.map), (30, 20), atol=3)


@given(
    shape=st.tuples(st.integers(1, 300), st.integers(1, 300)),
    crop=st.sampled_from([1, 0.875]),
    mode=st.sampled_from(["center", "squash", "border"]),
    fit=st.sampled_from(["crop", "pad", "stretch"]),
)
def test_putting_back_undoes_placing(shape, crop, mode, fit):
    canvas = Canvas((40, 56), 3, crop, mode=mode)
    sources = canvas.sources(shape, fit)
    (columns, (left, top, right, bottom)), (rows, _) = (
        canvas.put_back(part, shape, fit) for part in (sources.real, sources.imag)
    )
    assert 0 <= left < right <= shape[1] and 0 <= top < bottom <= shape[0]
    # Past the middle of the outermost cells, a map is held level. And its box is rounded to whole pixels.
    cell = abs(sources[1, 1] - sources[0, 0])
    cell += cell < 1
    np.testing.assert_allclose(columns[top, left:right], np.arange(left, right) + 0.5, atol=0.51 * cell)
    np.testing.assert_allclose(rows[top:bottom, left], np.arange(top, bottom) + 0.5, atol=0.51 * cell)


@pytest.fixture
def spot():
    """The model reads just the bright square."""
    return {"model": patch_model(0, 0), "images": [spotted(256, 256, (32, 32))], "target": 0, "settings": SIZE}


def test_a_wrong_map_is_marked_on_the_picture_and_a_right_one_is_not(spot):
    (right,), (wrong,) = (semcont.explain(**spot, explainers=one) for one in (brightness, elsewhere))
    assert (right.trusted, wrong.trusted) == (True, False) and right.fidelity > 0.8 > 0.3 > wrong.fidelity
    assert right.reason.startswith("It holds here") and wrong.reason.startswith("It does not hold here")
    red = [(np.asarray(Image.open(one.overlay)) == RED).all(axis=-1).mean() for one in (right, wrong)]
    assert red[0] == 0 and red[1] > 0.1


def test_the_next_explainer_stands_in_only_where_a_map_fails(spot):
    def never(predict, frame, target):
        raise AssertionError

    (kept,) = semcont.explain(**spot, explainers=[brightness, never])
    (mended,) = semcont.explain(**spot, explainers=[elsewhere, brightness])
    assert (kept.explainer, kept.failed, kept.trusted) == ("brightness", [], True)
    assert (mended.explainer, mended.failed, mended.trusted) == ("brightness", ["elsewhere"], True)
    np.testing.assert_array_equal(mended.map, kept.map)


def test_why_this_and_not_that_is_the_gradient_of_the_gap_between_two_logits():
    net, picture = small_cnn(), frames(1)[0].astype(np.float32)
    pixels = torch.tensor(picture).permute(2, 0, 1)[None].requires_grad_()
    logits = net(pixels)[0]
    (logits[2] - logits[1]).backward()
    (one,) = semcont.explain(model=net, images=[picture], explainers="gradient_x_input", target=2, against=1)
    expected = (pixels.grad * (pixels - pixels.mean(dim=(2, 3), keepdim=True)))[0].sum(dim=0).detach().numpy()
    assert one.label == "class 2, not class 1" and one.score == pytest.approx(logits.softmax(0)[2].item(), abs=1e-5)
    assert np.corrcoef(one.map.ravel(), expected.ravel())[0, 1] > 0.999


def test_one_pass_gives_a_pictures_class_and_the_map_that_a_run_gives():
    passes, pictures = [], frames(4)
    net = of_unit_pixels(Wrapped(small_cnn(), before=lambda batch: passes.append(len(batch)) or batch))
    totals = []
    for count in (8, 11):
        passes.clear()
        gallery = semcont.explain(model=net, images=pictures[:1].repeat(count, 0), explainers="gradcam", check=False)
        totals.append(sum(passes))
    assert totals[1] - totals[0] == 3
    trace = quick_run(net, series=pictures)
    np.testing.assert_allclose(gallery[3].map, trace.maps["gradcam"][0], rtol=1e-4, atol=1e-8)
    assert gallery[3].score == pytest.approx(trace.probabilities[0].max())


def three_moods(texts):
    return np.array([["good" in text, "slow" in text, "plot" in text] for text in texts]) * [3.0, 2.0, 1.0]


def test_hiding_words_shows_what_speaks_for_one_class_and_for_the_other():
    settings = {"model.returns": "logits", "occluder.score": "log_odds"}
    asked = {"model": three_moods, "texts": [SENTENCE], "explainers": "occlusion", "settings": settings}
    (one,) = semcont.explain(**asked, labels=["glad", "bored", "curious"], against="bored")
    assert one.label == "glad, not bored" and one.words == SENTENCE.split()
    np.testing.assert_allclose(one.map, [0, 0, 0, -2, 0, 0, 3], atol=1e-5)
    assert semcont.explain(**asked, against=0)[0].label == "class 1, not class 0", "the model's own class is no target"
    with pytest.raises(semcont.InputError, match="against itself"):
        semcont.explain(**asked, target=1, against=1)


def test_the_words_that_weigh_most_for_each_class():
    texts = ["the plot was good", "Good, truly good", "the good plot", "the bad plot", "bad but slow"]
    gallery = semcont.explain(
        model=sum_of_words,
        texts=texts,
        explainers="occlusion",
        labels=["no", "yes"],
        settings={"model.returns": "logits", "occluder.score": "log_odds"},
    )
    np.testing.assert_allclose(gallery[0].map, [WEIGHTS[word] for word in texts[0].split()], atol=1e-5)
    assert [(one.label, one.maps, one.panel.words[0].word) for one in gallery.averages] == [
        ("yes", 3, "good"),
        ("no", 2, "bad"),
    ]
    assert "5 of 5 maps hold" in text_of(gallery._repr_html_())


def test_a_corner_that_the_maps_share_is_found_and_the_middle_is_no_finding():
    def average(spots):
        pictures = [spotted(100, 100, spot) for spot in spots]
        asked = {"images": pictures, "explainers": brightness, "target": 0, "settings": SIZE, "check": False}
        return semcont.explain(model=small_cnn(), **asked).averages[0]

    assert average([(88, 12)] * 4 + [(40, 50), (20, 70)]).finding.startswith("4 of 6 maps peak at the bottom left.")
    assert average([(50, 50)] * 6).finding == average([(12, 12), (12, 88), (88, 12), (88, 88)]).finding == ""


def test_a_sound_gets_its_map_by_pitch_and_time():
    (one,) = semcont.explain(model="keywords", sounds="left", explainers="occlusion")
    trace = semcont.run(
        semcont.Experiment(
            model="keywords",
            audio="left",
            variation="gain",
            steps=1,
            explainers="occlusion",
            settings={"evidence.deletion": False, "evidence.bisection": False},
        )
    )
    assert one.label == "left" and one.fidelity > 0
    np.testing.assert_allclose(one.map, trace.maps["occlusion"][0], atol=1e-5)


def test_results_keep_the_order_of_her_list_and_a_bad_input_is_warned_of(tmp_path):
    paths = [tmp_path / name for name in ("b.png", "c.png", "a.png")]
    for path in paths:
        Image.fromarray(spotted(64, 64, (30, 30))).save(path)
    paths[1].write_text("no picture")
    with pytest.warns(UserWarning, match=r"Left out: c\.png"):
        gallery = semcont.explain(model="shapes", images=paths)
    assert isinstance(gallery, list) and [one.name for one in gallery] == ["b.png", "a.png"]
    assert gallery[0].explainer == "gradcam" and "as the quickest" in " ".join(gallery.about.notes)


@pytest.mark.parametrize(
    ("explainer", "check", "count", "compiles"),
    [
        ("gradcam", False, 4000, False),
        ("integrated_gradients", False, 400, False),
        ("gradcam", True, 200, True),
        ("gradcam", True, 20, False),
        ("rise", False, 20, True),
    ],
)
def test_the_model_is_compiled_only_for_many_passes_that_gain_from_it(explainer, check, count, compiles):
    pictures = [np.zeros((8, 8, 3))] * count
    asked = question(request_from(None, check, model="shapes", explainers=[explainer], images=pictures))
    assert asked.plan(pictures[0]).many_passes is compiles
