"""The part of a form that asks for the explainers, their budget and their settings."""

from dataclasses import replace
from operator import methodcaller
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from semcont.core.errors import Declined, InputError
from semcont.core.locating import Locating, Pointing
from semcont.core.modality import Modality
from semcont.core.outline import Outline
from semcont.core.request import RequestForMany
from semcont.engine.catalogue import known_explainers
from semcont.engine.planning import plan
from semcont.engine.settings import PRESETS, Evidence, Explaining
from semcont.explainers import GradCam
from semcont.report import style
from semcont.ui.examples import BUDGETS
from semcont.ui.fields import Fields
from semcont.ui.form import Draft, estimate
from semcont.ui.text import plain
from semcont.verdict.terms import OF_CLASSES


def pills(fields: Fields, label: str, options: list[str], **more: Any) -> list[str]:
    state = fields.widget(label, [name for name in fields.initial.explainers if name in options], [])
    return st.pills(label, options, selection_mode="multi", format_func=style.title, **more, **state)


def present(modality: Modality) -> list[str]:
    return [name for name, kind in known_explainers().items() if not kind.missing() and kind.fits(modality)]


def seed(draft: Draft) -> None:
    draft.choose(seed=st.number_input("Seed", 0, 2**32, **draft.fields.widget("seed", draft.fields.initial.seed, 0)))


def show(draft: Draft) -> None:
    fields, initial, known, modality = draft.fields, draft.fields.initial, known_explainers(), draft.modality
    foreign = [fixed for name, fixed in PRESETS.items() if name not in modality.presets]
    budgets = {name: fixed for name, fixed in BUDGETS.items() if fixed not in foreign}
    names = pills(fields, "Explainers", list(modality.explainers))
    others = {name: kind for name, kind in known.items() if name not in modality.explainers and kind.fits(modality)}
    is_used = bool(others.keys() & set(initial.explainers))
    with st.expander("More explainers", expanded=is_used) if others else st.container():
        further = [name for name in present(modality) if name in others]
        names += pills(fields, "Further explainers", further, label_visibility="collapsed") if further else []
        for kind in others.values():
            if note := f"{kind.title} is missing: {kind.missing()}." if kind.missing() else kind.caution:
                st.caption(plain(note))
    draft.choose(explainers=[name for name in known if name in names])
    may_bring_maps = modality.accepts_maps and (draft.request.series or draft.request.settings.get("series.maps"))
    if not (names or may_bring_maps):
        draft.lacks("Choose at least one explainer in the sidebar.")
    start = next(
        (name for name, fixed in BUDGETS.items() if fixed and fixed.items() <= initial.settings.items()), "Standard"
    )
    budget = st.radio(
        "Budget",
        list(budgets),
        captions=[_estimate(draft, settings) for settings in budgets.values()],
        help="How many altered inputs RISE, LIME and KernelSHAP try per frame. More take longer and are less noisy. "
        "Standard stops when the verdict is settled.",
        **fields.widget("budget", start, "Standard"),
    )
    draft.adjust(BUDGETS[budget])
    with target_and_seed(draft, "Automatic is the reference's prediction, or the class that the series turns into."):
        draft.ask(Explaining, defaults=BUDGETS[budget])
        draft.ask(Evidence)
    own_settings(draft, BUDGETS[budget])


def target_and_seed(draft: Draft, hint: str) -> DeltaGenerator:
    """Returns their fold."""
    fields, initial = draft.fields, draft.fields.initial
    subject = (draft.model.outline.task.terms if draft.model else OF_CLASSES).subject.capitalize()
    with (fold := st.expander(f"{subject} and seed")):
        if draft.model:
            _target(draft, draft.model.outline, f"{subject} to explain", hint)
        elif fields.is_unchanged:
            st.caption("The classes are listed once a change has loaded the model.")
            draft.choose(target=initial.target)
            draft.adjust({key: value for key, value in initial.settings.items() if key == "target.at"})
        seed(draft)
    return fold


def _target(draft: Draft, outline: Outline, label: str, hint: str) -> None:
    fields, task, start = draft.fields, outline.task, draft.fields.initial.target
    titles: dict[Any, str] = {index: f"{index}: {outline.label(index)}" for index in range(outline.classes)}
    if isinstance(task, Locating):
        hint = "Automatic is the most prominent one that the model finds."
        if not isinstance(draft.request, RequestForMany):
            draft.ask(Pointing, scope=fields.scope("input"))
        if task.has_own_targets:  # an object goes by the name of its class
            titles = {name: str(name) for name in (*([] if start is None else [start]), *(outline.labels or ()))}
    titles, is_pointed = {-1: "automatic"} | titles, "target.at" in draft.request.settings
    scope = draft.request.model, outline.classes
    target = fields.choice(
        label, "target", list(titles), start, titles.__getitem__, scope=scope, help=hint, disabled=is_pointed
    )
    draft.choose(target=None if target == -1 or is_pointed else target)


def own_settings(draft: Draft, budget: dict[str, Any]) -> None:
    fields, known, modality = draft.fields, known_explainers(), draft.modality
    for name in draft.request.explainers:
        with st.expander(f"{style.title(name)} settings"):
            st.caption(plain(known[name].__doc__ or ""))
            picked = ["layer"] if issubclass(known[name], GradCam) else []
            draft.ask(known[name], without=[*picked, *modality.ignored_settings], defaults=budget)
            if picked:
                draft.adjust(_layer(fields, draft, f"{name}.layer"))


def _layer(fields: Fields, draft: Draft, key: str) -> dict[str, str]:
    try:
        layers = draft.model.ask(methodcaller("layers")) if draft.model else []
    except (Declined, InputError):
        return {}
    if not layers:
        return {key: fields.initial.settings[key]} if fields.is_unchanged and key in fields.initial.settings else {}
    start, scope = fields.initial.settings.get(key), draft.request.model
    layer = fields.choice("Layer", key, ["automatic", *reversed(layers)], start, scope=scope, help="Last to first.")
    return {} if layer == "automatic" else {key: layer}


def _estimate(draft: Draft, budget: dict[str, Any]) -> str:
    if not (draft.first and draft.model and draft.request.explainers):
        return ""
    return estimate(draft, plan(replace(draft.first.request, explainers=draft.request.explainers).adjusted(budget)))
