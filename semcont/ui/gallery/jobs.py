"""The jobs of the Explain page: a gallery, and a further question on one of its inputs."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from semcont.core.errors import Note, count
from semcont.engine.catalogue import catalogue
from semcont.engine.progress import Progress
from semcont.engine.sandbox import InProcess
from semcont.questions.explain import saved
from semcont.questions.explain.question import Question, question
from semcont.questions.explain.record import Gallery, Home
from semcont.questions.explain.request import ExplainRequest
from semcont.questions.explain.running import Explaining
from semcont.report.gallery.overlays import draw
from semcont.store import quotas, uploads
from semcont.store.computing import JobKind
from semcont.store.inputs import is_upload
from semcont.store.places import Kind

_WEIGH_EVERY = 1  # seconds


@dataclass(frozen=True, kw_only=True)
class GalleryRequest(ExplainRequest):
    """It holds its answer's runner-up, with that one's settings, so that the answer may be deleted."""

    runner_up: str | None = None
    runner_up_settings: Mapping[str, Any] | None = None


def question_of(request: GalleryRequest) -> Question:
    """Uploads go by the names that they came with, folders and all."""
    modality, given, notes = catalogue(request.modality).modality, request.input, []
    if modality.inputs_are_files and isinstance(given, list) and given and all(map(is_upload, given)):
        named = {uploads.called(path): path for path in given}
        # A folder may hold anything. What she picked by hand is tried, and named if it cannot be read.
        given = {name: path for name, path in named.items() if "/" not in name or modality.is_input(Path(path))}
        if others := len(named) - len(given):
            notes = [Note(f"Left out, as of another kind: {count(others, 'file')}.", "files_left_out")]
    asked = question(replace(request, input=given))
    return replace(asked, notes=[*asked.notes, *notes])


class _Work:
    """A map is as large as its input, and far heavier. So the work stops, as on a cancel, when its `room` is full."""

    def __init__(self, asked: Question, folder: Path, room: float) -> None:
        self._explaining, self._folder, self._room = Explaining(asked, Home(folder), draw), folder, room

    def steps(self) -> Iterator[Progress[None]]:
        due = 0.0
        with closing(self._explaining.steps()) as steps:
            for step in steps:
                if self._room < float("inf") and (began := time.monotonic()) >= due:
                    if quotas.size_of([self._folder]) > self._room:
                        yield Progress(1, "Stopped", None)
                        return
                    due = began + max(_WEIGH_EVERY, 20 * (time.monotonic() - began))
                yield step

    def save(self) -> None:
        """The report and the exports are made when she asks for them."""
        saved.save(self._explaining.gallery(), self._folder, lambda gallery: {})


class _Galleries(JobKind[GalleryRequest, Gallery]):
    shape, record = GalleryRequest, saved.RECORD

    def __init__(self, name: Kind) -> None:
        self.name = name

    def passes(self, request: GalleryRequest) -> Iterable[int]:
        return [question_of(request).passes]

    def runner(self, request: GalleryRequest, folder: Path) -> Callable[[], Any]:
        return partial(_Work, question_of(request), folder, quotas.room_for(folder))

    def save(self, runner: InProcess, progress: Progress[None], folders: Sequence[Path]) -> None:
        runner.ask(_Work.save)

    def load(self, folder: Path) -> Gallery:
        return saved.load(folder)


GALLERIES, QUESTIONS = _Galleries("gallery"), _Galleries("question")
