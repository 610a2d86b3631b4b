"""The part of a form that asks for the variations, and their settings."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from semcont.core.errors import InputError
from semcont.core.form import Offer, Upload
from semcont.core.series import MAX_FRAMES
from semcont.core.settings import IsFile, OfTheInput, SecondInput, ShownFirst
from semcont.core.variation import BaseVariation
from semcont.engine.catalogue import catalogue
from semcont.engine.planning import Plan, plan
from semcont.ui import form
from semcont.ui.form import Draft
from semcont.ui.text import label_of

_STUDY_STEPS = 10  # at most, to start with


def _offers(draft: Draft, some_series: Callable[[str], Plan]) -> list[Offer]:
    variations = catalogue(draft.request.modality).variations

    def model_form() -> Any:
        with suppress(InputError):  # it is reported once the whole form is drawn
            model = None if draft.missing else form.model_for(draft, some_series(next(iter(variations))))
            return model and model.outline.form

    return draft.inputs.offers(variations, model_form)


def one(draft: Draft) -> None:
    fields, initial = draft.fields, draft.fields.initial
    offers = {one.title: one for one in _offers(draft, lambda name: plan(replace(draft.request, variation=name)))}
    fitting = (one for one in offers.values() if one.settings.items() <= initial.settings.items())
    first = next((one for one in reversed(list(fitting)) if one.variation == initial.variation), Offer("", ""))
    name, _, fixed = offers[fields.choice("Variation", "variation", list(offers), first.title)]
    draft.choose(variation=name)
    kind = catalogue(draft.request.modality).variations[name]
    usual = kind.parse({}).suited_to(draft.request.input).flat()
    own = {field: info.metadata for field, info in kind.model_fields.items() if f"{name}.{field}" not in fixed}
    shown = [key for key, marks in own.items() if key == "end" or ShownFirst in marks or _second(marks)]
    _fields(draft, kind, shown, usual)
    _steps(draft, draft.modality.steps)
    if rest := [field for field in own if field not in shown]:
        with st.expander(f"More about the {name}"):
            _fields(draft, kind, rest, usual, afresh=first.settings)
    draft.adjust(fixed)


def several(draft: Draft, own: str | None, first_series: Callable[[Any], Plan]) -> None:
    """`own` is a variation that the inputs bring their own settings for."""
    fields, variations = draft.fields, catalogue(draft.request.modality).variations
    offers = _offers(draft, lambda name: first_series(replace(draft.request, variations=[name])))
    titles = {offer.variation: offer.title for offer in offers if not offer.settings}
    usual = [own or next(iter(titles))]
    state = fields.widget("variations", fields.initial.variations or usual, usual, own)
    draft.choose(variations=st.multiselect("Variations", list(titles), format_func=titles.__getitem__, **state))
    if not draft.request.variations:
        draft.lacks("Choose a variation in the sidebar.")
    _steps(draft, min(draft.modality.steps, _STUDY_STEPS))
    for name in (name for name in draft.request.variations if name != own):
        with st.expander(f"More about the {name}"):
            _fields(draft, variations[name], variations[name].model_fields)


def _steps(draft: Draft, usual: int) -> None:
    state = draft.fields.widget("steps", draft.fields.initial.steps or usual, usual)
    draft.choose(steps=st.number_input("Steps", 1, MAX_FRAMES - 1, help="Frames after the first.", **state))


def _second(marks: list[Any]) -> SecondInput | None:
    return next((mark for mark in marks if isinstance(mark, SecondInput)), None)


def _fields(
    draft: Draft,
    kind: type[BaseVariation],
    names: Collection[str],
    usual: Mapping[str, Any] | None = None,
    afresh: Collection[str] = (),
) -> None:
    fields = draft.fields
    for field in names:
        info, key = kind.model_fields[field], f"{kind.prefix()}.{field}"
        label, bundled = label_of(field, info), draft.modality.bundled()
        if (second := _second(info.metadata)) and bundled:
            upload = next((way.title for way in draft.inputs.one.ways if isinstance(way, Upload)), "Upload a file")
            start = fields.initial.settings.get(key, second.usual)
            if (
                chosen := fields.choice(label, key, [*bundled, upload], start if start in bundled else upload)
            ) != upload:
                draft.adjust({key: chosen})
                continue
        if IsFile in info.metadata:
            form.file_setting(draft, f"{label} file", key)
        else:
            scope = fields.scope("input") if OfTheInput in info.metadata else None
            draft.ask(kind, only=[field], defaults=usual, scope=scope, afresh=key in afresh)
