"""What the forms of all pages share: the draft request, loading its model, and the bar that starts it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import streamlit as st

from semcont.core.doubts import Unstated
from semcont.core.errors import InputError
from semcont.core.form import InputForm
from semcont.core.modality import Modality
from semcont.core.settings import Settings
from semcont.engine import costs
from semcont.engine.catalogue import catalogue, modalities
from semcont.engine.planning import Plan
from semcont.models.hubs.names import is_hub
from semcont.ui import examples, loaded, remedies, unstated
from semcont.ui.fields import Fields
from semcont.ui.loaded import Loaded
from semcont.ui.text import duration, heading, said
from semcont.verdict.label import FEWEST_STEPS

T = TypeVar("T")


@dataclass
class Draft:
    """A request while it is filled in, and whatever keeps it from starting."""

    request: Any  # a run's, a study's or a choice's
    fields: Fields
    missing: str | None = None  # what the visitor has still to give
    error: str | None = None
    unstated: Unstated | None = None  # what she is asked about the model
    first: Plan | None = None  # the series, or a study's first, as far as it was known when the model was loaded
    model: Loaded | None = None
    revise: Callable[[Any], None] = lambda request: None  # starts the form again from another request

    @property
    def is_ready(self) -> bool:
        return self.model is not None and not (self.error or self.missing)

    @property
    def modality(self) -> Modality:
        return catalogue(self.request.modality).modality

    @property
    def inputs(self) -> InputForm:
        return examples.form_of(self.modality)

    def checked(self, check: Callable[[Self, Loaded], T]) -> T | None:
        """What `check` gives, if the request is ready both before it and after."""
        try:
            found = check(self, self.model) if self.model and self.is_ready else None
        except InputError as error:
            self.error = error.note
        return found if self.is_ready else None

    def ask(self, group: type[Settings], **how: Any) -> None:
        """For some settings, as `Fields.group` draws them."""
        self.adjust(self.fields.group(group, **how))

    def lacks(self, words: str) -> None:
        self.missing = f"{self.missing} {words}" if self.missing else words

    def choose(self, **choices: Any) -> None:
        self.request = replace(self.request, **choices)

    def adjust(self, settings: Mapping[str, Any]) -> None:
        self.request = self.request.adjusted(settings)


def begin(fields: Fields) -> Draft:
    """Asks for the modality."""
    titles, shape = {name: examples.form_of(one).title for name, one in modalities().items()}, type(fields.initial)
    state = fields.widget("modality", fields.initial.modality, None)
    name = st.segmented_control(
        "Input", list(titles), format_func=titles.__getitem__, required=True, width="stretch", **state
    )
    first = examples.first(shape, name)
    return Draft(shape(model=None, modality=name, explainers=first.explainers), fields.of_modality(first))


def model_for(draft: Draft, planned: Plan) -> Loaded | None:
    """None beside a finished result, which must not wait for a download."""
    waits = draft.fields.is_unchanged and is_hub(planned.request.model) and not loaded.has_model(planned)
    return None if waits else load_model(planned)


def load(draft: Draft, first_series: Callable[[Any], Plan]) -> None:
    if draft.missing:
        return
    try:
        draft.first = first_series(draft.request)
        draft.model = model_for(draft, draft.first)
    except Unstated as question:
        draft.unstated = question
    except InputError as error:
        draft.error = error.note
    if draft.model or draft.unstated:
        draft.fields.loaded_models.add(draft.request.model)


def load_model(planned: Plan) -> Loaded:
    bar = st.empty()
    try:
        with st.spinner("Loading the model"):
            return loaded.model(planned, lambda share: bar.progress(share, "Downloading the model"))
    finally:
        bar.empty()


def run_bar(draft: Draft, title: str, lead: str, button: str, back: Callable[[], None] | None) -> bool:
    """The head of the check before a run or a study. Returns whether the visitor has asked for it to start."""
    with st.container(horizontal=True, vertical_alignment="center"):
        heading(title, lead)
        if back:
            st.button("Back to the results", on_click=back, type="tertiary")
        wanted = st.button(button, type="primary", disabled=not draft.is_ready, width=140)
    obstacle(draft)
    return wanted


def check_steps(draft: Draft, steps: int) -> None:
    if steps < FEWEST_STEPS:
        remedy = f"Use {FEWEST_STEPS} steps or more" if draft.request.steps else "Add frames"
        outcome = "You will get maps, but every verdict will be \u201ccannot tell\u201d"
        warn(draft, f"A verdict needs {FEWEST_STEPS} steps, and this has {steps}. {outcome}. {remedy}.")


def obstacle(draft: Draft) -> None:
    if draft.error:
        remedies.refusal(draft.error)
        remedies.buttons(draft.error, draft.request, draft.revise)
    elif draft.unstated:
        unstated.ask(draft.unstated, draft.fields, draft.inputs)
    elif draft.missing:
        st.info(draft.missing)


def warn(draft: Draft, note: str) -> None:
    st.warning(said(note))
    remedies.buttons(note, draft.request, draft.revise)


def file_setting(draft: Draft, label: str, key: str, scope: Any = None) -> None:
    group, field = key.split(".")
    hint = catalogue(draft.request.modality).groups[group].model_fields[field].description
    files = draft.fields.upload_field(key, draft.fields.initial.settings.get(key), scope, memory=None if scope else key)
    if paths := files.show(label, help=hint):
        draft.adjust({key: paths[0]})


def estimate(draft: Draft, planned: Plan, series: int = 1) -> str:
    assert draft.model
    try:
        words = f"about {duration(series * draft.model.seconds_of_a_run(planned))}"
    except InputError:  # the check before the run says why
        return ""
    return words if planned.request.steps else f"{words} at {costs.frames_of(planned)} frames a series"
