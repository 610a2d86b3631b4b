"""From the evidence to a label and a sentence. docs/results.md states the rule."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from semcont.metrics import faithfulness
from semcont.metrics.explanations import Explanations, Measured

Label = Literal["continuous", "partly continuous", "not continuous", "cannot tell"]
FAVOURABLE = ("continuous", "partly continuous")
FEWEST_FRAMES = 5
CLEAR_OF_NOISE = 2  # times the noise floor, in MSD: there the change is as large as the noise in it
STEADY, LOOSE = 0.8, 0.4  # Kendall's tau
_NEGLIGIBLE = 0.05  # of the spread of the reference's map
_JUMP, _LEAP = 0.1, 0.5  # of the whole way
# Of the way across three steps. Smooth motion gives a third, a moving sharp edge 0.58, and noise 1.
_ABRUPT, _SHEER = 0.7, 0.85
_OUTRUNS = 3  # times the series' own pace


@dataclass(frozen=True)
class Verdict:
    label: Label
    sentence: str
    tau: float | None  # Kendall's, of the MSD with the driver that applies
    jump: float | None  # the largest step between neighbours, as a share of the furthest distance from the reference
    jump_frame: int | None  # where that step arrives
    over_noise: float | None  # the largest MSD over the noise floor; None without noise
    faithfulness: float | None  # the share of rivals beaten in the deletion check

    @property
    def unfaithful(self) -> bool:
        return self.faithfulness is not None and self.faithfulness < faithfulness.ENOUGH


@dataclass(frozen=True)
class Course:
    """What the verdicts on one series share."""

    thetas: np.ndarray
    used: np.ndarray
    driver: str
    pace: np.ndarray  # per frame: the share of the whole way that the step to it accounts for
    normalisation: str


def judge(explanations: Explanations, taus: dict[str, float | None], course: Course) -> Verdict:
    """`taus` are Kendall's, of the MSD with each driver."""
    measured = explanations.measured(course.normalisation)
    reach = measured.to_reference["msd"][course.used].max(initial=0)
    # The root of the MSD is a true distance, so a step can be compared with the whole way.
    shares = np.zeros(len(course.used))
    if reach > 0:
        shares[course.used] = np.sqrt(measured.steps[course.used] / reach)
    noise = measured.noise.get("msd")
    over_noise = float(reach / noise) if noise else None
    faithful = None if explanations.deletion is None else faithfulness.beaten(explanations.deletion)

    label: Label = "cannot tell"
    sentence = _obstacle(explanations.flat, reach, over_noise, course)
    if not sentence:
        label, sentence = _continuity(measured, explanations.flat, shares, taus, course)
        if label != "continuous" and reach < _NEGLIGIBLE**2 * measured.variance:
            label, sentence = "cannot tell", "Its map hardly changes along this series; try a stronger variation"
    if label in FAVOURABLE and faithful is not None and faithful < faithfulness.ENOUGH:
        sentence += "; it may mean little, as it fails the deletion check"
    jump, frame = (float(shares.max()), int(shares.argmax())) if reach else (None, None)
    return Verdict(label, sentence + ".", taus[course.driver], jump, frame, over_noise, faithful)


def _obstacle(flat: np.ndarray, reach: float, over_noise: float | None, course: Course) -> str:
    """Why there can be no verdict, if so."""
    if course.used.sum() < FEWEST_FRAMES:
        return f"There are too few frames to judge; use {FEWEST_FRAMES} steps or more within the window"
    if flat[course.used].all():
        return "Its maps are flat: they point nowhere"
    if not reach:
        return "Its map never changes along this series, so there is nothing to judge"
    if flat[0] and course.normalisation == "minmax":
        return "The reference's map is flat, so any other looks like a jump; try raw maps or another class"
    if over_noise is not None and over_noise < CLEAR_OF_NOISE:
        return "Its change does not clear its own sampling noise; use more samples or a stronger variation"
    return ""


def _continuity(
    measured: Measured, flat: np.ndarray, shares: np.ndarray, taus: dict[str, float | None], course: Course
) -> tuple[Label, str]:
    abrupt = measured.steps >= np.maximum(_ABRUPT**2 * measured.spans, _NEGLIGIBLE**2 * measured.variance)
    jumps = np.where(abrupt & (shares >= _OUTRUNS * course.pace), shares, 0)
    frame, count = int(jumps.argmax()), int(np.sum(jumps >= _JUMP))
    size = "all" if jumps[frame] > 0.95 else f"{jumps[frame]:.0%}"
    jump = f"jumps {size} of its way" if count < 2 else f"jumps {count} times, by up to {size} of its way"
    if flat[frame] != flat[frame - 1]:
        jump = "goes flat" if flat[frame] else "appears from nothing"
    jump += f" at \u03b8 = {course.thetas[frame]:.4g}"
    if measured.steps[frame] < measured.noise.get("msd", 0):
        jump += ", within its sampling noise"

    follows = "the variation" if course.driver == "theta" else "the model's confidence"
    tau = taus[course.driver] or 0
    if np.any((jumps >= _LEAP) & (measured.steps >= _SHEER**2 * measured.spans)):
        return "not continuous", f"Its map {jump}"
    if tau < LOOSE and (taus["theta"] or 0) >= STEADY:
        return "partly continuous", "Its map follows the variation, but not the model's confidence"
    if tau < LOOSE:
        return "not continuous", f"Its map does not keep moving away from the reference's with {follows}"
    if count:
        return "partly continuous", f"Its map follows {follows}, but {jump}"
    if tau < STEADY:
        return "partly continuous", f"Its map has no jumps, but follows {follows} only loosely"
    return "continuous", f"Its map changes steadily with {follows}, without jumps"
