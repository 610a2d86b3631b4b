"""From a map's trajectory to one of four labels, with its error bar. docs/trust.md states the rule."""

from dataclasses import dataclass, field
from math import ceil
from typing import Literal

import numpy as np

from semcont.verdict import edits
from semcont.verdict.advice import Profile
from semcont.verdict.distances import is_flat, normalise
from semcont.verdict.fall_back import FallBack, least_fall_back
from semcont.verdict.jumps import GRAVE, LARGE, Steps, large_steps
from semcont.verdict.trajectory import Trajectory

Label = Literal["continuous", "partly continuous", "not continuous", "cannot tell"]
FAVOURABLE = ("continuous", "partly continuous")
RULE = 3  # the edition of the rules. A run that was saved under an earlier one keeps its verdicts
FEWEST_STEPS = 5
STEADY, LOOSE = LARGE, GRAVE  # fall-back and jumps, as shares of the way
CLEAR_OF_NOISE = 2  # in MSD: there the change is as large as the noise in it
_OF_PURE_NOISE = 1.4  # rather than 1, since the furthest of many noisy maps is taken
_NEGLIGIBLE = 0.05  # of the spread of the reference's map
MARGIN = 0.02  # for where the frames happen to lie
_ERRORS = 0.85  # standard errors in the margin, where they come to more
_NEAR = 1.1  # times either bar of `cannot tell`


@dataclass
class Reading:
    label: Label
    words: str
    remedy: str | None = None
    other: Label | None = None  # the label that it may as well have
    fall_back: float | None = None
    error: float | None = None  # of the larger of fall-back and jump
    steps: Steps = field(default_factory=Steps)
    more_samples: float | None = None  # how many times its samples would settle it, if it is noise that leaves it open


def _label(worst: float) -> Label:
    if worst < STEADY:
        return "continuous"
    return "partly continuous" if worst < LOOSE else "not continuous"


def read(
    trajectory: Trajectory, over_noise: float | None, bisected: bool, changes_class: bool, profile: Profile
) -> Reading:
    if obstacle := _obstacle(trajectory, profile):
        return obstacle
    reading = _continuity(trajectory, bisected, changes_class, profile)
    reference = normalise(trajectory.points[0].map, trajectory.ruler.normalisation)
    least = _NEGLIGIBLE * reference.std()
    if reading.label != "continuous" and trajectory.way < _NEAR * least:
        remedy = profile.wider(4 * least / trajectory.way)
        if trajectory.way < least:
            other: Label | None = reading.label if _NEAR * trajectory.way > least else None
            return Reading("cannot tell", "Its map hardly changes along this series", remedy, other)
        reading.other, reading.remedy = "cannot tell", remedy
    if over_noise is not None and over_noise < _NEAR * CLEAR_OF_NOISE:
        remedy = profile.more_samples(_samples_needed(over_noise))
        if over_noise < CLEAR_OF_NOISE:
            other = reading.label if _NEAR * over_noise > CLEAR_OF_NOISE else None
            words = "Its change does not clear its own sampling noise"
            return Reading("cannot tell", words, remedy, other, more_samples=_NEAR * CLEAR_OF_NOISE / over_noise)
        reading.more_samples = _NEAR * CLEAR_OF_NOISE / over_noise
        reading.other, reading.remedy = reading.other or "cannot tell", remedy
    return reading


def _samples_needed(over_noise: float) -> float:
    """As a multiple of those that it has. Noise falls with their number, and the aim is well clear of the bar."""
    signal = max(over_noise - _OF_PURE_NOISE, 0.2)
    return (3 * CLEAR_OF_NOISE - 1) / signal


def _obstacle(trajectory: Trajectory, profile: Profile) -> Reading | None:
    if len(trajectory.steps) < FEWEST_STEPS:
        remedy = f"Use {FEWEST_STEPS + 1} steps or more within the window."
        return Reading("cannot tell", "There are too few frames to judge", remedy)
    flat = [is_flat(np.asarray(point.map, np.float64)) for point in trajectory.points]
    if all(flat[1:]):
        instead = "Explain another class." if trajectory.points[0].terms.are_log_odds else None
        return Reading("cannot tell", "Its maps are flat: they point nowhere", instead)
    if not trajectory.way:
        return Reading("cannot tell", "Its map never changes along this series", profile.wider(4))
    if flat[0] and trajectory.ruler.normalisation == "minmax":
        words = "The reference's map is flat, so any other looks like a jump"
        return Reading("cannot tell", words, "Set scoring.normalisation=raw.")
    return None


def _continuity(trajectory: Trajectory, bisected: bool, changes_class: bool, profile: Profile) -> Reading:
    steps = large_steps(trajectory, bisected)
    back = least_fall_back(trajectory, changes_class, steps.each)
    figures = ((back.size, back.error), (steps.largest, steps.error))
    worst, error = max(figures)
    low = max(value - max(MARGIN, _ERRORS * error) for value, error in figures)
    high = max(value + max(MARGIN, _ERRORS * error) for value, error in figures)
    if trajectory.is_probed:
        # A misfit with the probes cannot condemn a map. But a jump could hide in it, so that is not `continuous`.
        floor = min(steps.unsettled, STEADY)
        worst, low, high = max(worst, floor), max(low, floor), max(high, floor)
    else:
        high = max(high, steps.unsettled)
    label = _label(worst)
    others = [one for one in (_label(high), _label(low)) if one != label]
    reading = Reading(label, _words(trajectory, back, steps, bisected), None, None, back.size, error, steps)
    if others:
        reading.other = others[0]
        reading.more_samples = _samples_to_clear(figures)
    if steps.jumps and profile.steadier:
        reading.remedy = f"Set {profile.steadier}."
    elif others and _ERRORS * error > MARGIN:
        reading.remedy = profile.more_samples(4)
    elif others and steps.unsettled > worst and not trajectory.points[0].by_edits:
        reading.remedy = f"Use {ceil(2 / trajectory.widths.max())} steps or more."
    return reading


def _samples_to_clear(figures: tuple[tuple[float, float], ...]) -> float | None:
    """How many times the samples would take the error bars off both thresholds. None if no number would."""
    worst, factor = max(figures)[0], 0.0
    for value, error in figures:
        # The lesser figure matters only where it may overtake the other across a threshold.
        room = min((abs(value - bar) for bar in (STEADY, LOOSE) if value == worst or bar > worst), default=np.inf)
        if room <= MARGIN:
            return None
        factor = max(factor, (_ERRORS * error / room) ** 2)
    return factor if factor > 1 else None


def _words(trajectory: Trajectory, back: FallBack, steps: Steps, bisected: bool) -> str:
    faults = [_jump_words(trajectory, steps)] if steps.jumps else []
    if back.size >= STEADY:
        faults.append(
            f"comes back towards the first map by {back.size:.0%} of its whole change, against {back.follows}, "
            f"from \u03b8 = {back.thetas[0]:.4g} to {back.thetas[1]:.4g}"
        )
    if not faults and trajectory.is_probed and steps.unsettled >= STEADY:
        return (
            f"Its map follows the model only roughly: a step departs from it by {steps.unsettled:.0%} of the map's "
            f"whole change, though none stands out as a jump. {edits.HOW_JUDGED}"
        )
    steady = f"follows {back.follows}, with a fall-back of {back.size:.0%}, and no jump was found"
    words = f"Its map {', and '.join(faults) or steady}"
    if steps.excused and steps.excused[0]["size"] >= LOOSE and not steps.jumps:
        step = steps.excused[0]
        words += f". It changes quickly at \u03b8 = {step['thetas'][1]:.4g}, but that is no jump: {step['excuse']}"
    if trajectory.points[0].by_edits:
        words += f". {edits.HOW_JUDGED}"
    elif not bisected:
        words += ". No frames could be added between these, so jumps are judged by their neighbours"
    return words


def _jump_words(trajectory: Trajectory, steps: Steps) -> str:
    largest, count = steps.jumps[0], len(steps.jumps)
    where = f"at \u03b8 = {largest['thetas'][1]:.4g}"
    maps = {point.theta: np.asarray(point.map, np.float64) for point in trajectory.points}
    was_flat, goes_flat = (is_flat(maps[theta]) for theta in largest["thetas"])
    if was_flat != goes_flat:
        return f"{'goes flat' if goes_flat else 'appears from nothing'} {where}, a jump of {largest['size']:.0%}"
    often = "" if count == 1 else f" at least {count} times:"
    return f"jumps{often} {where} by {largest['size']:.0%} of its whole change"
