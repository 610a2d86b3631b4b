"""The scheduler for a Dask cluster. Dask places the trials, and runs those of a lost worker again."""

import asyncio
import logging
import socket
import threading
import uuid
import warnings
from collections import deque
from collections.abc import Collection, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from semcont.core.digests import key
from semcont.core.errors import InputError, brief, count
from semcont.core.model import Model
from semcont.engine.catalogue import catalogue
from semcont.engine.input_files import PackedFiles, source_path
from semcont.engine.planning import Plan
from semcont.engine.trial import Outcome, Trial, failed

try:
    import distributed
    from distributed.comm import connect as connect_to
except ImportError:
    raise InputError(
        "--scheduler needs Dask. Install it with: pip install 'semcont[cluster]'", "missing_extra"
    ) from None

from semcont.engine.cluster_worker import ModelPlugin, run_trial

CONNECT_SECONDS = 5
_POLL_SECONDS = 0.2
_PER_WORKER = 2  # one running and one ready; more would only hold their files in memory
_KILLS = "Several workers died while running it. Give the workers more memory, or run it locally."
_LOST = "The scheduler was lost. Start it again and repeat the command: finished trials are kept."


async def _greet(address: str) -> None:
    """A client's own timeout does not cover a port that accepts and then says nothing."""
    comm = await connect_to(address, **distributed.Security().get_connection_args("client"))
    await comm.close()


@contextmanager
def _connect(address: str) -> Iterator[distributed.Client]:
    # Dask logs a traceback for each lost connection, and we report those ourselves.
    logs = [logging.getLogger(name) for name in ("distributed", "distributed.client", "tornado.application")]
    levels = [log.level for log in logs]
    for log in logs:
        log.setLevel(logging.CRITICAL)
    try:
        try:
            asyncio.run(asyncio.wait_for(_greet(address), CONNECT_SECONDS))
            client = distributed.Client(address, timeout=3 * CONNECT_SECONDS, set_as_default=False)
        except Exception as error:
            raise InputError(
                f"No Dask scheduler answers at {address} ({brief(error)}). Check the address that `dask scheduler` "
                "printed, such as tcp://10.0.0.5:8786, or leave out --scheduler to run on this machine.",
                "no_scheduler",
            ) from None
        try:
            yield client
        finally:
            with suppress(Exception):
                client.close()
    finally:
        for log, level in zip(logs, levels, strict=True):
            log.setLevel(level)


class DaskScheduler:
    """See `Scheduler`. Nothing is sent to the cluster before the first trial."""

    share = 0.0

    def __init__(self, client: distributed.Client, first: Plan, device: str, cache: bool, name: str) -> None:
        self.model, self.status = first.load_model("cpu"), ""
        self._client, self._name, self._workers = client, name, 0
        self._plugin_arguments: tuple[Model, Plan, str, bool] | None = self.model, first, device, cache
        self._trials: dict[str, Trial] = {}
        self._waiting, self._running = deque[str](), dict[str, distributed.Future]()
        # Dask blames a worker's death on every trial that it held, queued ones too. So these run again, each alone.
        self._suspects: list[str] = []
        self._arrived = threading.Event()

    @property
    def pending(self) -> Collection[str]:
        return self._trials

    def has_room(self) -> bool:
        return len(self._trials) < max(1, _PER_WORKER * self._workers)

    def submit(self, key: str, trial: Trial) -> None:
        self._trials[key] = trial
        self._waiting.append(key)

    def poll(self) -> dict[str, Outcome]:
        try:
            if self._client.status != "running":
                raise CancelledError
            finished = self._send() or self._receive()
        except InputError:
            raise
        except Exception as error:
            if isinstance(error, CancelledError | OSError) or self._client.status != "running":
                raise InputError(_LOST, "scheduler_lost") from None
            raise InputError(
                f"The cluster cannot run the trials ({brief(error)}). "
                "Install the same semcont[cluster] for the scheduler and every worker.",
                "cluster_failed",
            ) from None
        for name in finished:
            del self._trials[name]
        self._suspects = [name for name in self._suspects if name in self._trials]
        return finished

    def _send(self) -> dict[str, Outcome]:
        """Returns a trial whose files cannot be read, if there is one."""
        if self._plugin_arguments:
            self._client.register_plugin(ModelPlugin(*self._plugin_arguments), self._name)
            self._plugin_arguments = None
        self._workers = len(self._client.nthreads())
        self.status = f"On {count(self._workers, 'worker')}: " if self._workers else "Waiting for a worker: "
        while not self._running if self._suspects else self._waiting:
            name = self._suspects[0] if self._suspects else self._waiting.popleft()
            request, evaluate = self._trials[name]
            try:
                # Inside the task, not scattered: scattered data is lost with the worker that holds it.
                source = PackedFiles(path) if (path := source_path(request)) else None
            except (InputError, OSError) as error:
                return {name: failed(error)}
            request = replace(
                request, input=catalogue(request.modality).modality.portable(request.input, request.settings)
            )
            if not isinstance(request.model, str):  # the plugin has it already
                request = replace(request, model=None)
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # that the task is large
                task = f"trial-{uuid.uuid4().hex}"
                future = self._client.submit(run_trial, self._name, Trial(request, evaluate), source, key=task)
            future.add_done_callback(lambda _: self._arrived.set())
            self._running[name] = future
        return {}

    def _receive(self) -> dict[str, Outcome]:
        self._arrived.wait(_POLL_SECONDS)
        self._arrived.clear()
        finished = {}
        for name in [name for name, future in self._running.items() if future.done()]:
            error = (future := self._running.pop(name)).exception()
            if isinstance(error, InputError):
                raise InputError(f"A worker cannot load the model. {error}", "worker_failed")
            if not isinstance(error, distributed.KilledWorker):
                finished[name] = future.result()
            elif name in self._suspects:
                finished[name] = failed(_KILLS)
            else:
                self._suspects.append(name)
        return finished


@contextmanager
def dask_scheduler(address: str, first: Plan, device: str, cache: bool, folder: Path | None) -> Iterator[DaskScheduler]:
    # The plugin is named after the folder, so that resuming replaces the one that a crashed client left behind.
    name = f"semcont-{key(socket.gethostname(), str(folder.absolute()) if folder else uuid.uuid4().hex)[:16]}"
    with _connect(address) as client:
        try:
            yield DaskScheduler(client, first, device, cache, name)
        finally:
            with suppress(Exception):
                client.unregister_worker_plugin(name)
