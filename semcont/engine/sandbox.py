"""Running an uploaded model in a worker process, which is killed if it takes too much time or memory."""

import os
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import psutil
from loky.backend import get_context

from semcont.core.cache import OWNER
from semcont.core.errors import Declined, InputError, brief
from semcont.core.files import MB
from semcont.core.limits import Limits, limits
from semcont.core.paths import data_dir
from semcont.core.request import Request

T = TypeVar("T")
RUNAWAY = "runaway_model"
_POLL_SECONDS = 0.05


class InProcess:
    """Holds an object, such as a model or a study, that `make` builds on first use."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self._make, self._made = make, list[Any]()
        self._steps: Iterator[Any] | None = None
        self._last: dict[str, Any] = {}

    def ask(self, function: Callable[..., T], *more: Any) -> T:
        """Calls `function(the object, *more)`."""
        self._made = self._made or [self._make()]
        return function(self._made[0], *more)

    def steps(self) -> Iterator[Any]:
        """Iterates over the object's own `steps()`."""
        yield from self.ask(lambda thing: thing.steps())

    def changes(self) -> Any:
        """The next step: whole at first, and then only its replaced fields, since a trace is large to send."""
        self._steps = self._steps or self.steps()
        step, last = next(self._steps), self._last
        self._last = vars(step)
        return {name: value for name, value in vars(step).items() if value is not last[name]} if last else step


class Sandboxed(InProcess):
    """The same in a worker process. `make`, the functions and their results are pickled, by semcont alone."""

    def __init__(self, make: Callable[[], Any], allowed: Limits) -> None:
        self._make, self._allowed = make, allowed
        self._stopped = ""  # the message, once the worker was stopped
        self._one_at_a_time = threading.Lock()

    def ask(self, function: Callable[..., T], *more: Any) -> T:
        return self._call("ask", function, *more)

    def steps(self) -> Iterator[Any]:
        step = self._call("changes")
        while True:
            yield step
            step = replace(step, **self._call("changes"))

    @cached_property
    def _worker(self) -> tuple[psutil.Process, Connection]:
        # multiprocessing's own contexts would fork the server's threads, or run Streamlit's __main__ again.
        # loky's executor would replace a worker whose memory grows, and lose the model with it.
        context = get_context("loky")
        ours, theirs = context.Pipe()
        with theirs:
            process = context.Process(target=_serve, args=(theirs, self._make, OWNER.get(), os.getpid()), daemon=True)
            process.start()
        weakref.finalize(self, _kill, worker := psutil.Process(process.pid))
        return worker, ours

    def _call(self, method: str, *more: Any) -> Any:
        with self._one_at_a_time:
            if self._stopped:
                raise InputError(self._stopped, RUNAWAY)
            (worker, pipe), excess = self._worker, None
            try:
                began = _used(worker).seconds
                pipe.send((method, more))
                while not pipe.poll(_POLL_SECONDS) and not (excess := self._excess(worker, began)):
                    pass
                error, result = (None, None) if excess else pipe.recv()
            except (EOFError, OSError, psutil.Error):
                excess = "it crashed"
            if excess:
                _kill(worker)
                remedy = "Try a smaller one or fewer samples, or run semcont on your own computer."
                self._stopped = f"The model was stopped: {excess}. {remedy}"
                raise InputError(self._stopped, RUNAWAY)
        if error:
            raise error
        return result

    def _excess(self, worker: psutil.Process, began: float) -> str | None:
        used = _used(worker)
        if used.memory > self._allowed.job_mb * MB:
            return f"it took over the {self._allowed.job_mb:,} MB of memory that this server allows"
        if used.seconds - began > self._allowed.step_seconds:
            return f"one step took over the {self._allowed.step_seconds:g} s that this server allows"
        return None


class _Use(NamedTuple):
    memory: int
    seconds: float


def _process_tree(worker: psutil.Process) -> list[psutil.Process]:
    """On Windows, a virtual environment's python.exe is only a launcher, whose child does the work."""
    with suppress(psutil.NoSuchProcess):
        return [*worker.children(recursive=True), worker]
    return []


def _used(worker: psutil.Process) -> _Use:
    memory, seconds = 0, 0.0
    for process in _process_tree(worker):
        with suppress(psutil.NoSuchProcess):
            memory += process.memory_info().rss
            seconds += sum(process.cpu_times()[:4])  # with its children that have ended
    return _Use(memory, seconds)


def _kill(worker: psutil.Process) -> None:
    for process in _process_tree(worker):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def is_untrusted(request: Request) -> bool:
    return limits() is not None and Path(str(request.model)).is_relative_to(data_dir() / "uploads")


def sandboxed(request: Request, make: Callable[..., Any], *more: Any) -> InProcess:
    """Holds `make(*more)`: in a worker if its model was uploaded to a shared server, and else in this process."""
    allowed = limits()
    return (
        Sandboxed(partial(make, *more), allowed)
        if allowed and is_untrusted(request)
        else InProcess(partial(make, *more))
    )


def _serve(pipe: Connection, make: Callable[[], Any], owner: Any, server: int) -> None:
    """The worker's loop: each call is answered with an error or a result."""

    def end_with_server() -> None:
        """On a thread, so that even a model that never returns does not outlive a killed server."""
        with suppress(psutil.NoSuchProcess):
            psutil.Process(server).wait()
        os._exit(0)

    threading.Thread(target=end_with_server, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(5)
    OWNER.set(owner)
    held = InProcess(make)
    with suppress(EOFError, OSError):  # the server has closed the pipe
        while True:
            method, more = pipe.recv()
            try:
                pipe.send((None, getattr(held, method)(*more)))
            except Exception as error:  # a library's own error may not survive pickling
                pipe.send((error if isinstance(error, InputError | Declined) else RuntimeError(brief(error)), None))
