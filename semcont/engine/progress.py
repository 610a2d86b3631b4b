"""How far long work has come, and how long it will yet take. Such work is a generator of `Progress`."""

import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from tqdm import tqdm

T = TypeVar("T")
_RECENT = 30  # seconds


@dataclass(frozen=True)
class Progress(Generic[T]):
    share: float  # of the work. It is 1 on the last step, and only then
    doing: str
    # Both stay the same object until there is something new in them.
    result: T  # what is finished so far
    preview: T | None = None  # the same, with rough drafts of the rest


class Pace:
    """The recent pace alone counts, since cached frames and other visitors' jobs both change it."""

    def __init__(self) -> None:
        self._marks: list[tuple[float, float]] = []

    def mark(self, share: float) -> None:
        now = time.monotonic()
        if share > 0 and not (self._marks and self._marks[-1][1] == share):
            older = [mark for mark in self._marks[:-3] if mark[0] > now - _RECENT]
            self._marks = [*older, *self._marks[-3:], (now, share)]

    @property
    def seconds_left(self) -> float | None:
        marks = self._marks
        if len(marks) < 4 or marks[-1][1] <= marks[0][1]:
            return None
        # Up to now, and not to the last mark, so that it grows while the work stands still.
        (then, before), share = marks[0], marks[-1][1]
        return (1 - share) * (time.monotonic() - then) / (share - before)


def to_the_end(steps: Iterator[Progress[T]], bar: bool = True) -> T:
    """The result of the last step, with a bar in the terminal on the way."""
    step, pace = next(steps), Pace()  # mistakes surface here, before a bar is drawn
    layout = "{desc:<44}{percentage:3.0f}%|{bar}| {elapsed}{postfix}"
    in_notebook = "ipykernel" in sys.modules
    interval = 0.1 if sys.stderr.isatty() else 0.5 if in_notebook else 5
    stream = sys.stdout if in_notebook else sys.stderr  # a notebook shows the other in red, as an error
    with tqdm(file=stream, total=1, disable=not bar, bar_format=layout, mininterval=interval, miniters=0) as shown:
        for step in steps:
            pace.mark(step.share)
            left = pace.seconds_left
            shown.set_description_str(step.doing, refresh=False)
            shown.set_postfix_str(f"{tqdm.format_interval(left)} left" if left else "", refresh=False)
            shown.update(step.share - shown.n)
    return step.result
