"""A study has a limit on its series. A choice draws a few inputs, from however many."""

import os

import pytest

from semcont import InputError
from semcont.core.paths import ASSETS
from semcont.engine.requests import request_of
from semcont.questions.choose.question import ChoiceRequest, question
from semcont.questions.study.plan import StudyRequest, plan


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
