"""The answer in plain words."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from semcont.core.errors import count, either
from semcont.core.sources import Variations
from semcont.questions.choose.attempt import BAR
from semcont.questions.choose.record import Case, Finding, Tally

_VALUES = {
    ("segmentation", "grid"): "a fixed grid",
    ("score", "log_odds"): "log-odds as its score",
    ("fill", "black"): "a black fill",
    ("fill", "mean"): "the mean colour as its fill",
}
listed = partial(either, joint="and")
_FEW = 6  # inputs


def seconds(value: float) -> str:
    return f"{max(value, 0.001):.1g} s" if value < 0.95 else f"{value:.0f} s"


def more_time(value: float) -> str:
    if value < 55:
        return f"about {5 * max(1, round(value / 5))} more seconds"
    return f"about {count(max(1, round(value / 60)), 'more minute')}"


def with_settings(settings: Mapping[str, Any]) -> str:
    """Empty, or such as " with 768 samples and a fixed grid"."""

    def one(key: str, value: Any) -> str:
        field = key.partition(".")[2]
        return _VALUES.get((field, value)) or (f"{value:,} {field}" if isinstance(value, int) else f"{field} {value}")

    return f" with {listed(one(*item) for item in settings.items())}" if settings else ""


def score(tally: Tally, noun: str) -> str:
    """Such as "11 of 12 pictures"."""
    told = tally.tried - tally.unknown
    if not told:
        return f"none, since {tally.unknown} series told nothing"
    untold = f" ({tally.unknown} more told nothing)" if tally.unknown else ""
    if tally.pictures == tally.tried:
        return f"{tally.passed} of {count(told, noun)}{untold}"
    return f"{tally.passed} of {told} series{untold} from {count(tally.pictures, noun)}"


def variations(cases: Sequence[Case], kinds: Variations) -> str:
    ends: dict[str, list[float]] = {}
    for case in cases:
        ends.setdefault(case.variation, []).append(abs(float(str(case.settings[f"{case.variation}.end"]))))

    def one(name: str) -> str:
        sizes = kinds[name].amount
        low, high = (sizes.format(end).replace(".0%", "%") for end in (min(ends[name]), max(ends[name])))
        return f"{name} ({low if low == high else f'{low} to {high}'})"

    return listed(map(one, sorted(ends))) if ends else ""


def sentence(
    findings: Mapping[str, Finding], use: str | None, leader: str | None, firm: bool, choice: str, noun: str
) -> str:
    """`choice` says how the winner stands to the others that are trusted."""
    if use:
        one = findings[use]
        words = f"Use {one.title}{with_settings(one.settings)}. It was trusted on {score(one, noun)}, "
        words += f"and takes {seconds(one.seconds_per_input or 0)} for a {noun}.{choice}"
    elif leader:
        words = f"No answer yet. {findings[leader].title} leads: it was trusted on {score(findings[leader], noun)}."
    elif not firm:
        words = "No answer yet: none has been trusted so far."
    elif all(one.trusted is False or not one.tried for one in findings.values()):
        words = f"Use none of these. No explainer was trusted on enough {noun}s, whatever remedy was tried."
    else:
        words = f"No explainer could be confirmed on these {noun}s.{_but_for_continuity(findings)}"
    return words if firm or not use else f"{words} More time may change this."


def _but_for_continuity(findings: Mapping[str, Finding]) -> str:
    def passes_the_rest(one: Finding) -> bool:
        others = [tally for test, tally in one.tests.items() if test != "continuous"]
        is_untold = 2 * one.tests["continuous"][1] < one.tried
        return is_untold and all(decided and passed >= BAR * decided for passed, decided in others)

    titles = [one.title for one in findings.values() if one.trusted is None and passes_the_rest(one)]
    return f" {listed(titles)} passed every test but continuity, which these series cannot tell." if titles else ""


def among_equals(ties: Sequence[str], is_cheapest: bool, beaten: Sequence[str], noun: str) -> str:
    words = f" It did clearly better than {listed(beaten)}." if beaten else ""
    if ties:
        why = "so the cheapest is taken" if is_cheapest else "and none is clearly cheaper"
        words += f" These {noun}s cannot tell it apart from {listed(ties)}, {why}."
    return words


def how_little(inputs: int, noun: str) -> str:
    if inputs == 1:
        return f" One {noun} shows little: another may give another answer. Give a dozen."
    return f" {inputs} {noun}s show little; a dozen would be better." if inputs < _FEW else ""
