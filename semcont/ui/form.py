"""What every form shares: a request while it is filled in, and what stands in its way."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from semcont.core.doubts import Unstated
from semcont.core.errors import InputError
from semcont.core.request import Request
from semcont.core.series import MAX_FRAMES
from semcont.engine import costs
from semcont.engine.catalogue import catalogue
from semcont.engine.planning import Plan
from semcont.modalities.image.canvas import Canvas
from semcont.models.hubs.names import is_hub
from semcont.ui import loaded, unstated
from semcont.ui.fields import Fields
from semcont.ui.loaded import Loaded
from semcont.ui.text import duration, heading, said
from semcont.verdict.label import FEWEST_STEPS

_KINDS = {"image": "Pictures", "text": "Text", "audio": "Sound"}


@dataclass
class Draft:
    """A request while it is filled in, and what stands in its way."""

    request: Any  # a run's, a study's or a choice's
    fields: Fields
    missing: str | None = None  # what the visitor has still to give
    error: str | None = None
    unstated: Unstated | None = None  # what she is asked about the model
    first: Plan | None = None  # the series, or a study's first, as far as it was known when the model was loaded
    model: Loaded | None = None

    @property
    def is_ready(self) -> bool:
        return self.model is not None and not (self.error or self.missing)

    def choose(self, **choices: Any) -> None:
        self.request = replace(self.request, **choices)

    def adjust(self, settings: dict[str, Any]) -> None:
        self.request = self.request.adjusted(settings)


def begin(fields: Fields, firsts: Mapping[str, Request]) -> Draft:
    """Asks for the modality. `firsts` has what each one's fields start from."""
    chosen = fields.widget("kind", fields.initial.modality, "image")
    kind = st.segmented_control(
        "Input", list(_KINDS), format_func=_KINDS.__getitem__, required=True, width="stretch", **chosen
    )
    return Draft(type(fields.initial)(model=None, modality=kind), fields.of_kind(kind, firsts[kind]))


def _waits(draft: Draft, planned: Plan) -> bool:
    return draft.fields.is_resting and is_hub(planned.request.model) and not loaded.has_model(planned)


def load(draft: Draft, first_series: Callable[[Any], Plan]) -> None:
    if not draft.missing:
        try:
            draft.first = first_series(draft.request)
            if _waits(draft, draft.first):
                return
            draft.model = load_model(draft.first)
            draft.fields.working.add(draft.request.model)
        except Unstated as question:
            draft.unstated = question
            draft.fields.working.add(draft.request.model)
        except InputError as error:
            draft.error = error.note


def load_model(planned: Plan) -> Loaded:
    bar = st.empty()
    try:
        with st.spinner("Loading the model"):
            return loaded.model(planned, lambda share: bar.progress(share, "Downloading the model"))
    finally:
        bar.empty()


def variations_for(draft: Draft, some_series: Callable[[], Plan]) -> list[str]:
    """Those that make sense on what the model takes. The model is kept, so it is loaded only once."""
    has_bands = False
    if not draft.missing:
        with suppress(InputError):  # it is told once all the form is drawn
            if not _waits(draft, planned := some_series()):
                takes = load_model(planned).classifier.form
                has_bands = isinstance(takes, Canvas) and takes.has_bands
    return [
        name
        for name, kind in catalogue("image").variations.items()
        if getattr(kind, "suits_bands", True) or not has_bands
    ]


def run_bar(draft: Draft, title: str, lead: str, button: str, back: Callable[[], None] | None) -> bool:
    """The head of the check before a run or a study. Returns whether the visitor has asked for it to start."""
    with st.container(horizontal=True, vertical_alignment="center"):
        heading(title, lead)
        if back:
            st.button("Back to the results", on_click=back, type="tertiary")
        wanted = st.button(button, type="primary", disabled=not draft.is_ready, width=140)
    obstacle(draft)
    return wanted


def check_steps(steps: int, is_ready_made: bool = False) -> None:
    if steps < FEWEST_STEPS:
        remedy = "Add frames" if is_ready_made else "Raise \u201cSteps\u201d"
        st.warning(
            f"A verdict needs {FEWEST_STEPS} steps, and this has {steps}. "
            f"You will get maps, but every verdict will be \u201ccannot tell\u201d. {remedy}."
        )


def obstacle(draft: Draft) -> None:
    if draft.error:
        st.error(said(draft.error))
    elif draft.unstated:
        unstated.ask(draft.unstated, draft.fields)
    elif draft.missing:
        st.info(draft.missing)


def steps(draft: Draft, usual: int) -> None:
    chosen = draft.fields.widget("steps", draft.fields.initial.steps or usual, usual)
    draft.choose(steps=st.number_input("Steps", 1, MAX_FRAMES - 1, help="Frames after the first.", **chosen))


def file_setting(draft: Draft, label: str, key: str, scope: Any = None) -> None:
    group, field = key.split(".")
    hint = catalogue(draft.request.modality).groups[group].model_fields[field].description
    if paths := draft.fields.upload(label, key, draft.fields.initial.settings.get(key), scope=scope, help=hint):
        draft.adjust({key: paths[0]})


def estimate(planned: Plan, model: Loaded, series: int = 1) -> str:
    words = f"about {duration(series * costs.seconds(planned, model.seconds))}"
    return words if planned.request.steps else f"{words} at {costs.frames_of(planned)} frames a series"
