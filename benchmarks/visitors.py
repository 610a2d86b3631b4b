"""Thirty visitors at once on a server with limits, six of them greedy. It is killed under them, and started again."""

import asyncio
import os
import secrets
import time
from dataclasses import replace
from statistics import median

import psutil

from benchmarks import runaways
from benchmarks.clients import Wait, free_port, started, visit
from semcont.core.errors import InputError
from semcont.core.files import MB
from semcont.core.limits import VARIABLE
from semcont.core.request import Request
from semcont.store import places, uploads, visitors
from semcont.ui.examples import BUDGETS, examples

_HONEST = 24
_LIMITS = "visitor_mb=50 job_mb=1000 step_seconds=10"
_SMALL = replace(examples()["Fade"], steps=6, explainers=["gradcam", "rise"], settings=BUDGETS["Quick"])


def _greedy(ids: list[str]) -> dict[str, tuple[Request, bytes]]:
    """What each asks for, and the words that must refuse it."""

    def own(visitor: str, model: bytes) -> Request:
        return replace(_SMALL, model=uploads.keep(visitor, {"model.onnx": model})[0])

    asked = [
        (own(ids[0], runaways.endless()), b"one step took over"),
        (own(ids[1], runaways.hungry(4000)), b"MB of memory"),
        (replace(_SMALL, steps=100, settings={"rise.masks": 100_000}), b"this server allows"),
        (replace(_SMALL, model="hf:google/vit-base-patch16-224"), b"does not download"),
        (
            replace(_SMALL, input="cat", model="timm:resnet18.a1_in1k", steps=1000, settings={"rise.masks": 10}),
            b"of memory",
        ),
    ]
    return dict(zip(ids, asked, strict=False))


def _fills_the_disk(visitor: str) -> str:
    try:
        while True:
            (big,) = uploads.keep(visitor, {"big.png": os.urandom(20 * MB)})
            visitors.create(visitor, replace(_SMALL, input=big))
    except InputError as error:
        return str(error)


async def _all(port: int, runs: dict[str, str], page: str = "") -> dict[str, Wait]:
    waits = await asyncio.gather(*(visit(port, "" if page else f"run={run}", who, page) for who, run in runs.items()))
    return dict(zip(runs, waits, strict=True))


async def _until_half_are_done(port: int, runs: dict[str, str], server: psutil.Process) -> dict[str, str]:
    """Kills the server then. Returns the digest of each run that was finished."""
    watching = asyncio.create_task(_all(port, runs))
    while len(done := [run for run in runs.values() if visitors.is_saved(run)]) < _HONEST // 2:
        await asyncio.sleep(0.1)
    children = server.children(recursive=True)
    server.kill()
    watching.cancel()
    print(
        f"Killed with {len(done)} runs finished. Of its {len(children)} own processes, "
        f"{len(psutil.wait_procs(children, 10)[1])} outlived it."
    )
    return {run: visitors.content(run) for run in done}


def main() -> None:
    os.environ[VARIABLE], port = _LIMITS, free_port()
    ids = [secrets.token_hex(16) for _ in range(30)]
    greedy = _greedy(ids[_HONEST:-1])
    asked = {who: replace(_SMALL, seed=seed) for seed, who in enumerate(ids[:_HONEST])}
    asked |= {who: request for who, (request, _) in greedy.items()}
    runs = {who: visitors.create(who, request) for who, request in asked.items()}
    print(f"One who uploads without end: {_fills_the_disk(ids[-1])}")
    runs[ids[-1]] = visitors.create(ids[-1], _SMALL)

    with started(port) as server:
        finished = asyncio.run(_until_half_are_done(port, runs, psutil.Process(server.pid)))
    with started(port) as server:
        try:
            began, waits = time.perf_counter(), asyncio.run(_all(port, runs))
            spent, memory = time.perf_counter() - began, psutil.Process(server.pid).memory_info().rss
            lists = asyncio.run(_all(port, runs, "runs"))
        finally:
            server.kill()
    honest = [waits[who].whole for who in ids[:_HONEST]]
    print(f"Started again, all were answered in {spent:.0f} s, and the server held {memory // MB} MB.")
    print(f"Honest runs finished: {sum(visitors.is_saved(runs[who]) for who in ids[:_HONEST])} of {_HONEST}, ", end="")
    print(f"in a median of {median(honest):.0f} s and at most {max(honest):.0f} s.")
    print(
        "Finished before the kill and unchanged: "
        f"{sum(visitors.content(run) == was for run, was in finished.items())} of {len(finished)}."
    )
    refused = [
        words in waits[who].said and not (places.folder(runs[who]) / "run.json").exists()
        for who, (_, words) in greedy.items()
    ]
    print(f"Greedy runs refused with their reason: {sum(refused)} of {len(refused)} {refused}.")
    seen = {who: {run for run in runs.values() if run.encode() in page.said} for who, page in lists.items()}
    print(
        "Runs pages that list their visitor's run and no other: "
        f"{sum(seen[who] == {run} for who, run in runs.items())} of {len(runs)}."
    )
