"""Computing a visitor's stored run in the background, and saving it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from semcont.core.digests import key
from semcont.core.errors import InputError
from semcont.core.replacing import replacing
from semcont.engine.jobs import Jobs
from semcont.engine.planning import Plan, plan
from semcont.engine.requests import given_in
from semcont.engine.running import Progress, stream
from semcont.engine.sandbox import sandboxed
from semcont.store import quotas, saved
from semcont.store.places import folder
from semcont.store.record import CANCELLED
from semcont.store.visitors import request


class _Running(NamedTuple):
    plan: Plan

    def steps(self) -> Iterator[Progress]:
        return stream(self.plan, "auto")


def start(jobs: Jobs, run: str) -> None:
    """Compute a stored request. Maps that were finished before a crash or a cancel come from the cache."""
    if (asked := request(run)) is None:
        raise InputError("That run was deleted. Choose another.", "no_such_run")
    quotas.check_models(asked)
    quotas.check_size([planned := plan(asked)])
    jobs.submit(run, sandboxed(asked, _Running, planned).steps(), _save_runs, key(given_in(asked)))


def _save_runs(progress: Progress, runs: list[str]) -> None:
    trace = progress.trace
    if progress.share < 1:
        trace = replace(trace, warnings=[CANCELLED, *trace.warnings])
    texts = saved.texts(trace, report=None, folder=folder(runs[0]))  # all lie side by side
    for run in runs:
        if (folder(run) / "request.json").exists():  # else it was deleted meanwhile
            with replacing(folder(run)) as staged:
                saved.write(trace, texts, staged)
