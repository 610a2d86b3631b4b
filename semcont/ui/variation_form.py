"""The part of a form that asks for the variations, and their settings."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from semcont.core.errors import InputError
from semcont.core.form import InputForm, Offer, Upload
from semcont.core.series import MAX_FRAMES
from semcont.core.settings import IsFile, OfTheInput, SecondInput, Settings, ShownFirst
from semcont.core.variation import BaseVariation
from semcont.engine.catalogue import catalogue
from semcont.engine.planning import Plan, plan
from semcont.ui import form, picker, tiles
from semcont.ui.form import Draft
from semcont.ui.text import label_of

_STUDY_STEPS = 10  # at most, to start with


def _tiles(draft: Draft, label: str, key: str, offers: Mapping[str, Offer], some_series: Callable[[], Plan]) -> None:
    request, model = None, None
    with suppress(InputError):  # it is reported once the whole form is drawn
        if draft.request.input:
            request = (planned := some_series()).request
            model = None if draft.missing else form.model_for(draft, planned)
    picker.show(draft, label, key, offers, request, model.outline.form if model else draft.inputs.usual_form)


def one(draft: Draft) -> None:
    fields, initial = draft.fields, draft.fields.initial
    offers = {one.title: one for one in draft.inputs.offers(catalogue(draft.request.modality).variations)}
    fitting = (one for one in offers.values() if one.settings.items() <= initial.settings.items())
    first = next((one for one in reversed(list(fitting)) if one.variation == initial.variation), Offer("", ""))
    key = fields.widget("variation", first.title or next(iter(offers)), None)["key"]
    name, _, fixed = offers[st.session_state[key]]
    place = st.container()  # it is filled last, since the tiles follow her marks on the input
    draft.choose(variation=name)
    kind = catalogue(draft.request.modality).variations[name]
    usual = kind.parse({}).suited_to(draft.request.input).flat()
    own = {field: info.metadata for field, info in kind.model_fields.items() if f"{name}.{field}" not in fixed}
    shown = [field for field, marks in own.items() if field == "end" or ShownFirst in marks or _is_second(marks)]
    _fields(draft, kind, shown, usual)
    _steps(draft, draft.modality.steps)
    for group in kind.reads:
        _marks(draft, catalogue(draft.request.modality).groups[group])
    if rest := [field for field in own if field not in shown]:
        with st.expander(_more_about(kind)):
            _fields(draft, kind, rest, usual, afresh=first.settings)
    draft.adjust(fixed)
    with place:
        _tiles(draft, "Variation", key, offers, lambda: plan(draft.request))


def several(draft: Draft, own: str | None, first_series: Callable[[Any], Plan]) -> None:
    """`own` is a variation that the inputs bring their own settings for."""
    fields, variations = draft.fields, catalogue(draft.request.modality).variations
    offers = {offer.variation: offer for offer in draft.inputs.offers(variations) if not offer.settings}
    usual = [own or next(iter(offers))]
    key = fields.widget("variations", list(fields.initial.variations or usual), usual, own)["key"]
    draft.choose(variations=st.session_state[key])
    _tiles(draft, "Variations", key, offers, lambda: first_series(replace(draft.request, variations=usual)))
    if not draft.request.variations:
        draft.lacks("Choose a variation in the sidebar.")
    _steps(draft, min(draft.modality.steps, _STUDY_STEPS))
    for kind in (variations[name] for name in draft.request.variations if name != own):
        with st.expander(_more_about(kind)):
            _fields(draft, kind, kind.model_fields)


def _more_about(kind: type[BaseVariation]) -> str:
    name = kind.prefix().replace("_", " ")
    return f"More about \u201c{name}\u201d" if kind.story else f"More about the {name}"  # most of those are verbs


def _marks(draft: Draft, group: type[Settings]) -> None:
    """What she says of this one input, such as where its subject is. A new file takes the place of earlier marks."""
    fields, scope, prefix = draft.fields, draft.fields.scope("input"), group.prefix()
    shown, files = (
        [field for field, info in group.model_fields.items() if mark in info.metadata] for mark in (ShownFirst, IsFile)
    )
    rest = [field for field in group.model_fields if field not in (*shown, *files)]
    draft.ask(group, only=shown, scope=scope)
    with st.expander(f"More about the {prefix}"):
        for field in files:
            key = f"{prefix}.{field}"
            form.file_setting(draft, f"{label_of(field, group.model_fields[field])} file", key, scope)
            file, last = draft.request.settings.get(key), fields.key(f"last-{key}", scope)
            if file and file != st.session_state.get(last, file):
                st.session_state.update({fields.key(f"{prefix}.{other}", scope): None for other in rest})
            st.session_state[last] = file
        draft.ask(group, only=rest, scope=scope)


def _steps(draft: Draft, usual: int) -> None:
    state = draft.fields.widget("steps", draft.fields.initial.steps or usual, usual)
    draft.choose(steps=st.number_input("Steps", 1, MAX_FRAMES - 1, help="Frames after the first.", **state))


def _is_second(marks: list[Any]) -> bool:
    return any(isinstance(mark, SecondInput) for mark in marks)


def _takes(draft: Draft) -> Any:
    """The model's form, if any setting's choices depend on it, and it loads."""
    if type(draft.inputs).choices is InputForm.choices or draft.missing:
        return None
    with suppress(InputError):  # it is reported once the whole form is drawn
        request = replace(draft.request, variation=next(iter(draft.modality.variations)))
        first = next(iter(request.input)) if isinstance(request.input, list) else request.input
        model = form.model_for(draft, plan(replace(request, input=first)))
        return model and model.outline.form
    return None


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
        if _is_second(info.metadata) and bundled:
            upload = next((way.title for way in draft.inputs.one.ways if isinstance(way, Upload)), "Upload a file")
            start = fields.initial.settings.get(key, tiles.second_of(info.metadata, draft.request))
            if (
                chosen := fields.choice(label, key, [*bundled, upload], start if start in bundled else upload)
            ) != upload:
                draft.adjust({key: chosen})
                continue
        if listed := draft.inputs.choices(key, _takes(draft)):
            start = fields.initial.settings.get(key)
            draft.adjust({key: fields.choice(label, key, listed, start, scope=(fields.scope("input"), *listed))})
        elif IsFile in info.metadata:
            form.file_setting(draft, f"{label} file", key)
        else:
            scope = fields.scope("input") if OfTheInput in info.metadata else None
            draft.ask(kind, only=[field], defaults=usual, scope=scope, afresh=key in afresh)
