"""The life of a job in the dashboard: admitted, started, resumed after a restart, saved and deleted.

Every kind of work lives it. A `JobKind` says only how its work is sized, computed and saved.
"""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from semcont.core.digests import key
from semcont.core.errors import InputError
from semcont.core.limits import limits
from semcont.core.replacing import recover, replacing, saving_to
from semcont.core.request import Request
from semcont.core.trace import Trace
from semcont.engine import costs
from semcont.engine.jobs import Job, Jobs
from semcont.engine.planning import Plan, plan
from semcont.engine.progress import Progress
from semcont.engine.requests import given_in
from semcont.engine.running import stream
from semcont.engine.sandbox import InProcess, sandboxed
from semcont.engine.settings import PRESETS
from semcont.models.bundled import bundled_models
from semcont.store import places, quotas, removing, saved, visitors
from semcont.store.record import CANCELLED

R = TypeVar("R", bound=Request)
T = TypeVar("T")
JOBS = Jobs()
_FOR_THE_PAPER = 2  # times the limit on passes. Its budget is large, but the bundled models are tiny
_UNDER_WAY = "under-way"  # an empty file. It tells work that a restart cut short from the earlier results beside it


def _repeats_the_paper(request: Request) -> bool:
    return request.model in bundled_models() and PRESETS["paper"].items() <= request.settings.items()


def _check_visitor(visitor: str) -> None:
    """The limits on a visitor, whatever she asks for."""
    if limits() and visitor != visitors.HOST:
        names = (name for kind in places.KINDS for name in visitors.runs(visitor, kind))
        quotas.check_jobs(sum(map(JOBS.is_under_way, names)))
        quotas.check_room(visitor)


class JobKind(Generic[R, T]):
    """`R` is its request, and `T` its saved result. A job goes by the name of its folder."""

    name: places.Kind
    shape: type[R]
    record: str  # the file that is there once a result is saved
    is_shared = False  # visitors who ask for the same thing share one job

    def passes(self, request: R) -> Iterable[int]:
        """Estimates of how often its parts run the model."""
        raise NotImplementedError

    def runner(self, request: R, folder: Path) -> Callable[[], Any]:
        """Makes an object whose `steps()` do the work. It is pickled if the model must run in a sandbox."""
        raise NotImplementedError

    def save(self, runner: InProcess, progress: Progress[Any], folders: Sequence[Path]) -> None:
        """What there is, at the end or on a cancel."""
        raise NotImplementedError

    def load(self, folder: Path) -> T:
        raise NotImplementedError

    def stored(self, name: str) -> R | None:
        return visitors.stored(name, self.name, self.shape)

    def folder(self, name: str) -> Path:
        return places.folder(name, self.name)

    def request(self, name: str) -> R:
        if (stored := self.stored(name)) is None:
            words = f"This link leads to no {self.name}: it was deleted, or made on another server."
            raise InputError(words, f"no_such_{self.name}")
        return stored

    def _check_request(self, request: R) -> None:
        """The limits on a request, whoever asks."""
        if limits():
            quotas.check_models(request)
            quotas.check_passes(sum(self.passes(request)), _FOR_THE_PAPER if _repeats_the_paper(request) else 1)

    def admit(self, visitor: str, request: R) -> None:
        """Raises InputError if any limit forbids it now."""
        self._check_request(request)
        _check_visitor(visitor)

    def create(self, visitor: str, request: R) -> str:
        """Store a request without starting it, for one whose result may be there already."""
        _check_visitor(visitor)
        return visitors.create(visitor, request, self.name)

    def submit(self, visitor: str, request: R) -> str:
        """Store a request and start its job. Returns its name."""
        self._check_request(request)  # so that a refused one is not stored
        self.start(name := self.create(visitor, request))
        return name

    def resume(self, visitor: str, name: str) -> None:
        """After a cancel or a failure, or to give it more time."""
        _check_visitor(visitor)
        self.start(name)

    def running(self, visitor: str, name: str) -> Job | None:
        """Its job, or None if it is saved. One that a restart cut short is started again."""
        if not JOBS.get(name) and not self.is_over(name):
            if visitors.owns(visitor, name, self.name):
                _check_visitor(visitor)
            self.start(name)
        return JOBS.get(name)

    def start(self, name: str) -> None:
        """What was finished before a crash or a cancel is not computed again."""
        request, folder = self.request(name), self.folder(name)
        self._check_request(request)
        runner = sandboxed(request, self.runner(request, folder))
        with saving_to(folder):
            (folder / _UNDER_WAY).touch()
        work = key(given_in(request)) if self.is_shared else None
        JOBS.submit(name, runner.steps(), partial(self._finish, runner), work)

    def _finish(self, runner: InProcess, progress: Progress[Any], names: list[str]) -> None:
        folders = [folder for folder in map(self.folder, names) if not removing.clear_if_deleted(folder)]
        if folders:
            self.save(runner, progress, folders)
        for folder in folders:
            (folder / _UNDER_WAY).unlink(missing_ok=True)

    def is_over(self, name: str) -> bool:
        recover(folder := self.folder(name))
        return (folder / self.record).exists() and not (folder / _UNDER_WAY).exists()

    def delete(self, visitor: str, name: str) -> None:
        if visitors.owns(visitor, name, self.name):
            for folder in (self.folder(name), *places.questions_on(self.folder(name))):
                JOBS.cancel(folder.name)
            visitors.delete(visitor, name, self.name)


def delete_all(visitor: str) -> None:
    """All her data, and the work that others made from her inputs."""
    folders = removing.work_to_remove(visitor)
    under_way = [folder.name for folder in folders if JOBS.get(folder.name)]
    for name in under_way:
        JOBS.cancel(name)
    removing.remove_all(visitor)

    def after_their_last_turn() -> None:
        JOBS.wait_for(under_way)
        for folder in folders:
            removing.clear_if_deleted(folder)
        removing.clear_caches()

    if under_way:
        threading.Thread(target=after_their_last_turn, daemon=True).start()


class _RunSteps(NamedTuple):
    plan: Plan

    def steps(self) -> Iterator[Progress[Trace]]:
        return stream(self.plan, "auto")


class _Runs(JobKind[Request, Trace]):
    name, shape, record, is_shared = "run", Request, "run.json", True

    def passes(self, request: Request) -> Iterable[int]:
        return [costs.total_passes(plan(request))]

    def runner(self, request: Request, folder: Path) -> Callable[[], Any]:
        return partial(_RunSteps, plan(request))

    def save(self, runner: InProcess, progress: Progress[Trace], folders: Sequence[Path]) -> None:
        trace = progress.result
        if progress.share < 1:
            trace = replace(trace, warnings=[CANCELLED, *trace.warnings])
        texts = saved.texts(trace, report=None, folder=folders[0])  # all lie side by side, so paths are alike
        for folder in folders:
            with replacing(folder) as staged:
                saved.write(trace, texts, staged)

    def load(self, folder: Path) -> Trace:
        return saved.load(folder)

    def stored(self, name: str) -> Request | None:
        return visitors.request(name)


RUNS = _Runs()
