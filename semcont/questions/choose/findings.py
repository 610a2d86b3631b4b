"""Summing up an explainer's candidates for the answer: whether it is trusted, and the reason in words."""

from collections import Counter

from semcont.core.explainer import Explainer
from semcont.questions.choose import words
from semcont.questions.choose.candidates import Candidate
from semcont.questions.choose.contest import Contest
from semcont.questions.choose.record import Finding
from semcont.verdict.label import Label
from semcont.verdict.terms import OF_CLASSES


def finding(contest: Contest, name: str, seconds_per_pass: float, noun: str) -> Finding:
    best, own = contest.best_of(name), [one for one in contest.candidates if one.name == name]
    trusted = None if best.error else contest.is_trusted(best) or (False if best.evidence.trusted is False else None)
    is_trusted_as_given = any(one.is_as_given and contest.is_trusted(one) for one in own)
    changes = words.listed(f"{key}={value}" for key, value in best.settings.items()) if best.settings else ""
    return Finding(
        **dict(best.tally()),
        title=best.title,
        trusted=trusted,
        label=_label(best),
        reason=_reason(contest, best, noun),
        remedy=f"Set {changes}." if trusted and not is_trusted_as_given else None,
        seconds_per_input=best.passes * seconds_per_pass,
        is_settled=trusted is not None or contest.is_given_up(best),
        attempts=[tally for one in own for tally in (*one.earlier, one.tally())],
    )


def declined(explainer: Explainer, why: str) -> Finding:
    untried = Candidate(explainer.name, explainer, {}, 0, OF_CLASSES).tally()
    nothing = dict.fromkeys(("trusted", "remedy", "seconds_per_input"))
    return Finding(
        **dict(untried), **nothing, title=explainer.title, label="cannot tell", reason=f"unknown. {why}", attempts=[]
    )


def _label(one: Candidate) -> Label:
    """The commonest, of those that could be told."""
    labels = Counter(label for label in one.evidence.labels if label != "cannot tell")
    return labels.most_common(1)[0][0] if labels else "cannot tell"


def _reason(contest: Contest, one: Candidate, noun: str) -> str:
    evidence, settings = one.evidence, words.with_settings(one.settings)
    if error := one.error or (not evidence.merit and next(filter(None, (each.error for each in one.marked)), None)):
        return f"unknown. {error}"
    if not one.marked:
        return "not tried yet."
    if not evidence.merit:
        return f"unknown; {evidence.tests['faithful']['words']}."
    merit = words.merit(one, noun, contest.distinct_inputs)
    if contest.is_trusted(one):
        return f"trusted{settings}. Its merit is {merit}, and it was {words.steadiness(one)}."
    if evidence.trusted is False:
        return f"not trusted{settings}; {_gravest(one, False)}."
    if contest.is_given_up(one):
        return f"not confirmed{settings}; {_gravest(one, None)}."
    leader = contest.leader
    if leader and leader is not one and not contest.may_win(one):
        return f"not pursued{settings}. Its merit is {merit}. {_needs(one, leader)}"
    return f"not settled{settings}. Its merit so far is {merit}."


def _needs(one: Candidate, leader: Candidate) -> str:
    if leader.evidence.merit and leader.is_quicker_than(one):
        needed = leader.evidence.merit.value + one.margin_over(leader)
        return f"As it is slower than {leader.title}, it would need over {needed:.2f}."
    return f"That is unlikely to displace {leader.title}."


def _gravest(one: Candidate, outcome: bool | None) -> str:
    """The first test with this outcome."""
    evidence = one.evidence
    for test in evidence.tests.values():
        is_up_to_the_series = evidence.is_clear and test["value"] is None
        if test["passed"] is outcome and not is_up_to_the_series:
            return test["words"]
    trial = one.worst() or next((trial for trial in one.trials if trial.words), None)
    if not trial:
        return "it had no series to follow" if not one.trials else evidence.reason
    steady = f"it was {words.steadiness(one)}: " if evidence.steady_on[1] else ""
    return f"{steady}{trial.words.rstrip('.')}"
