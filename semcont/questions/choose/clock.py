"""The time that a choice may take."""

import time
from collections.abc import Iterator
from contextlib import contextmanager


class OutOfTime(BaseException):
    """Not an Exception, which the engine would take for an explainer's failure."""


class Clock:
    def __init__(self, seconds: float) -> None:
        self.seconds, self._began = seconds, time.monotonic()

    @property
    def spent(self) -> float:
        return time.monotonic() - self._began

    def check(self) -> None:
        if self.spent >= self.seconds:
            raise OutOfTime

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """While the work is suspended, as when another visitor's job has its turn."""
        spent = self.spent
        yield
        self._began = time.monotonic() - spent
