"""Keeping a stranger's model in a process of its own, which can be stopped if it never ends or fills the memory."""

import os
import pickle
import queue
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import psutil

from semcont.core.cache import OWNER
from semcont.core.errors import Declined, InputError, brief
from semcont.core.files import MB
from semcont.core.limits import Limits, limits
from semcont.core.paths import data_dir
from semcont.core.request import Request

T = TypeVar("T")
RUNAWAY = "runaway_model"
_LOOK_EVERY = 0.05  # seconds


class InProcess:
    """Something that is made when it is first asked for, in this process."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self._make, self._made = make, list[Any]()
        self._steps: Iterator[Any] | None = None
        self._last: dict[str, Any] = {}

    def ask(self, function: Callable[..., T], *more: Any) -> T:
        """`function` gets the thing, and then `more`."""
        self._made = self._made or [self._make()]
        return function(self._made[0], *more)

    def steps(self) -> Iterator[Any]:
        """Those of a thing that has `steps`."""
        yield from self.ask(lambda thing: thing.steps())

    def news(self) -> Any:
        """The first step, and then only the fields that are other objects than before, since a trace is large."""
        self._steps = self._steps or self.steps()
        step, last = next(self._steps), self._last
        self._last = vars(step)
        return {name: value for name, value in vars(step).items() if value is not last[name]} if last else step


class Sandboxed(InProcess):
    """The same in another process. `make`, the functions and their results are pickled, by semcont alone."""

    def __init__(self, make: Callable[[], Any], allowed: Limits) -> None:
        self._make, self._allowed = make, allowed
        self._child: psutil.Popen | None = None
        self._stopped: InputError | None = None
        self._one_at_a_time = threading.Lock()

    def ask(self, function: Callable[..., T], *more: Any) -> T:
        return self._call("ask", function, *more)

    def steps(self) -> Iterator[Any]:
        step = self._call("news")
        while True:
            yield step
            step = replace(step, **self._call("news"))

    def _call(self, method: str, *more: Any) -> Any:
        with self._one_at_a_time:
            if self._stopped:
                raise InputError(self._stopped, RUNAWAY)
            if self._child is None:
                self._child = psutil.Popen(
                    [sys.executable, "-m", __name__], stdin=subprocess.PIPE, stdout=subprocess.PIPE
                )
                weakref.finalize(self, _stop, self._child)
                self._child.stdin.write(pickle.dumps((self._make, OWNER.get())))
            error, result = self._watched(self._child, pickle.dumps((method, more)))
        if error:
            raise error
        return result

    def _watched(self, child: psutil.Popen, question: bytes) -> Any:
        def exchange() -> Any:
            child.stdin.write(question)
            child.stdin.flush()
            return pickle.load(child.stdout)

        why = "it crashed"
        with ThreadPoolExecutor(1) as pool, suppress(EOFError, OSError, pickle.UnpicklingError, psutil.Error):
            began, answer = _used(child).seconds, pool.submit(exchange)
            while not wait([answer], _LOOK_EVERY).done:
                if excess := self._excess(child, began):
                    why = excess
                    _kill(child)
            return answer.result()
        _stop(child)
        words = (
            f"The model was stopped: {why}. Try a smaller one or fewer samples, or run semcont on your own computer."
        )
        self._stopped = InputError(words, RUNAWAY)
        raise InputError(words, RUNAWAY)

    def _excess(self, child: psutil.Popen, began: float) -> str | None:
        used = _used(child)
        if used.memory > self._allowed.job_mb * MB:
            return f"it took over the {self._allowed.job_mb:,} MB of memory that this server allows"
        if used.seconds - began > self._allowed.step_seconds:
            return f"one step took over the {self._allowed.step_seconds:g} s that this server allows"
        return None


class _Use(NamedTuple):
    memory: int
    seconds: float


def _family(child: psutil.Popen) -> list[psutil.Process]:
    """On Windows, a virtual environment's python.exe is only a launcher, whose child does the work."""
    with suppress(psutil.NoSuchProcess):
        return [*child.children(recursive=True), child]
    return []


def _used(child: psutil.Popen) -> _Use:
    memory, seconds = 0, 0.0
    for process in _family(child):
        with suppress(psutil.NoSuchProcess):
            memory += process.memory_info().rss
            seconds += sum(process.cpu_times()[:4])  # with its children that have ended
    return _Use(memory, seconds)


def _kill(child: psutil.Popen) -> None:
    for process in _family(child):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def _stop(child: psutil.Popen) -> None:
    with suppress(psutil.Error, OSError), child:
        _kill(child)


def is_untrusted(request: Request) -> bool:
    return limits() is not None and Path(str(request.model)).is_relative_to(data_dir() / "uploads")


def sandboxed(request: Request, make: Callable[..., Any], *more: Any) -> InProcess:
    """What `make` makes of `more`, kept apart if it will run a model that was uploaded to a shared server."""
    allowed = limits()
    return (
        Sandboxed(partial(make, *more), allowed)
        if allowed and is_untrusted(request)
        else InProcess(partial(make, *more))
    )


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library that prints must not write among the answers
    if hasattr(os, "nice"):
        os.nice(5)
    questions: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        """On a thread, so that even a model that never returns ends with the server."""
        try:
            while True:
                questions.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    make, owner = questions.get()
    OWNER.set(owner)
    thing = InProcess(make)
    while True:
        method, more = questions.get()
        try:
            answer = pickle.dumps((None, getattr(thing, method)(*more)))
        except Exception as error:
            answer = pickle.dumps(
                (error if isinstance(error, InputError | Declined) else RuntimeError(brief(error)), None)
            )
        answers.write(answer)
        answers.flush()


if __name__ == "__main__":
    _serve()
