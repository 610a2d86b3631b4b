"""A run that varies one thing in the scene, with a model that reads just one place."""

import numpy as np
from PIL import Image

import semcont

from helpers import codes, patch_model, text_of


def run(tmp_path, variation, cell, **settings):
    """The subject is a bright square on the cell (1, 1) of four by four. The cell (3, 3) is bright too."""
    picture, mask = np.full((32, 32, 3), 20, np.uint8), np.zeros((32, 32), np.uint8)
    picture[8:16, 8:16] = picture[24:, 24:] = mask[8:16, 8:16] = 255
    Image.fromarray(mask).save(tmp_path / "mask.png")
    settings |= {"subject.mask": tmp_path / "mask.png", "subject.name": "<lamp>", "evidence.deletion": False}
    asked = {"image": picture, "variation": variation, "steps": 12, "explainers": "hirescam", "settings": settings}
    return semcont.run(semcont.Experiment(model=patch_model(cell, cell), **asked))


def test_the_verdict_says_it_in_her_words_and_is_saved(tmp_path):
    trace = run(tmp_path, "background", 1)
    words = "The map stayed on the <lamp> while the background changed, and so did the model."
    semcont.save(trace, tmp_path / "out")
    again = semcont.load(tmp_path / "out")
    np.testing.assert_array_equal(again.subject, trace.subject)
    assert semcont.score(again)["hirescam"].on_subject == words
    assert "stayed on the &lt;lamp&gt;" in (report := (tmp_path / "out/report.html").read_text())
    assert "A finding" not in text_of(report)


def test_a_model_that_reads_the_background_is_the_finding(tmp_path):
    scores = semcont.score(run(tmp_path, "background", 3))
    assert "A finding about your model" in scores.answer.sentence and "the background" in scores.answer.sentence
    assert scores["hirescam"].as_it_should is None and scores["hirescam"].label != "not continuous"


def test_frames_without_the_class_do_not_count_unless_she_says_so(tmp_path):
    trace = run(tmp_path, "remove", 1)
    inside = semcont.score(trace).inside
    assert trace.target == 0 and "class_gone" in codes(trace)
    np.testing.assert_array_equal(inside, trace.outputs >= trace.outputs[0] / 4)
    assert semcont.score(run(tmp_path, "remove", 1, **{"scoring.window": 1})).inside.all()
