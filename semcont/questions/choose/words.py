"""The answer in plain words."""

from collections.abc import Mapping, Sequence
from copy import copy
from functools import partial
from typing import Any

from semcont.core.errors import count, either
from semcont.core.sources import Variations
from semcont.questions.choose.candidates import Candidate
from semcont.questions.choose.contest import Contest
from semcont.questions.choose.record import Case, Finding
from semcont.verdict.recommendation import Pick, among_the_trusted

_VALUES = {
    ("segmentation", "grid"): "a fixed grid",
    ("segmentation", "soft"): "a soft grid",
    ("sampling", "pooled"): "pooled sampling",
    ("score", "log_odds"): "log-odds",
    ("fill", "black"): "a black fill",
    ("fill", "mean"): "a mean fill",
}
listed = partial(either, joint="and")
_FEW = 6  # inputs


def seconds(value: float) -> str:
    return f"{max(value, 0.001):.1g} s" if value < 0.95 else f"{value:.0f} s"


def with_settings(settings: Mapping[str, Any]) -> str:
    """Empty, or such as " with 768 samples and a fixed grid"."""

    def one(key: str, value: Any) -> str:
        if (field := key.partition(".")[2]) == "layer":
            return f"maps from the earlier layer \u201c{value}\u201d"
        return _VALUES.get((field, value)) or (f"{value:,} {field}" if isinstance(value, int) else f"{field} {value}")

    return f" with {listed(one(*item) for item in settings.items())}" if settings else ""


def titled(title: str, settings: Mapping[str, Any]) -> str:
    """For a list of explainers."""
    return f"{title} ({with_settings(settings).removeprefix(' with ')})" if settings else title


def _with_telling_titles(found: Pick[Candidate], contest: Contest) -> Pick[Candidate]:
    def named(one: Candidate) -> Candidate:
        twin = copy(one)
        twin.title = titled(one.title, contest.telling_settings(one))
        return twin

    return Pick(found.winner, list(map(named, found.ties)), found.quicker and named(found.quicker))


def merit(one: Candidate, noun: str, inputs: int) -> str:
    """Such as "0.71 (0.62 to 0.80) on 8 pictures"."""
    marks = sum(mark.fidelity is not None for mark in one.evidence.marks)
    return f"{one.evidence.merit} on {count(min(marks, inputs), noun)}"


def steadiness(one: Candidate) -> str:
    steady, told = one.evidence.steady_on
    untold = f" ({len(one.trials) - told} more gave no verdict)" if len(one.trials) > told else ""
    return f"steady on {steady} of {told} series{untold}"


def variations(cases: Sequence[Case], kinds: Variations) -> str:
    ends: dict[str, list[Any]] = {}
    for case in cases:
        ends.setdefault(case.variation, []).append(case.settings[f"{case.variation}.end"])

    def one(name: str) -> str:
        if not (sizes := kinds[name].amount):
            return name
        ends[name] = [abs(float(end)) for end in ends[name]]
        low, high = (sizes.format(end).replace(".0%", "%") for end in (min(ends[name]), max(ends[name])))
        return f"{name} ({low if low == high else f'{low} to {high}'})"

    return listed(map(one, sorted(ends))) if ends else ""


def sentence(contest: Contest, findings: Mapping[str, Finding], noun: str) -> str:
    if found := contest.found:
        winner, time = found.winner, seconds(findings[found.winner.name].seconds_per_input or 0)
        words = (
            f"Use {winner.title}{with_settings(winner.settings)}. Its merit is "
            f"{merit(winner, noun, contest.distinct_inputs)}, where a map that ignores the model gets "
            f"{winner.evidence.line:.2f}. It was {steadiness(winner)}, and takes about {time} for a {noun}."
        )
        words += among_the_trusted(_with_telling_titles(found, contest))
        return words + ("" if contest.firm else " More time may change this.")
    ranked = [one for one in findings.values() if one.merit is not None and one.trusted is not False]
    if not contest.firm:
        first = max(ranked, key=lambda one: one.merit or 0, default=None)
        return f"No answer yet. {first.title} leads, with a merit of {first.merit:z.2f}." if first else "No answer yet."
    if not ranked and any(one.trusted is False for one in findings.values()):
        return f"Use none of these. No explainer can be trusted on these {noun}s."
    clear = {one.title: None for one in contest.candidates if contest.is_clear(one) and one.evidence.trusted is None}
    but = f" {listed(clear)} had the merit, but these series cannot tell whether the maps are steady." if clear else ""
    return f"No explainer could be confirmed on these {noun}s.{but}"


def how_little(inputs: int, noun: str) -> str:
    if inputs == 1:
        return f" One {noun} shows little: another may give another answer. Give a dozen."
    return f" {inputs} {noun}s show little; a dozen would be better." if inputs < _FEW else ""
