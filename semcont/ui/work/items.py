"""A visitor's results and uploads, each with its finding, its size and how far it came."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import streamlit as st
from natsort import natsorted

from semcont.core.errors import InputError, count
from semcont.core.folders import some
from semcont.store import places, quotas, uploads, visitors
from semcont.store.computing import JOBS
from semcont.ui import choices, shell
from semcont.ui.work.kinds import KINDS, Kind, Outcome

UPLOAD, FINISHED = "upload", "finished"


@dataclass(frozen=True)
class Item:
    kind: str
    name: str  # of its folder
    made: float
    size: int  # bytes
    title: str
    given_title: str  # by her
    outcome: Outcome
    state: str
    rename: Callable[[str], None]
    delete: Callable[[], None] | None

    @property
    def can_be_compared(self) -> bool:
        return self.kind != UPLOAD and self.state == FINISHED


def results() -> list[Item]:
    """Newest first."""
    visitor = shell.visitor()
    found = (_result(kind, *one) for kind in KINDS.values() for one in visitors.runs(visitor, kind.jobs.name).items())
    return sorted(found, key=lambda one: -one.made)


def everything() -> list[Item]:
    made = results()
    return sorted([*made, *_uploads(made)], key=lambda one: -one.made)


@st.cache_resource(max_entries=2048, show_spinner=False)
def _outcome(kind: str, name: str, written: int) -> Outcome:
    jobs = KINDS[kind].jobs
    return KINDS[kind].outcome(jobs.load(jobs.folder(name)))


def standing(kind: Kind, name: str) -> tuple[Outcome, str]:
    """With a word for how far it came. Raises InputError if it is damaged."""
    if job := JOBS.get(name):
        return Outcome(job.error or "", False), "failed" if job.error else "under way"
    if not kind.jobs.is_over(name):
        return Outcome("Open it, and it goes on.", False), "not finished"
    outcome = _outcome(kind.jobs.name, name, (kind.jobs.folder(name) / kind.jobs.record).stat().st_mtime_ns)
    return outcome, FINISHED if outcome.is_whole else "not finished"


def _result(kind: Kind, name: str, made: float) -> Item:
    jobs, visitor = kind.jobs, shell.visitor()
    try:
        request, (outcome, state) = jobs.stored(name), standing(kind, name)
        facts = [f"seed {request.seed}", *choices.settings(request)] if request else ["opened from a file"]
        title = kind.title(request) if request else outcome.title
        outcome = outcome._replace(facts=(*outcome.facts, *facts))
    except InputError as error:
        state = "removed" if visitors.is_withdrawn(name, jobs.name) else "damaged"
        title, outcome = f"A {state} {jobs.name}", Outcome(str(error), False)
    size = quotas.size_of([jobs.folder(name), *places.questions_on(jobs.folder(name))])
    rename = partial(visitors.rename, visitor, name, kind=jobs.name)
    given = visitors.title(visitor, name, jobs.name)
    return Item(jobs.name, name, made, size, title, given, outcome, state, rename, partial(jobs.delete, visitor, name))


def _uploads(made: list[Item]) -> Iterator[Item]:
    requests = (KINDS[one.kind].jobs.folder(one.name) / "request.json" for one in made)
    users = [batch for request in requests for batch in uploads.mentioned([request])]
    needed = uploads.in_saved_work()
    for batch in uploads.batches(shell.visitor()):
        one = _upload(batch)
        if hers := users.count(batch):
            words = f"Used by {count(hers, 'result')} of yours, and deleted with the last of them."
        elif batch in needed:
            words = "Someone who had your link has built on it. \u201cRemove all my data\u201d removes it all the same."
        else:
            words, one = "No result uses it yet.", replace(one, delete=partial(uploads.release, {batch}, True))
        yield replace(one, outcome=Outcome(words, True))


def _upload(batch: Path) -> Item:
    title = some(natsorted(uploads.called(str(file)) for file in batch.iterdir()))
    made, size, rename = batch.stat().st_mtime, quotas.size_of([batch]), partial(uploads.rename, batch)
    return Item(UPLOAD, batch.name, made, size, title, uploads.title(batch), Outcome("", True), "", rename, None)
