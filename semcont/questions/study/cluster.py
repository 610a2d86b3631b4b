"""Handing series to a Dask cluster. Dask places them, and runs those of a lost worker again."""

import asyncio
import logging
import socket
import threading
import uuid
import warnings
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from semcont.core.digests import key
from semcont.core.errors import InputError, brief, count
from semcont.questions.study import sources
from semcont.questions.study.outcome import Outcome, failure
from semcont.questions.study.plan import Member

try:
    import distributed
    from distributed.comm import connect as connect_to
except ImportError:
    raise InputError(
        "--scheduler needs Dask. Install it with: pip install 'semcont[cluster]'", "missing_extra"
    ) from None

from semcont.questions.study.worker import Kit, run_series

CONNECT_SECONDS = 5
_PER_WORKER = 2  # one running and one ready; more would only hold their files in memory
_KILLS = "Several workers died while running it. Give the workers more memory, or run it locally."
_LOST = "The scheduler was lost. Start it again and repeat the command: finished series are kept."


async def _greet(address: str) -> None:
    """A client's own timeout does not cover a port that accepts and then says nothing."""
    comm = await connect_to(address, **distributed.Security().get_connection_args("client"))
    await comm.close()


@contextmanager
def connect(address: str) -> Iterator[distributed.Client]:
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


def outcomes(
    client: distributed.Client, kit: Kit, members: Sequence[Member], folder: Path
) -> Iterator[tuple[Member, Outcome] | str]:
    """Each series as it finishes and, in between, what the cluster is doing."""
    # Named after the study, so that resuming replaces the one that a crashed client left behind.
    name = f"semcont-{key(socket.gethostname(), str(folder.absolute()))[:16]}"
    try:
        client.register_plugin(kit, name)
        # Dask blames every series that a dying worker holds, queued ones too. Only one that is alone is to blame.
        for suspect in (yield from _feed(client, name, members)):
            if (yield from _feed(client, name, [suspect])):
                yield suspect, failure(_KILLS)
    except InputError:
        raise
    except Exception as error:
        if isinstance(error, CancelledError | OSError) or client.status != "running":
            raise InputError(_LOST, "scheduler_lost") from None
        raise InputError(
            f"The cluster cannot run the study ({brief(error)}). "
            "Install the same semcont[cluster] for the scheduler and every worker.",
            "cluster_failed",
        ) from None
    finally:
        with suppress(Exception):
            client.unregister_worker_plugin(name)


def _feed(
    client: distributed.Client, kit: str, members: Sequence[Member]
) -> Generator[tuple[Member, Outcome] | str, None, list[Member]]:
    """Returns the series that Dask gave up on because their workers died."""
    waiting, suspects = list(reversed(members)), []
    running: dict[Any, Member] = {}
    arrived = threading.Event()
    while waiting or running:
        if client.status != "running":
            raise InputError(_LOST, "scheduler_lost")
        workers = len(client.nthreads())
        while waiting and len(running) < _PER_WORKER * workers:
            member = waiting.pop()
            try:
                # Inside the task, not scattered: scattered data is lost with the worker that holds it.
                parcel = sources.pack(member.source) if sources.is_file(member.source) else None
            except (InputError, OSError) as error:
                yield member, failure(str(error))
                continue
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # that the task is large
                future = client.submit(run_series, kit, member, parcel, key=f"series-{uuid.uuid4().hex}")
            future.add_done_callback(lambda _: arrived.set())
            running[future] = member
        yield f"On {count(workers, 'worker')}" if workers else "Waiting for a worker"
        arrived.wait(1)  # not for ever, since workers come and go
        arrived.clear()
        for future in [future for future in running if future.done()]:
            member = running.pop(future)
            if isinstance(future.exception(), distributed.KilledWorker):
                suspects.append(member)
            else:
                yield member, _result(future)
    return suspects


def _result(future: distributed.Future) -> Outcome:
    try:
        return future.result()
    except InputError as error:
        raise InputError(f"A worker cannot load the model. {error}", "worker_failed") from None
