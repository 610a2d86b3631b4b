"""The lesson's examples are what its words say."""

from typing import get_args

import semcont
from semcont.ui import learn, quiz, text
from semcont.verdict.label import Label


def test_it_has_one_worked_verdict_of_each_kind():
    verdicts = semcont.score(learn._worked()).verdicts.values()
    assert [(one.label, one.borderline) for one in verdicts] == [(label, False) for label in get_args(Label)]


def test_only_trust_exposes_the_quizs_impostor():
    verdicts = semcont.score(quiz.example()).verdicts
    assert {one.label for one in verdicts.values()} == {"continuous"}
    assert [letter for letter, name in quiz.ROWS.items() if not verdicts[name].trusted] == [quiz.IMPOSTOR]


def test_an_error_names_fields_and_no_path_of_the_server(home):
    upload = home / "uploads" / ("a" * 32) / ("b" * 32) / "image.fit.png"
    said = text.said(f"The model's image '{upload}' is cut. Set image.fit=pad.")
    assert said == text.plain("The model's image 'image.fit.png' is cut. Set \u201cFit\u201d to pad.")


def test_advice_names_the_forms_fields():
    assert text.in_fields("Set rise.masks=500, not my.file.") == "Set \u201cMasks\u201d to 500, not my.file."
