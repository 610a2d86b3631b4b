"""The lesson's examples are what its words say."""

from typing import get_args

import semcont
from semcont.metrics.label import Label
from semcont.ui import learn, text


def test_it_has_one_worked_verdict_of_each_kind():
    verdicts = semcont.score(learn._worked()).verdicts.values()
    assert [(one.label, one.borderline) for one in verdicts] == [(label, False) for label in get_args(Label)]


def test_advice_names_the_forms_fields():
    assert text.in_fields("Set rise.masks=500, not my.file.") == "Set \u201cMasks\u201d to 500, not my.file."
