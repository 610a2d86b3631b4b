"""Further questions on a finished gallery: another target, another explainer."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import streamlit as st

from semcont.engine.catalogue import catalogue, file_keys, known_explainers
from semcont.questions.explain.record import Explanation, Gallery
from semcont.store import places, quotas, visitors
from semcont.store.computing import JOBS
from semcont.tasks.known import task_of
from semcont.ui import shell, state
from semcont.ui.gallery.jobs import GALLERIES, QUESTIONS, GalleryRequest, question_of


class Opened(NamedTuple):
    name: str
    request: GalleryRequest
    gallery: Gallery

    @property
    def is_own(self) -> bool:
        return visitors.owns(shell.visitor(), self.name, GALLERIES.name)

    @property
    def labels(self) -> list[str]:
        """Of all outputs. Empty if each input has its own."""
        about = self.gallery.about
        task, outputs = task_of(about.options.settings), about.outputs or 0
        return [task.label(about.labels, output, outputs) for output in range(outputs)]

    def source(self, one: Explanation) -> Any:
        """Its input, as a request holds it."""
        return _sources(self.name, self.request)[one.name]

    def by(self, explainer: str) -> GalleryRequest:
        """One that neither the gallery nor its answer has settings for gets those that are quick."""
        request, kind = self.request, known_explainers()[explainer]
        if explainer in self.gallery.about.explainers:
            more: Mapping[str, Any] = {}
        elif explainer == request.runner_up:
            more = request.runner_up_settings or {}
        else:
            quick = kind().economical(catalogue(request.modality).modality)
            more = {f"{kind.prefix()}.{field}": value for field, value in quick.items()}
        return replace(request.adjusted(more), explainers=[explainer])

    @property
    def runner_up(self) -> str | None:
        """The answer's or else, of those that suit any model, the quickest that has not been tried."""
        tried, request = self.gallery.about.explainers, self.request
        if request.runner_up and request.runner_up not in tried:
            return request.runner_up
        known, usual = known_explainers(), catalogue(request.modality).modality.explainers
        others = [name for name in usual if name not in tried and not known[name].needs]
        return min(others, key=lambda name: known[name].parse(self.by(name).settings).cost, default=None)


@st.cache_resource(max_entries=16, show_spinner=False)
def _sources(name: str, _request: GalleryRequest) -> dict[str, Any]:
    asked = question_of(_request)
    return {asked.codes.get(called, called): source for called, source in asked.inputs.items()}


def _on_some(opened: Opened, some: list[Explanation], explainer: str, **changes: Any) -> GalleryRequest:
    """The model is loaded as it was for all inputs, since a few might settle its size or scaling otherwise."""
    about = opened.gallery.about
    settled = {
        key: value
        for key, value in about.options.settings.items()
        if key.startswith("model.") and key not in (*file_keys(), "model.compile")
    }
    inputs = {one.name: opened.source(one) for one in some}
    request = opened.by(explainer).adjusted(settled)
    return replace(request, input=inputs, judged=about.signature.model_dump(), **changes)


def ask(opened: Opened, one: Explanation, explainer: str, target: int | str, against: int | str | None) -> str:
    """Starts the job, and returns its name."""
    visitor, request = shell.visitor(), _on_some(opened, [one], explainer, target=target, against=against)
    earlier = list(filter(JOBS.is_under_way, visitors.runs(visitor, QUESTIONS.name)))
    QUESTIONS.admit(visitor, request)
    name = QUESTIONS.create(visitor, request)
    places.keep({name: b""}, opened.gallery.home.path / places.PLURAL[QUESTIONS.name])
    if not (QUESTIONS.is_over(name) and state.opened(QUESTIONS, QUESTIONS.folder(name))):
        QUESTIONS.start(name)
    for other in set(earlier) - {name}:  # no list would lead her back to it
        JOBS.cancel(other)
    return name


def try_where_failed(opened: Opened, explainer: str) -> None:
    """In the gallery itself, so that its downloads have the better maps. Those that held are not made again."""
    with shell.refusals_shown():
        failed = [one for one in opened.gallery if one.trusted is False]
        quotas.check_passes(question_of(_on_some(opened, failed, explainer)).passes)
        request = replace(opened.by(explainer), explainers=[*opened.gallery.about.explainers, explainer])
        GALLERIES.admit(shell.visitor(), request)
        visitors.keep_request(opened.name, request, GALLERIES.name)
        GALLERIES.start(opened.name)
