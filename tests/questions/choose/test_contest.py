"""The rule, on trials that are written down: + is trusted, - is not, and ? told nothing."""

import pytest
from semcont.questions.choose.attempt import Attempt

from semcont.explainers import GradCam, Lime, Rise
from semcont.questions.choose import findings
from semcont.questions.choose.contest import Contest
from semcont.questions.choose.record import Case, TrialResult

CAM, LIME, RISE = GradCam(), Lime(samples=192), Rise(masks=384)
RESULTS = {
    "+": {"trusted": True},
    "-": {"trusted": False, "fault": "faithful", "words": "it is wrong"},
    "?": {"trusted": None, "fault": "noise", "words": "it is noisy"},
}


def pictures(total, each=1):
    return [f"picture {number // each}" for number in range(total)]


def attempt(explainer, results="", each=1):
    cases = [Case(picture=name, variation="rotation", settings={}) for name in pictures(len(results), each)]
    trials = [TrialResult(case=case, settings={}, **RESULTS[one]) for case, one in zip(cases, results, strict=True)]
    return Attempt(explainer.name, explainer.name, explainer, {}, trials)


@pytest.mark.parametrize(
    ("results", "total", "state", "trusted"),
    [
        ("", 12, "open", None),
        ("+++", 12, "open", None),
        ("++++++", 40, "trusted", True),
        ("+?++?+++", 40, "trusted", True),
        ("--", 8, "open", None),
        ("---", 40, "lost", False),
        ("-+-+-", 6, "lost", False),
        ("???", 40, "lost", None),
        ("?+?+??", 6, "lost", None),
        ("+-++??", 6, "unconfirmed", None),
        ("--++++", 6, "trusted", True),
        ("+", 1, "trusted", True),
    ],
)
def test_what_some_trials_show(results, total, state, trusted):
    one = attempt(CAM, results)
    assert one.state(pictures(total)) == state
    assert findings.finding([one], pictures(total), 0.01, "picture").trusted is trusted


def test_series_of_one_picture_count_once_and_confirm_nothing():
    alone, apart = attempt(CAM, "++++++", each=6).tally(pictures(6, 6)), attempt(CAM, "++++++").tally(pictures(6))
    assert alone.interval[0] == pytest.approx(0.025) and apart.interval[0] > 0.4
    assert attempt(CAM, "++++", each=2).tally(pictures(6, 2)).confirmed == (2, 2)
    assert attempt(CAM, "+++", each=3).tally(pictures(6, 3)).confirmed == (0, 0)


def test_the_cheapest_of_equals_wins_unless_another_is_clearly_better():
    cam, rise = attempt(CAM, "+++++" + "+++-" * 6 + "+"), attempt(RISE, "+" * 30)
    close = Contest([rise, cam], pictures(30))
    assert close.unbeaten == [cam, rise] and close.firm and close.next() is None
    cam = attempt(CAM, "+++++" + "++-+" * 6 + "--" + "+" * 9)
    assert Contest([cam, attempt(RISE, "+" * 40)], pictures(40)).winner.name == "rise"


def test_it_is_not_firm_while_a_cheaper_one_is_open_and_that_one_is_next():
    cam, lime, rise = attempt(CAM, "+-"), attempt(LIME, "+" * 12), attempt(RISE)
    contest = Contest([rise, lime, cam], pictures(12))
    assert (contest.winner, contest.firm, contest.next()) == (lime, False, cam)
    assert Contest([rise, lime, cam], pictures(12), required="rise").next() is rise
    contest = Contest([rise, lime, attempt(CAM, "---")], pictures(12))
    assert (contest.winner, contest.firm, contest.next()) == (lime, True, rise)


def test_a_shaky_winner_is_not_firm_while_others_may_beat_it():
    cam = attempt(CAM, "+++++" + "++-" * 11 + "+-")
    contest = Contest([cam, attempt(LIME, "++++"), attempt(RISE)], pictures(40))
    assert contest.winner is cam and not contest.firm


def test_none_is_firm_only_when_all_have_lost():
    lost = [attempt(CAM, "---"), attempt(LIME, "-+---")]
    assert Contest(lost, pictures(12)).firm and Contest(lost, pictures(12)).next() is None
    assert not Contest([*lost, attempt(RISE, "-")], pictures(12)).firm
