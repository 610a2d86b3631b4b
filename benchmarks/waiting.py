"""How long people wait: at the command line, in a browser, in a class, and beside a long job.

PARTS=browser stops after the second.
"""

import asyncio
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import median
from typing import Any

import diskcache
from playwright.sync_api import sync_playwright

from benchmarks.clients import Wait, cold_server, visit
from benchmarks.workloads import best_of
from semcont.core.paths import cache_dir
from semcont.core.request import Request
from semcont.store import visitors
from semcont.ui.examples import examples

_CLASS = 30
_VIEWS = (
    ("Distance", "Wasserstein", "Wasserstein from first map"),
    ("Correlate with", "confidence", "As you chose, the table"),
    ("Normalisation", "raw", "compared raw"),
    ("Colour scale", "shared", "Colours span the whole series"),
)


def _link(request: Request) -> str:
    return f"run={visitors.create('benchmark', request)}"


def _report(title: str, waits: list[Wait]) -> None:
    firsts, wholes = [wait.first for wait in waits], [wait.whole for wait in waits]
    computed = len(diskcache.Cache(cache_dir() / "estimates"))
    cells = " | ".join(f"{median(seconds):.1f} ({max(seconds):.1f})" for seconds in (firsts, wholes))
    print(f"| {title} | {cells} | {computed} |", flush=True)


async def _together(port: int, count: int) -> list[Wait]:
    link = _link(examples()["Rotate"])
    return list(await asyncio.gather(*(visit(port, link) for _ in range(count))))


async def _beside_a_long_job(port: int, settings: dict[str, Any]) -> list[Wait]:
    long = asyncio.create_task(
        visit(port, _link(replace(examples()["Add glasses"], steps=200, explainers=["rise"], settings=settings)))
    )
    await asyncio.sleep(10)
    waits = await _together(port, 1)
    assert not long.done()
    long.cancel()
    return waits


def _in_a_browser(port: int) -> None:
    """From a key or a click until the page shows it, on a server that has had one visitor."""

    def until(act: Callable[[], object], text: str) -> float:
        began = time.perf_counter()
        act()
        page.get_by_text(text).filter(visible=True).first.wait_for()
        spent = time.perf_counter() - began
        page.wait_for_timeout(1500)
        return spent

    with sync_playwright() as playwright:
        browser, firsts = playwright.chromium.launch(executable_path=shutil.which("chromium")), []
        for _ in range(4):  # each a new visitor, whose browser has nothing cached
            page = browser.new_context(viewport={"width": 1440, "height": 900}).new_page()
            firsts.append(until(partial(page.goto, f"http://127.0.0.1:{port}", wait_until="commit"), "for this series"))
        print(f"The first verdict: {firsts[0]:.1f} s on a cold server, then {median(firsts[1:]):.1f} s")
        for tab, shown in (
            ("Frame by frame", "the model sees triangle"),
            ("Evidence", "The controls"),
            ("Strips", "Each map has its own colour scale"),
        ):
            print(f"{tab}: {until(page.get_by_role('tab', name=tab).click, shown):.2f} s")
        page.get_by_role("button", name="View").click()
        for group, choice, shown in _VIEWS:
            option = page.get_by_role("radiogroup", name=group).get_by_text(choice, exact=True)
            print(f"{group}: {until(option.click, shown):.2f} s", flush=True)


def main() -> None:
    helping = partial(subprocess.check_output, [sys.executable, "-m", "semcont", "--help"])
    print(f"semcont --help: {best_of(3, helping):.2f} s")
    with cold_server() as port:
        _in_a_browser(port)
    if os.environ.get("PARTS") == "browser":
        return
    print("| The first example, run on a cold server | First heatmaps, median (longest) | All four | Arrays computed |")
    for count in (1, _CLASS):
        with cold_server() as port:
            _report(f"{count} at once", asyncio.run(_together(port, count)))
    for title, masks in (("many frames", 1000), ("very slow frames", 100_000)):
        with cold_server() as port:
            _report(f"Beside a job of {title}", asyncio.run(_beside_a_long_job(port, {"rise.masks": masks})))
