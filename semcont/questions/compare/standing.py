"""Whether the winner still holds: each explainer's checks under both models, paired by input."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from semcont.core.errors import count
from semcont.questions.compare.pairing import Pair
from semcont.questions.compare.record import Paired, Standing
from semcont.questions.compare.result import Result
from semcont.verdict.merit import Mean

_FEWEST = 5  # inputs
_NO_LOSS, _NO_GREAT_LOSS = (
    0.1,
    0.2,
)  # in the share of maps that hold: what is not worth a word, and what must be ruled out
_MOST = 0.5
Verdict = tuple[bool | None, str]


def standings(before: Result, after: Result, pairs: Sequence[Pair]) -> dict[str, Standing]:
    """The first result's winner first."""
    shared = sorted(
        (name for name in before.settings if name in after.settings), key=lambda name: name != before.winner
    )
    return {
        name: Standing(
            title=before.title(name),
            before=before.overall.get(name),
            after=after.overall.get(name),
            holding=_paired(pairs, name, "trusted"),
            merit=_paired(pairs, name, "merit"),
        )
        for name in shared
    }


def _paired(pairs: Sequence[Pair], explainer: str, measure: str) -> Paired | None:
    """Copies of one input, and its several series, count once."""
    by_input = defaultdict[str, list[Any]](list)
    for pair in pairs:
        both = [getattr(one.checks.get(explainer), measure, None) for one in pair]
        if None not in both:
            by_input[pair[0].source].append(both)
    if not by_input:
        return None
    before, after = np.array([np.mean(rows, axis=0) for rows in by_input.values()]).T
    difference = _of_shares(after - before) if measure == "trusted" else Mean.of(after - before, 2)
    return Paired(inputs=len(before), before=before.mean(), after=after.mean(), difference=difference)


def _of_shares(differences: np.ndarray) -> Mean:
    """One map lost and one gained are added (Agresti and Min, 2005), or a few that agree would seem to prove much."""
    value, (_, low, high) = float(differences.mean()), Mean.of([*differences, -1, 1])
    return Mean(value, min(low, value), max(high, value))


def points(difference: Mean) -> str:
    value, low, high = (f"{100 * one:+z.0f}" for one in difference)
    return f"{value} points ({low} to {high})"


def by_the_maps(before: Result, after: Result, found: dict[str, Standing], noun: str) -> Verdict:
    """For galleries, which check each map."""
    winner = str(before.winner)
    title, shares = before.title(winner), found[winner].holding if winner in found else None
    unknown = f"We cannot tell whether {title} still holds"
    if not (before.is_checked and after.is_checked):
        return None, f"{unknown}: the maps were not checked with both models."
    if after.winner != winner:
        return None, f"{unknown}: the second result's maps are by {after.title(str(after.winner))}."
    if not shares:
        return None, f"{unknown}: on no {noun} could its map be checked with both models."
    figures = (
        f"{shares.before:.0%} of its maps held before and {shares.after:.0%} do now, "
        f"a difference of {points(shares.difference)}"
    )
    inputs, (value, low, high) = count(shares.inputs, noun), shares.difference
    if shares.inputs >= _FEWEST:
        if high < 0 and value <= -_NO_LOSS:
            return False, f"{title} {'no longer holds' if shares.after < _MOST else 'holds less often'}: {figures}."
        if shares.after + (high - low) / 2 < _MOST:
            return (
                False,
                f"{title} {'no longer holds' if shares.before >= _MOST else 'holds with neither model'}: {figures}.",
            )
        if low > -_NO_GREAT_LOSS and shares.after >= _MOST:
            return True, f"{title} {'still' if shares.before >= _MOST else 'now'} holds: {figures}."
    few = f"as {inputs} {'is' if shares.inputs == 1 else 'are'} too few to settle it"
    return None, f"{unknown}, {few}: {figures}."


def by_the_verdicts(before: Result, after: Result, found: dict[str, Standing], kind: str) -> Verdict:
    """For answers, studies and runs, which judge an explainer themselves."""
    pick = f"picks {after.title(after.winner)}" if after.winner else "trusts no explainer"
    if not before.winner:
        return None, f"The first {kind} has no winner that could hold. The second {pick}."
    title, standing = before.title(before.winner), found.get(before.winner)
    holds = standing.after.trusted if standing and standing.after else None
    sentence = {
        True: f"{title} still holds: the second {kind} trusts it too",
        False: f"{title} no longer holds: the second {kind} does not trust it",
        None: f"We cannot tell whether {title} still holds: the second {kind} has no verdict on it",
    }[holds]
    sentence += "." if after.winner in (None, before.winner) else f", and {pick}."
    if standing and (merit := standing.merit):
        sentence += f" On {count(merit.inputs, 'input')}, its merit changed by {merit.difference}."
    return holds, sentence
