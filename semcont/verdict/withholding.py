"""Where a series shows too little for a favourable label. A fault that was found stands all the same."""

from dataclasses import replace

from semcont.verdict.label import FAVOURABLE, FEWEST_STEPS, Reading
from semcont.verdict.trajectory import Trajectory


def withheld(reading: Reading, trajectory: Trajectory, real_steps: int, bisected: bool) -> Reading:
    """`real_steps` lead to a new input of the series itself, within the window."""
    if reading.label not in FAVOURABLE:
        return reading
    if real_steps < FEWEST_STEPS:
        words = f"The series has only {real_steps + 1} distinct inputs to judge, and a verdict needs {FEWEST_STEPS + 1}"
        repeats = sum(point.number is not None for point in trajectory.points) > real_steps + 1
        remedy = "Use a stronger variation, or another." if repeats else "Use more steps, or a wider window."
        return _untold(reading, words, remedy)
    if steps := reading.steps.unexamined:
        size, theta = steps[0]["size"], steps[0]["thetas"][1]
        how = "halved to its end" if bisected else "halved"
        words = f"A step of {size:.0%} at \u03b8 = {theta:.4g} was not {how}, so it may hold a jump"
        by_edits = trajectory.points[0].by_edits
        remedy = "Use a variation that can be halved, such as blend." if by_edits else "Use finer steps."
        return _untold(reading, words, remedy)
    return reading


def _untold(reading: Reading, words: str, remedy: str) -> Reading:
    return replace(reading, label="cannot tell", words=words, remedy=remedy, other=None, more_samples=None)
