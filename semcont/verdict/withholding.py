"""Where a series shows too little for a favourable label. A fault that was found stands all the same."""

from dataclasses import replace

from semcont.verdict.label import FAVOURABLE, FEWEST_STEPS, LOOSE, STEADY, Reading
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
    # Among ready-made frames a step is at least set against its neighbours, so there only a grave one is left open.
    least = STEADY if trajectory.is_of_edits else LOOSE
    if not bisected and (
        steps := [step for step in reading.steps.excused if _open(trajectory, step["frame"]) >= least]
    ):
        size, theta = steps[0]["size"], steps[0]["thetas"][1]
        words = f"A step of {size:.0%} at \u03b8 = {theta:.4g} was not halved, so it may hold a jump"
        remedy = "Use a variation that can be halved, such as blend." if trajectory.is_of_edits else "Use finer steps."
        return _untold(reading, words, remedy)
    return reading


def _open(trajectory: Trajectory, frame: int) -> float:
    """The most that a jump may be in the step to this frame. Noise is none, and nor is a map of another class."""
    step = [point.number for point in trajectory.points].index(frame) - 1
    return trajectory.shares[step] if trajectory.points[step].explained == trajectory.points[step + 1].explained else 0


def _untold(reading: Reading, words: str, remedy: str) -> Reading:
    return replace(reading, label="cannot tell", words=words, remedy=remedy, other=None, more_samples=None)
