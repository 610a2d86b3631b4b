"""A study has a limit on its series. A choice draws a few inputs, from however many."""

import os

import numpy as np
import pytest

from semcont import InputError
from semcont.core.paths import ASSETS
from semcont.engine.requests import request_of
from semcont.modalities.image.modality import PICTURES
from semcont.questions.choose.augmentations import variations_for
from semcont.questions.choose.question import ChoiceRequest, question
from semcont.questions.study.plan import StudyRequest, plan

from helpers import classifier, scene, small_cnn


@pytest.mark.parametrize(
    ("field", "file", "model", "variation"),
    [("images", "cat.jpg", "shapes", "blur"), ("sounds", "sounds/yes.flac", "keywords", "noise")],
)
def test_only_a_study_of_all_of_them_is_refused(field, file, model, variation, tmp_path, monkeypatch):
    monkeypatch.setattr("semcont.questions.study.plan.MAX_SERIES", 5)
    for number in range(6):
        os.symlink(ASSETS / file, tmp_path / f"{number}{(ASSETS / file).suffix}")
    given = {"model": model, field: str(tmp_path), "explainers": ["rise"]}
    assert len(question(request_of(ChoiceRequest, **given)).inputs) == 6
    assert len(plan(request_of(StudyRequest, **given, variations=[variation], most=5)).members) == 5
    with pytest.raises(InputError, match="at most 5 series"):
        plan(request_of(StudyRequest, **given, variations=[variation]))


def test_every_other_series_changes_the_subject_where_one_is_found(monkeypatch):
    def guessed(picture):
        return [np.pad(np.full((48, 48), picture[0, 0, 0] < 0.5), 40), np.zeros(1), np.array(False)]

    def kinds(picture, side, turn, most=1):
        model = classifier(small_cnn(1), returns="value", size=side)
        reference = PICTURES.reference(picture, model.form, {})
        return [
            name
            for name, _ in variations_for(
                PICTURES, reference, model, ChoiceRequest(model=None, modality="image"), 0, turn, most
            )
        ]

    monkeypatch.setattr("semcont.modalities.image.subject.finding._guessed", guessed)
    photo = scene(128, 128)
    photo[0, 0] = 0
    assert [kinds(photo, 128, turn)[0] for turn in range(3)] == ["move", "rotation", "background"]
    assert kinds(photo, 128, 0, 4) == ["move", "rotation", "background", "shift"]
    assert kinds(255 - photo, 128, 0) == kinds(photo, 64, 0) == ["rotation"]
