"""The check before a run: the series, and what the model makes of it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from semcont.core.doubts import Option
from semcont.core.drawing import Picture
from semcont.core.form import Points, Vetoes
from semcont.core.locating import Locating
from semcont.core.outline import Outline
from semcont.core.picking import spread
from semcont.engine.catalogue import known_explainers
from semcont.engine.doubts import compared
from semcont.engine.planning import Plan, plan
from semcont.report import drawings, summary, things
from semcont.store.computing import RUNS
from semcont.ui import form, points, shell, unstated
from semcont.ui.examples import form_of
from semcont.ui.form import Draft
from semcont.ui.loaded import Loaded
from semcont.ui.text import gallery, plain, said

_SHOWN = 11


class Preview(NamedTuple):
    """A series, of which only the frames that are shown are kept."""

    model: Outline
    length: int
    frames: np.ndarray
    captions: list[str]
    notes: list[str]
    has_maps: bool
    as_seen: list[tuple[Picture, str]]
    options: list[Option]  # of the modality's comparison


@st.cache_resource(max_entries=4, show_spinner="Making the series")
def _preview(key: str, _plan: Plan, _model: Loaded) -> Preview:
    inputs, takes = form_of(_plan.modality), _model.outline.form
    series, names = _plan.source.series(takes), inputs.frame_names(_plan.source)
    shown = spread(length := len(series.frames), _SHOWN)
    frames = series.frames[shown]
    captions = [
        "\n".join([f"\u03b8 = {series.thetas[number]:.4g}", *([names[number]] if len(names) == length else []), seen])
        for number, seen in zip(shown, _model.ask(summary.seen, frames), strict=True)
    ]
    options = _model.ask(compared, inputs.comparison.doubt, frames[0]) if inputs.comparison else []
    as_seen = inputs.as_seen(_plan.request, takes, frames[0])
    return Preview(_model.outline, length, frames, captions, list(series.notes), bool(series.maps), as_seen, options)


@st.cache_resource(max_entries=4, show_spinner="Looking at the input. The first time, this may fetch a small model.")
def _points(key: str, _plan: Plan, _model: Loaded) -> Points | None:
    return form_of(_plan.modality).points(_plan.request, _model.outline.form)


@st.cache_resource(max_entries=4, show_spinner="Looking at what the model finds")
def _things(key: str, _plan: Plan, _model: Loaded) -> Points:
    frame = _plan.inputs[0].frame(_model.outline.form)
    seen = _plan.modality.drawing(frame, None, frame, _plan.request.settings)
    return _model.ask(things.to_pick, frame, seen, _plan.request.target, _plan.pointing.at)


def prepare(draft: Draft, model: Loaded) -> Preview:
    """Raises InputError where the run would. Points that the series needs are asked for first."""
    request, planned = draft.request, plan(draft.request)
    RUNS.admit(shell.visitor(), request)
    planned.check_room(model.outline.form)
    settings = {key: one for key, one in request.settings.items() if key.partition(".")[0] not in known_explainers()}
    made_from = replace(request, explainers=(), seed=0, target=None, settings=settings)
    key = repr((made_from, model.outline.identity))
    place = st.container()  # above the spinners, so that the picture stays where it is
    if asked := _points(key, planned, model):
        with place:
            points.show(draft.fields, asked, request.input)
    if isinstance(model.outline.task, Locating):
        asked = _things(repr((key, request.target)), planned, model)
        with place:
            points.show(draft.fields, asked, request.input)
    preview = _preview(key, planned, model)
    planned.check_room(model.outline.form, preview.length)
    if not (request.explainers or preview.has_maps):
        draft.lacks("Choose at least one explainer in the sidebar, or upload your own maps.")
    return preview


def show(draft: Draft, preview: Preview) -> None:
    request, outline, frames = draft.request, preview.model, preview.frames
    form.check_steps(draft, preview.length - 1)
    if vetoes := draft.inputs.vetoes(request, plan(request).source, outline.form):
        _vetoes(draft, vetoes)
    drawn = [draft.modality.drawing(frame, None, frames[0], request.settings) for frame in frames]
    notes = [drawn[0].axes_note, *outline.notes, *preview.notes]
    notes.append(f"The model runs on the {outline.device.upper()}.")
    beside = _panels(draft, preview) if preview.as_seen or preview.options else None
    st.markdown(f"**The series**: {preview.length} frames, and what the model makes of each")
    gallery(zip(drawn, preview.captions, strict=True), 5.4 if beside else 7)
    (beside or st).caption("  \n".join(map(said, filter(None, notes))))
    if draft.modality.audible:
        for column, which, frame in zip(st.columns(2), ("first", "last"), frames[[0, -1]], strict=True):
            column.caption(f"The {which} frame")
            column.audio(draft.modality.playback(frame, None), "audio/mpeg")


def _panels(draft: Draft, preview: Preview) -> DeltaGenerator:
    """Returns the left one, for the notes."""
    left, right = st.container(key="panels").columns(2, gap="medium")
    if preview.as_seen:
        with left:
            st.markdown("**What the model will see**")
            gallery(((drawings.image(picture), caption) for picture, caption in preview.as_seen), 12)
    if asked := draft.inputs.comparison:
        with right:
            st.markdown(f"**{asked.title}**")
            unstated.options(
                asked.key, preview.options, draft.fields, draft.inputs, preview.model.settings.flat()[asked.key]
            )
            st.caption(asked.advice)
    return left


def _vetoes(draft: Draft, vetoes: Vetoes) -> None:
    key = draft.fields.key(vetoes.key, draft.fields.scope("input"))
    st.markdown(vetoes.title)
    with st.container(horizontal=True, gap="xsmall"):
        for number, (label, value) in enumerate(vetoes.values):
            veto = st.session_state.update
            st.button(plain(label), key=f"veto-{number}", icon=":material/close:", on_click=veto, args=({key: value},))
