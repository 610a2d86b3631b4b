"""Where to add the next frame. A jump keeps its size as its step is halved, and a fast, smooth change does not."""

from semcont.verdict.fall_back import least_fall_back
from semcont.verdict.jumps import parts_of
from semcont.verdict.label import LOOSE, MARGIN, STEADY
from semcont.verdict.trajectory import Trajectory

_WITNESSES = 3  # grave jumps that are followed to their end. One settles the label, but it may not be the one to mend


def next_step(trajectory: Trajectory, changes_class: bool, is_spare: bool) -> int | None:
    """The step to halve, or None if no step may hold a grave jump, or one that would change the label.

    A spare frame goes only to a step that may yet make the map `not continuous`.
    """
    if not trajectory.way:
        return None
    parts = parts_of(trajectory, bisected=True)
    if sum(part.jump >= LOOSE + MARGIN for part in parts) >= (1 if is_spare else _WITNESSES):
        return None
    jump = max(part.jump for part in parts)
    is_faulted = max(jump, least_fall_back(trajectory, changes_class).size) >= STEADY + MARGIN
    for bar in (LOOSE,) if is_spare or is_faulted else (LOOSE, STEADY):
        if open_steps := [number for number, part in enumerate(parts) if part.jump < bar <= part.at_most]:
            # The narrowest first: with few frames, one step followed to its end says more than many that are begun.
            return min(open_steps, key=lambda number: (round(trajectory.widths[number], 9), -parts[number].at_most))
    return None
