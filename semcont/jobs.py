"""Runs and studies in the background. One worker serves them a frame at a time, the least served first."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic, Protocol, TypeVar

from semcont import store
from semcont.errors import InputError, brief
from semcont.experiment import Experiment
from semcont.report import saved
from semcont.runner import Progress, stream

log = logging.getLogger(__name__)
MAX_JOBS = 64
HEAD_START = 30  # the seconds that a new job may have the worker to itself, beside one that has had far more
CANCELLED = "The run was cancelled. Running it again picks up where it stopped."


class Step(Protocol):
    @property
    def share(self) -> float:
        """1 on the last step, and only then."""


S = TypeVar("S", bound=Step)


@dataclass
class Job(Generic[S]):
    name: str
    steps: Iterator[S]
    finish: Callable[[S], object]  # saves what there is, after the last step or a cancel
    progress: S | None = None
    error: str | None = None
    cancelled: bool = False
    served: float = 0  # seconds of the worker's time
    marks: list[tuple[float, float]] = field(default_factory=list)  # recent times and shares

    @property
    def seconds_left(self) -> float | None:
        """From the recent pace, since cached frames and other visitors' jobs both change it."""
        marks = self.marks[:]
        if len(marks) < 4 or marks[-1][1] <= marks[0][1]:
            return None
        (then, before), (now, share) = marks[0], marks[-1]
        return (1 - share) * (now - then) / (share - before)


class Jobs:
    """A job leaves when its result is on disk. One that failed stays, to give its reason."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job[Any]] = {}
        self._changed = threading.Condition()
        threading.Thread(target=self._work, name="semcont jobs", daemon=True).start()

    def get(self, name: str) -> Job[Any] | None:
        return self._jobs.get(name)

    def start(self, run: str) -> None:
        """Compute a stored request. Maps that were finished before a crash or a cancel come from the cache."""
        self.submit(run, stream(Experiment(**store.request(run) or {}), "auto"), partial(_save_run, run))

    def submit(self, name: str, steps: Iterator[S], finish: Callable[[S], object]) -> None:
        """Does nothing if a job of that name is at work."""
        with self._changed:
            if (job := self.get(name)) and not job.error:
                return
            if len(self._waiting()) >= MAX_JOBS:
                raise InputError(f"The server is busy with {MAX_JOBS} runs. Try again in a moment.")
            # Starting from nothing, a new study would stop an old one until it had run for just as long.
            served = max([0, *(job.served - HEAD_START for job in self._waiting())])
            self._jobs[name] = Job(name, steps, finish, served=served)
            self._changed.notify()

    def cancel(self, name: str) -> None:
        if job := self.get(name):
            job.cancelled = True

    def _waiting(self) -> list[Job]:
        return [job for job in self._jobs.values() if not job.error]

    def _work(self) -> None:
        while True:
            with self._changed:
                job = min(self._changed.wait_for(self._waiting), key=lambda job: (not job.cancelled, job.served))
            began = time.monotonic()
            try:
                self._step(job)
            except InputError as error:
                job.error = str(error)
            except Exception as error:
                log.exception("A run failed")
                job.error = f"The run failed unexpectedly ({brief(error)}). The server's log has the details."
            job.served += time.monotonic() - began
            del job  # so that an idle worker holds no model

    def _step(self, job: Job) -> None:
        if job.progress is None or not job.cancelled:
            job.progress = next(job.steps)
            job.marks = [*job.marks[-11:], (time.monotonic(), job.progress.share)]
        if job.cancelled or job.progress.share == 1:
            job.finish(job.progress)
            with self._changed:
                del self._jobs[job.name]


def _save_run(run: str, progress: Progress) -> None:
    trace = progress.trace
    if progress.share < 1:
        trace = replace(trace, warnings=[CANCELLED, *trace.warnings])
    if store.folder(run).exists():  # else it was deleted meanwhile
        saved.write(saved.contents(trace, with_report=False), store.folder(run))
