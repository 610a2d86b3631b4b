"""The dashboard's work in the background. Jobs take turns of a step each, the least served first."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from semcont.core import memory
from semcont.core.cache import OWNER
from semcont.core.errors import InputError, Note, brief
from semcont.core.extras import not_there_yet
from semcont.core.files import MB
from semcont.core.limits import limits
from semcont.engine.progress import Pace, Progress

log = logging.getLogger(__name__)
MAX_JOBS = 64
HEAD_START = 30  # the seconds that a new job may have the machine to itself, beside one that has had far more
PATIENCE = 0.5  # the seconds that the others wait for one turn to end, before they go on beside it
Steps = Iterator[Progress[Any]]
# Saves what there is under these names, at the end or on a cancel.
Finish = Callable[[Progress[Any], list[str]], object]


@dataclass(eq=False)
class Job:
    """One piece of work, under the name of each visitor's run that asks for it."""

    work: str
    steps: Steps
    finish: Finish
    owner: str  # the first of those names
    progress: Progress[Any] | None = None
    error: Note | None = None
    cancelled: set[str] = field(default_factory=set)
    served: float = 0  # seconds
    began: float | None = None  # when the turn that it is taking began
    pace: Pace = field(default_factory=Pace)


class Jobs:
    """A name leaves when its result is on disk. One whose job failed stays, to give the reason."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._changed = threading.Condition()
        threading.Thread(target=self._hand_out_turns, name="semcont jobs", daemon=True).start()

    def get(self, name: str) -> Job | None:
        return self._jobs.get(name)

    def is_under_way(self, name: str) -> bool:
        job = self.get(name)
        return job is not None and not job.error

    def submit(self, name: str, steps: Steps, finish: Finish, work: str | None = None) -> None:
        """If the same `work` is under way, as when a class opens one example, `name` joins it."""
        work = work or name
        with self._changed:
            live = self._live()
            job = next((job for job in live if job.work == work), None)
            if job is None:
                if len(live) >= MAX_JOBS:
                    raise InputError(f"The server is busy with {MAX_JOBS} runs. Try again in a moment.", "server_busy")
                # Starting from nothing, a new study would stop an old one until it had run for just as long.
                job = Job(work, steps, finish, name, served=max([0, *(job.served - HEAD_START for job in live)]))
            self._jobs[name] = job
            self._changed.notify_all()

    def cancel(self, name: str) -> None:
        with self._changed:
            if job := self.get(name):
                job.cancelled.add(name)

    def wait_for(self, names: Collection[str]) -> None:
        """Until none of these is under way."""
        with self._changed:
            self._changed.wait_for(lambda: not any(map(self.is_under_way, names)))

    def _live(self) -> list[Job]:
        return [job for job in dict.fromkeys(self._jobs.values()) if not job.error]

    def _due(self) -> Job | None:
        live, recent = self._live(), time.monotonic() - PATIENCE
        if any(job.began is not None and job.began > recent for job in live):
            return None
        waiting = [job for job in live if job.began is None]
        # On a shared server, a new job waits while the others have the memory.
        if (shared := limits()) and any(job.progress for job in live) and memory.available() < shared.job_mb * MB:
            waiting = [job for job in waiting if job.progress]
        return min(waiting, key=lambda job: (not job.cancelled, job.served), default=None)

    def _hand_out_turns(self) -> None:
        with self._changed:
            while True:
                if job := self._due():
                    job.began = time.monotonic()
                    threading.Thread(target=self._turn, args=(job,), daemon=True).start()
                del job  # so that an idle server holds no model
                self._changed.wait(PATIENCE if self._live() else None)

    def _turn(self, job: Job) -> None:
        began = time.monotonic()
        OWNER.set(job.owner)
        try:
            self._step(job)
        except InputError as error:
            job.error = error.note
        except ModuleNotFoundError as error:
            job.error = not_there_yet(error)
        except Exception as error:
            log.exception("A run failed")
            job.error = Note(f"The run failed unexpectedly ({brief(error)}). The server's log has the details.", "bug")
        if job.error:  # it stays to give its reason, but lets go of its model and its maps
            job.steps, job.finish, job.progress = iter(()), lambda *_: None, None
        with self._changed:
            job.served += time.monotonic() - began
            job.began = None
            self._changed.notify_all()

    def _step(self, job: Job) -> None:
        if job.progress is None or not (job.cancelled or job.progress.share == 1):
            job.progress = next(job.steps)
            job.pace.mark(job.progress.share)
        with self._changed:
            over = job.progress.share == 1
            leaving = [name for name, one in self._jobs.items() if one is job and (over or name in job.cancelled)]
        if leaving:
            job.finish(job.progress, leaving)
            with self._changed:
                for name in leaving:
                    del self._jobs[name]
                    job.cancelled.discard(name)
