"""How long people wait: at the command line, alone on the dashboard, in a class, and beside a long job."""

import asyncio
import subprocess
import sys
from dataclasses import replace
from functools import partial
from statistics import median
from typing import Any

import diskcache

from benchmarks.clients import Wait, cold_server, link_to, visit, watch
from benchmarks.workloads import best_of
from semcont.core.paths import cache_dir
from semcont.core.request import Request
from semcont.store import visitors
from semcont.ui.examples import BUDGETS, examples

_CLASS = 30


def _link(request: Request) -> str:
    return f"run={visitors.create('benchmark', request)}"


def _report(title: str, waits: list[Wait]) -> None:
    firsts, wholes = [wait.first for wait in waits], [wait.whole for wait in waits]
    computed = len(diskcache.Cache(cache_dir() / "estimates"))
    cells = " | ".join(f"{median(seconds):.1f} ({max(seconds):.1f})" for seconds in (firsts, wholes))
    print(f"| {title} | {cells} | {computed} |", flush=True)


async def _together(port: int, count: int) -> list[Wait]:
    return list(await asyncio.gather(*(visit(port) for _ in range(count))))


async def _beside_a_long_job(port: int, settings: dict[str, Any]) -> list[Wait]:
    long = asyncio.create_task(
        visit(port, _link(replace(examples()["Add glasses"], steps=200, explainers=["rise"], settings=settings)))
    )
    await asyncio.sleep(10)
    waits = await _together(port, 1)
    assert not long.done()
    long.cancel()
    return waits


async def _redraws(port: int) -> list[float]:
    """A new session each time, since one that is open keeps its choices whatever the URL says."""
    run = _link(replace(examples()["Rotate"], steps=99, settings=BUDGETS["Quick"]))
    await visit(port, run)
    seconds = []
    for view in ("distance=Wasserstein", "window=30", "normalisation=raw"):
        async with link_to(port) as link:
            seconds.append((await watch(link, f"{run}&{view}")).whole)
    return seconds


def main() -> None:
    helping = partial(subprocess.check_output, [sys.executable, "-m", "semcont", "--help"])
    print(f"semcont --help: {best_of(3, helping):.2f} s")
    with cold_server() as port:
        print("100 frames, redrawn with another distance, window, normalisation: ", end="")
        print(", ".join(f"{seconds:.2f} s" for seconds in asyncio.run(_redraws(port))))
    print("| Prepared the demo on a cold server | First heatmaps, median (longest) | All four | Arrays computed |")
    for count in (1, _CLASS):
        with cold_server() as port:
            _report(f"{count} at once", asyncio.run(_together(port, count)))
    for title, masks in (("many frames", 1000), ("very slow frames", 100_000)):
        with cold_server() as port:
            _report(f"Beside a job of {title}", asyncio.run(_beside_a_long_job(port, {"rise.masks": masks})))
