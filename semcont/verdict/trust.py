"""The three tests that a map must pass, besides changing steadily. docs/rules.md explains them.

They read `Findings.hiding`. On each checked frame, each map (the explained class's, then other classes') has two
curves: the log-odds of all those classes as SHARES of the input are hidden, its highest values first, and then its
lowest first. A map's gap is how much lower the first curve lies. For a regression, the one other class is the opposite
of the value: a map of what raises it must not also be the map of what lowers it.
"""

from typing import TypedDict

import numpy as np
from scipy.special import log_expit

from semcont.verdict import faithfulness
from semcont.verdict.distances import is_flat, normalise
from semcont.verdict.findings import Findings
from semcont.verdict.terms import OF_CLASSES, Terms

SHARES = faithfulness.SHARES[2:7]
FAITHFUL = 1  # the gap, over what displaced copies of the map get by chance
ALIKE = 0.6  # the correlation with another class's map
AS_GOOD = 0.4  # the gap of another class's map, over the map's own
_UPSIDE_DOWN = -0.25  # the gap of other classes' maps for their own classes, over chance
REPEATABLE = 0.6  # the correlation between the maps of two seeds
_PRESENT = 0.25  # of the class's highest probability. Below it, a frame has little of the class to point at
_SAME_EVIDENCE = 0.9  # the correlation between two classes' scores, as parts are hidden


class Test(TypedDict):
    passed: bool | None  # None where it could not be run, or could not decide
    value: float | None
    words: str  # what it found


def _untested(why: str) -> Test:
    return Test(passed=None, value=None, words=why)


def telling_frames(log_odds: np.ndarray, terms: Terms = OF_CLASSES) -> np.ndarray:
    """Which of the checked frames count, from the explained class's log-odds on each."""
    if not terms.are_log_odds:
        return np.ones(len(log_odds), bool)
    chances = log_expit(log_odds)
    return chances >= chances.max() + np.log(_PRESENT)


def gaps(hiding: np.ndarray) -> np.ndarray:
    """(frames, maps): each map's gap in the explained class's log-odds."""
    return (hiding[:, :, 1, :, 0] - hiding[:, :, 0, :, 0]).mean(axis=-1)


def _chance(deletion: np.ndarray) -> float:
    """The usual size of a gap between two displaced copies of the map."""
    rivals = deletion[1:, np.isin(faithfulness.SHARES, SHARES)].mean(axis=1)
    return max(np.sqrt(2) * rivals.std(), 0.01 * np.ptp(deletion))


def faithful(
    findings: Findings, deletion: np.ndarray | None, telling: np.ndarray, terms: Terms = OF_CLASSES, leeway: float = 0
) -> Test:
    if findings.hiding is None:
        return _untested("nothing was hidden to test it")
    if deletion is None:
        where = "where the class is seen" if terms.are_log_odds else "on the reference"
        return Test(passed=False, value=None, words=f"its map is flat {where}")
    if faithfulness.beaten(deletion) is None:
        return _untested(f"hiding parts of the input does not move the model's {terms.score}")
    gap = gaps(findings.hiding)[telling, 0].mean()
    value = float(gap / _chance(deletion))
    if value >= FAITHFUL - leeway:
        return Test(passed=True, value=value, words=f"hiding what it marks lowers the {terms.score}")
    if value <= -FAITHFUL:
        return Test(passed=False, value=value, words="it is upside down: hiding what it ranks lowest hurts most")
    return Test(passed=False, value=value, words="hiding what it marks hurts little more than hiding the rest")


def about_class(
    findings: Findings, deletion: np.ndarray | None, telling: np.ndarray, terms: Terms = OF_CLASSES, leeway: float = 0
) -> Test:
    if findings.likeness is None:
        return _untested(f"it gave no map for {terms.rival}")
    likeness = findings.likeness[telling]
    if findings.hiding is None or findings.hiding.shape[1] != 1 + likeness.shape[1]:
        return _untested("nothing was hidden to test it")
    hiding = findings.hiding[telling]
    contrasts = np.array([_has_other_evidence(curves) for curves in hiding])
    if not contrasts.any():
        return _untested("the model's other classes rest on the same evidence")
    alike = float(np.median(likeness[contrasts]))
    if alike >= ALIKE + leeway:
        return Test(passed=False, value=alike, words=f"it gives much the same map for {terms.rival}")
    found = gaps(hiding)
    others = np.where(contrasts, found[:, 1:], 0).mean(axis=0)
    if others.max() > max(0, (AS_GOOD + leeway) * found[:, 0].mean()):
        return Test(passed=False, value=alike, words=f"its map for {terms.rival} serves about as well")
    # An explainer that is wrong for the other classes is right for this one by luck.
    for_their_own = np.diagonal(hiding[:, :, 1] - hiding[:, :, 0], axis1=1, axis2=3).mean(axis=1)[:, 1:]
    if deletion is not None and for_their_own[contrasts].mean() < (_UPSIDE_DOWN - leeway) * _chance(deletion):
        return Test(passed=False, value=alike, words=f"its map for {terms.rival} is upside down")
    return Test(passed=True, value=alike, words=f"its map for {terms.rival} differs")


def _has_other_evidence(curves: np.ndarray) -> np.ndarray:
    """For each other class. Labels that come together, as in a multi-label model, may rightly share a map."""
    scores = curves.reshape(-1, curves.shape[-1]).T
    return np.array([correlation(scores[0], other) < _SAME_EVIDENCE for other in scores[1:]])


def repeatable(findings: Findings, telling: np.ndarray, leeway: float = 0) -> Test:
    if findings.agreement is None:
        return _untested("it was not run with another seed")
    value = float(findings.agreement[telling].mean())
    if value >= REPEATABLE - leeway:
        return Test(passed=True, value=value, words="another seed gives much the same map")
    return Test(passed=False, value=value, words="another seed gives another map")


def correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Pearson's. A flat map is like another flat one, and like nothing else."""
    if is_flat(first) or is_flat(second):
        return float(is_flat(first) and is_flat(second))
    return float(np.corrcoef(normalise(first).ravel(), normalise(second).ravel())[0, 1])


def tests(
    findings: Findings, deletion: np.ndarray | None, log_odds: np.ndarray, terms: Terms, leeway: float = 0
) -> dict[str, Test]:
    """`log_odds` are the explained class's on the checked frames. `leeway` makes every bar that much easier."""
    telling = telling_frames(log_odds, terms)
    return {
        "faithful": faithful(findings, deletion, telling, terms, leeway),
        "about_class": about_class(findings, deletion, telling, terms, leeway),
        "repeatable": repeatable(findings, telling, leeway),
    }
