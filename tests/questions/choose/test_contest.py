"""Whole contests among candidates whose marks and series are written down."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pytest

from semcont.explainers import GradCam, HiResCam, Lime, Occlusion, Rise
from semcont.questions.choose import findings, words
from semcont.questions.choose.candidates import Candidate
from semcont.questions.choose.contest import Contest, Marking
from semcont.questions.choose.record import Case, Marked, TrialResult
from semcont.verdict.merit import Mark
from semcont.verdict.terms import OF_CLASSES

KINDS = {"gradcam": (GradCam(), 3), "occlusion": (Occlusion(), 50), "lime": (Lime(samples=128), 128)}
KINDS |= {"rise": (Rise(masks=384), 384), "hirescam": (HiResCam(), 3)}
SERIES = {
    "+": {"trusted": True, "label": "continuous", "agreement": 1},
    "-": {"trusted": False, "label": "not continuous", "agreement": 1, "fault": "jump", "words": "it jumps"},
    "?": {"trusted": None, "label": "cannot tell", "agreement": 1, "fault": "untold", "words": "it never changes"},
    "n": {"trusted": False, "label": "continuous", "agreement": 0.3, "fault": "repeatable", "words": "it is noisy"},
}


@dataclass
class Script:
    name: str
    merit: float
    series: str = "+" * 12
    layer: str | None = None
    specificity: float | None = None


def played(*scripts, required=None, inputs=12, thorough=False, spread=0.05, seed=0):
    """The contest at its end, and the passes that each explainer was given."""
    rng, field, spent = np.random.default_rng(seed), {}, Counter()
    for script in scripts:
        explainer, passes = KINDS[script.name]
        settings = {"gradcam.layer": script.layer} if script.layer else {"lime.samples": 128} if passes == 128 else {}
        explainer = explainer.model_copy(update={"layer": script.layer or "last"}) if passes == 3 else explainer
        field[Candidate(script.name, explainer, settings, passes, OF_CLASSES)] = script, iter(script.series)
    while True:
        contest = Contest(list(field), [f"picture {n}" for n in range(inputs)], inputs, required)
        if (step := next(contest.further_steps() if thorough else contest.steps(), None)) is None:
            return contest, spent
        if isinstance(step, Marking):
            for one in step.candidates:
                assert len(one.marked) == step.number
                script, merit = field[one][0], field[one][0].merit + rng.normal(0, spread)
                specificity = merit if script.specificity is None else script.specificity
                one.add_mark(Marked(mark=Mark(2 * merit - specificity, specificity, [0.4, 0.2])))
            spent[step.candidates[0].name] += step.passes
        else:
            one, case = step.candidate, Case(picture=f"picture {step.number}", variation="rotation", settings={})
            one.set_trials([*one.trials, TrialResult(case=case, settings={}, **SERIES[next(field[one][1])])])
            one.take_more_samples({})
            spent[one.name] += step.passes


def said(contest):
    found = {one.name: findings.finding(contest, one.name, 0.01, "picture") for one in contest.candidates}
    return found, words.sentence(contest, found, "picture")


@pytest.mark.parametrize(
    ("merits", "named"),
    [((0.4, 0.78), "Grad-CAM (maps from the earlier layer \u201cearly\u201d)"), ((0.78, 0.4), "Grad-CAM")],
)
def test_a_tie_names_its_layer_unless_that_is_the_usual_one(merits, named):
    layers = Script("gradcam", merits[0]), Script("gradcam", merits[1], layer="early")
    contest, _ = played(Script("hirescam", 0.82), *layers, spread=0)
    assert said(contest)[1].endswith(f"HiResCAM cannot be told apart from {named}.")


def test_pooled_rise_is_not_said_to_have_a_grid_which_a_sentence_lacks():
    assert words.with_settings({"rise.masks": 128, "rise.sampling": "pooled"}) == " with 128 masks and pooled sampling"


def test_a_good_quick_one_wins_and_the_costly_get_one_input_and_no_series():
    contest, spent = played(Script("rise", 0.8), Script("gradcam", 0.75), Script("occlusion", 0.4))
    found, sentence = said(contest)
    assert contest.firm and sentence.startswith("Use Grad-CAM. Its merit is 0.7") and "gets 0.20" in sentence
    assert [(one.marked, one.tried, one.trusted) for one in found.values()] == [(6, 3, True), *[(1, 0, None)] * 2]
    assert [one.name for one in contest.found.ties] == ["rise"] and "from RISE, which takes longer" in sentence
    assert found["rise"].reason.startswith("not pursued") and spent["rise"] == 2 * 384


def test_the_best_wins_and_a_much_quicker_one_is_named_next():
    contest, _ = played(Script("gradcam", 0.45), Script("occlusion", 0.5), Script("rise", 0.85))
    assert (contest.found.winner.name, contest.found.quicker.name, contest.found.ties) == ("rise", "gradcam", [])
    assert "Grad-CAM is trusted too and about 128 times as quick" in said(contest)[1]


def test_the_quicker_of_two_that_cannot_be_told_apart_wins():
    contest, _ = played(Script("gradcam", 0), Script("occlusion", 0.6), Script("rise", 0.68), spread=0)
    assert (contest.found.winner.name, [one.name for one in contest.found.ties]) == ("occlusion", ["rise"])


def test_a_method_that_hides_things_needs_a_larger_lead_over_one_that_does_not():
    for quick, winner in (("gradcam", "gradcam"), ("occlusion", "rise")):
        contest, _ = played(Script(quick, 0.6), Script("rise", 0.77), spread=0, thorough=True)
        assert contest.found.winner.name == winner


def test_the_layer_competes_and_the_default_keeps_a_near_tie():
    layers = [Script("gradcam", 0.8, layer="fine"), Script("gradcam", 0.3, layer="early")]
    contest, _ = played(Script("gradcam", 0), *layers)
    found = said(contest)[0]["gradcam"]
    assert (found.settings, found.remedy) == ({"gradcam.layer": "fine"}, "Set gradcam.layer=fine.")
    assert played(Script("gradcam", 0.79), *layers, spread=0)[0].found.winner.settings == {}


def test_a_required_explainer_gets_a_verdict_as_it_was_given():
    scripts = [Script("gradcam", 0.5), Script("gradcam", 0.9, layer="fine")]
    assert not said(played(*scripts)[0])[0]["gradcam"].trusted_as_given
    assert said(played(*scripts, required="gradcam")[0])[0]["gradcam"].trusted_as_given
    assert said(played(Script("gradcam", 0.9), Script("rise", 0.6), required="rise")[0])[0]["rise"].trusted


@pytest.mark.parametrize(
    ("series", "trusted", "reason"),
    [
        ("+++", True, "steady on 3 of 3 series"),
        ("+-?+++", True, r"steady on 4 of 5 series \(1 more gave no verdict\)"),
        ("--", False, "not trusted; it was steady on 0 of 2 series: it jumps"),
        ("+-+-+-+-", None, "not confirmed; it was steady on 4 of 8 series"),
        ("???", None, "not confirmed; it never changes"),
    ],
)
def test_merit_alone_does_not_win(series, trusted, reason):
    contest, _ = played(Script("gradcam", 0.9, series), Script("occlusion", 0.6))
    found = said(contest)[0]["gradcam"]
    assert (found.trusted, found.tried) == (trusted, len(series)) and re.search(reason, found.reason)
    assert contest.found.winner.name == ("gradcam" if trusted else "occlusion")


def test_noise_is_met_with_more_samples():
    contest, _ = played(Script("lime", 0.8, "n++"))
    found = said(contest)[0]["lime"]
    assert (found.trusted, found.settings) == (True, {"lime.samples": 384})
    assert [(one.settings["lime.samples"], one.passed) for one in found.attempts] == [(128, 0), (384, 2)]


def test_none_is_an_answer_and_each_reason_has_the_figure_that_decided():
    contest, _ = played(Script("gradcam", 0.1), Script("occlusion", 0.45, specificity=0), spread=0)
    found, sentence = said(contest)
    assert contest.firm and sentence.startswith("Use none of these")
    assert "merit of 0.10 does not exceed the 0.20" in found["gradcam"].reason
    assert "specificity 0.00 (" in found["occlusion"].reason and not any(one.tried for one in found.values())


def test_one_that_lies_at_the_bar_is_not_called_wrong():
    contest, _ = played(Script("gradcam", 0.28), spread=0)
    found, sentence = said(contest)
    assert found["gradcam"].trusted is None and "could be confirmed" in sentence
    assert found["gradcam"].reason.startswith("not confirmed; its merit of 0.28 cannot be told from the 0.20")


def test_the_truly_best_wins_through_the_noise():
    scripts = Script("gradcam", 0.35), Script("occlusion", 0.45), Script("lime", 0.8), Script("rise", 0.55)
    winners = [played(*scripts, spread=0.15, seed=seed)[0].found.winner.name for seed in range(20)]
    assert winners.count("lime") >= 19
