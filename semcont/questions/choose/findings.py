"""Summing up an explainer's attempts for the answer: whether it is trusted, and the reason in words."""

from collections import Counter
from collections.abc import Sequence

from semcont.core.explainer import Explainer
from semcont.questions.choose import words
from semcont.questions.choose.attempt import Attempt
from semcont.questions.choose.record import Finding, Tally, TrialResult
from semcont.verdict.label import Label

_MAPS = 25  # in a trial, roughly
_TO_SETTLE = 6  # trials, roughly


def _shown(attempts: Sequence[Attempt], inputs: Sequence[str]) -> Attempt:
    """The one that is trusted, else the one that did best."""
    if attempts[-1].state(inputs) == "trusted":
        return attempts[-1]
    return max(attempts, key=lambda one: one.results.count(True) / len(one.trials) if one.trials else -1)


def witness(attempts: Sequence[Attempt], inputs: Sequence[str]) -> TrialResult | None:
    """Why it is not trusted, or why it needed a remedy."""
    shown = _shown(attempts, inputs)
    order = attempts[:-1] if shown.state(inputs) == "trusted" else [shown, *attempts]
    return next((trial for one in order if (trial := one.worst()) and trial.trusted is False), None)


def finding(attempts: Sequence[Attempt], inputs: Sequence[str], seconds_per_pass: float, noun: str) -> Finding:
    last, shown = attempts[-1], _shown(attempts, inputs)
    state, tally = last.state(inputs), shown.tally(inputs)
    trusted, to_settle, remedy = None, None, None
    per_input = shown.seconds_per_input or shown.price * seconds_per_pass
    if state == "trusted":
        trusted = True
        reason = f"trusted{words.with_settings(tally.settings)} on {words.score(tally, noun)}"
        reason += f", at {words.seconds(per_input)} a {noun}."
        if attempts[1:]:
            remedy = f"Set {words.listed(f'{key}={value}' for key, value in last.settings.items())}."
            reason += f" Without a remedy, {_fault(attempts[0])}."
    elif state == "open":
        to_settle = _seconds_to_settle(last, len(inputs), seconds_per_pass)
        reason = f"not settled; {words.more_time(to_settle)} on it would tell.{_so_far(attempts, inputs, noun)}"
    elif state == "unconfirmed":
        reason = f"not confirmed: trusted on {words.score(tally, noun)}, but not on those that were held back."
    elif all(trial.fault == "error" for trial in shown.trials):
        reason = f"unknown. {shown.trials[0].words}"
    else:
        trusted = False if sum(trial.trusted is False for trial in shown.trials) > tally.unknown else None
        reason = _lost(attempts, shown, tally, trusted, noun)
    return Finding(
        **dict(tally),
        title=last.explainer.title,
        trusted=trusted,
        label=_label(shown),
        reason=reason,
        remedy=remedy,
        seconds_per_input=per_input,
        seconds_to_settle=to_settle,
        attempts=[one.tally(inputs) for one in attempts],
    )


def declined(explainer: Explainer, why: str) -> Finding:
    return Finding(
        **dict(Attempt(explainer.name, explainer.name, explainer, {}).tally(["any"])),
        title=explainer.title,
        trusted=None,
        label="cannot tell",
        reason=f"unknown. {why}",
        remedy=None,
        seconds_per_input=None,
        seconds_to_settle=None,
        attempts=[],
    )


def _fault(attempt: Attempt) -> str:
    worst = attempt.worst()
    return worst.words.rstrip(".") if worst else ""


def _label(attempt: Attempt) -> Label:
    """The commonest, of those that could be told."""
    labels = Counter(trial.label for trial in attempt.trials if trial.label and trial.label != "cannot tell")
    return labels.most_common(1)[0][0] if labels else "cannot tell"


def _lost(attempts: Sequence[Attempt], shown: Attempt, tally: Tally, trusted: bool | None, noun: str) -> str:
    if trusted is None:
        why = next(trial.words for trial in shown.trials if trial.trusted is None).rstrip(".")
        reason = f"unknown; {why[0].lower()}{why[1:]}." if tally.unknown else f"unknown. {why}."
    else:
        reason = f"not trusted; {_fault(shown)}."
    reason += f" It passed on {words.score(tally, noun)}{words.with_settings(tally.settings)}."
    remedies = dict(item for one in attempts for item in one.settings.items() if item not in shown.settings.items())
    return f"{reason} It did no better{words.with_settings(remedies)}." if remedies else reason


def _so_far(attempts: Sequence[Attempt], inputs: Sequence[str], noun: str) -> str:
    last = attempts[-1]
    at_first = f" Without a remedy, {_fault(attempts[0])}." if attempts[1:] else ""
    if last.trials:
        passed = words.score(last.tally(inputs), noun)
        return f"{at_first} So far it has passed on {passed}{words.with_settings(last.settings)}."
    return f"{at_first} It is yet to be tried{words.with_settings(last.settings)}." if at_first else ""


def _seconds_to_settle(attempt: Attempt, total: int, seconds_per_pass: float) -> float:
    tried = len(attempt.trials)
    guess = _MAPS * (attempt.seconds_per_input or attempt.price * seconds_per_pass)
    each = max((trial.seconds for trial in attempt.trials), default=guess)
    return each * min(total - tried, max(2, _TO_SETTLE - tried, tried // 2))
