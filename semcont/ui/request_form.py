"""The form of each page, put together from the same parts.

Every widget is drawn whatever goes wrong, so that no choice is lost. A request holds only uploads and bundled names,
never a path that a visitor typed.
"""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from semcont.core.tables import TruthSettings
from semcont.engine.planning import Plan, plan
from semcont.engine.settings import Choosing, Evidence
from semcont.questions.choose import choosing
from semcont.questions.choose.question import question
from semcont.questions.explain.running import first_plan
from semcont.questions.study import plan as study_plan
from semcont.questions.study import running
from semcont.report import style
from semcont.ui import explainer_form, form, input_form, model_form, variation_form
from semcont.ui.fields import Fields
from semcont.ui.form import Draft
from semcont.ui.gallery.jobs import question_of

_SECONDS = {0: "Until firm", 20: "20 s", 60: "1 min", 300: "5 min", 1200: "20 min"}


def for_run(fields: Fields) -> Draft:
    draft = form.begin(fields)
    model_form.show(draft)
    if not input_form.show(draft, draft.inputs.one).is_series:
        variation_form.one(draft)
    form.load(draft, plan)
    explainer_form.show(draft)
    return draft


def for_study(fields: Fields) -> Draft:
    def first_series(request: Any) -> Plan:
        return running.first_plan(study_plan.plan(request))

    draft = form.begin(fields)
    model_form.show(draft)
    way = input_form.show(draft, draft.inputs.study)
    if not way.is_series:
        variation_form.several(draft, getattr(way, "variation", None), first_series)
    if draft.modality.inputs_are_files:
        with st.expander("True classes"):
            _truth(draft, way.title)
    st.caption("The times below are for one series.")
    form.load(draft, first_series)
    explainer_form.show(draft)
    return draft


def for_choice(fields: Fields) -> Draft:
    draft, _, right = _halves(fields)
    with right:
        input_form.show(draft, draft.inputs.many)
        with st.expander("Explainers and time"):
            _candidates(draft)
    form.load(draft, lambda request: choosing.first_plan(question(request)))
    return draft


def for_gallery(fields: Fields) -> Draft:
    draft, left, right = _halves(fields)
    with right:
        input_form.show(draft, draft.inputs.to_explain, folders=True)
    form.load(draft, lambda request: first_plan(question_of(request)))
    with left:
        _one_explainer(draft)
    return draft


def _halves(fields: Fields) -> tuple[Draft, DeltaGenerator, DeltaGenerator]:
    """A form across the page, with the model in its left half."""
    with st.container(width=360):
        draft = form.begin(fields)
    left, right = st.container(key="halves-choose").columns(2, gap="medium")
    with left:
        model_form.show(draft, where="")
    return draft, left, right


def _one_explainer(draft: Draft) -> None:
    fields, initial = draft.fields, draft.fields.initial
    titles = {"": "The quickest"} | {name: style.title(name) for name in explainer_form.present(draft.modality)}
    hint = "To learn which suits your model, ask on the Choose page first."
    start = next(iter(initial.explainers), "")
    name = fields.choice("Explainer", "explainer", list(titles), start, titles.__getitem__, help=hint)
    draft.choose(explainers=[name] if name else [])
    explainer_form.own_settings(draft, {})
    explainer_form.target_and_seed(draft, "Automatic is what the model says of each input.")
    state = fields.widget("check", Evidence.parse(initial.settings).deletion, True)
    if not st.toggle("Check each map", help="Parts of its input are hidden, to see whether it holds there.", **state):
        draft.adjust({"evidence.deletion": False})


def _truth(draft: Draft, scope: str) -> None:
    hint = "A CSV with each file's name and the true class of its last frame. It splits the results by case."
    if paths := draft.fields.upload_field("truth", draft.fields.initial.truth, scope).show("Truth file", help=hint):
        draft.choose(truth=paths[0])
        draft.ask(TruthSettings, scope=paths[0])


def _candidates(draft: Draft) -> None:
    fields, initial = draft.fields, draft.fields.initial
    present = explainer_form.present(draft.modality)
    names = explainer_form.pills(fields, "Explainers", present)
    draft.choose(explainers=[name for name in present if name in names])
    if not names:
        draft.lacks("Choose at least one explainer.")
    seconds = fields.widget("seconds", initial.seconds or 0, 0)
    draft.choose(
        seconds=st.radio("Time", _SECONDS, format_func=_SECONDS.__getitem__, horizontal=True, **seconds) or None
    )
    explainer_form.seed(draft)
    draft.ask(Choosing)
