"""Runs in the background. One worker serves them a frame at a time, the least served first."""

import logging
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from semcont import store
from semcont.errors import InputError, brief
from semcont.experiment import Experiment
from semcont.report import saved
from semcont.runner import Progress, stream

log = logging.getLogger(__name__)
MAX_JOBS = 64
CANCELLED = "The run was cancelled. Running it again picks up where it stopped."


@dataclass
class Job:
    run: str
    steps: Iterator[Progress]
    progress: Progress | None = None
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
    """A job leaves when its run is on disk. One that failed stays, to give its reason."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._changed = threading.Condition()
        threading.Thread(target=self._work, name="semcont jobs", daemon=True).start()

    def get(self, run: str) -> Job | None:
        return self._jobs.get(run)

    def start(self, run: str) -> None:
        """Compute a stored request. Maps that were finished before a crash or a cancel come from the cache."""
        with self._changed:
            if (job := self.get(run)) and not job.error:
                return
            if len(self._waiting()) >= MAX_JOBS:
                raise InputError(f"The server is busy with {MAX_JOBS} runs. Try again in a moment.")
            self._jobs[run] = Job(run, stream(Experiment(**store.request(run) or {}), "auto"))
            self._changed.notify()

    def cancel(self, run: str) -> None:
        if job := self.get(run):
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
            trace = job.progress.trace
            if job.progress.share < 1:
                trace = replace(trace, warnings=[CANCELLED, *trace.warnings])
            if store.folder(job.run).exists():  # else it was deleted meanwhile
                saved.write(saved.contents(trace, with_report=False), store.folder(job.run))
            with self._changed:
                del self._jobs[job.run]
