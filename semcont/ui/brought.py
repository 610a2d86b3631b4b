"""Her model and her data are brought once: any form notes them, and every other offers them."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from semcont.core.errors import InputError, either
from semcont.core.form import Bundled, Menu, Typed
from semcont.core.modality import Modality
from semcont.core.request import Request, RequestForMany
from semcont.engine.catalogue import catalogue, modalities
from semcont.models.bundled import bundled_models
from semcont.report import summary
from semcont.store import brought
from semcont.store.brought import Part
from semcont.store.inputs import is_upload
from semcont.ui import examples, shell
from semcont.ui.form import Draft
from semcont.ui.text import plain

_OF_A_MODEL, _NEIGHBOURS = ("modality", "model", "labels", "like"), 48


def offer(draft: Draft, besides: Any = None) -> None:
    """A button, if she has brought what the form lacks. With `besides`, only for a model other than that one."""
    visitor, request = shell.visitor(), draft.request
    model, data = brought.last(visitor, "model"), None if besides else brought.last(visitor, "data")
    name = (model or data or {}).get("modality")
    if name not in modalities() or (besides and model and (model["model"] == besides or name != request.modality)):
        return
    hers = request if name == request.modality else examples.first(type(request), name)
    names = []
    if model and (model["model"], name) != (request.model, request.modality):
        hers = with_model(hers, model)
        names.append(summary.short_name(model["model"]))
    if data and data["modality"] == name and not _has(request, data):
        with suppress(InputError):
            hers = _with_data(hers, data)
            names.append(_called(data))
        # Among many, an encoder's inputs are each other's neighbours. One alone must be told of the others.
        if model and model["compares"] and not (hers.like or isinstance(hers, RequestForMany)):
            hers = replace(hers, like=_listed(data["input"])[1:_NEIGHBOURS] or None)
    if names:
        label = plain(f"Use {either(names, 'and')}")
        st.button(label, on_click=draft.revise, args=(hers,), icon=":material/input:", help="You brought it earlier.")


def note(draft: Draft, began: Request) -> None:
    """What the form `began` with, such as an example's sentence, she has not brought."""
    request, first = draft.request, examples.first(type(draft.request), draft.request.modality)
    if (draft.model or draft.unstated) and request.model not in (*bundled_models(), first.model, began.model):
        compares = bool(draft.model and draft.model.outline.task.compares)
        brought.keep(shell.visitor(), "model", model_of(request) | {"compares": compares})
    given, menu = request.input, _menu(request)
    if not given or given in (first.input, began.input) or isinstance(menu.way_of(request), Bundled):
        return
    data = brought.last(shell.visitor(), "data")
    if isinstance(request, RequestForMany) or not (data and _has(request, data)):  # one of many replaces no others
        own = {key: one for key, one in request.settings.items() if _is_on_reading(key, request.modality)}
        brought.keep(shell.visitor(), "data", {"modality": request.modality, "input": given, "settings": own})


def _menu(request: Request) -> Menu:
    form = examples.form_of(catalogue(request.modality).modality)
    if not isinstance(request, RequestForMany):
        return form.one
    return Menu("", [*form.study.ways, *form.many.ways])


def _is_on_feeding(key: str, modality: str) -> bool:
    groups = examples.form_of(catalogue(modality).modality).with_model
    return key.partition(".")[0] in ("model", "labels", *(group.prefix() for group in groups))


def _is_on_reading(key: str, modality: str) -> bool:
    return key.startswith(f"{modality}.") and key != f"{modality}.row" and not _is_on_feeding(key, modality)


def model_of(request: Request) -> Part:
    settings = {key: value for key, value in request.settings.items() if _is_on_feeding(key, request.modality)}
    return {name: getattr(request, name) for name in _OF_A_MODEL} | {"settings": settings}


def with_model(request: Any, model: Part) -> Any:
    """Fed in its own way. A target or a layer was the other model's."""
    others = {
        key: value
        for key, value in request.settings.items()
        if not (_is_on_feeding(key, request.modality) or key.endswith((".layer", "target.at")))
    }
    own = {name: model[name] for name in _OF_A_MODEL}
    return replace(request, **own, settings=others | model["settings"], target=None)


def _listed(given: Any) -> list[Any]:
    return [given] if isinstance(given, str) else list(given or ())


def _has(request: Request, data: Part) -> bool:
    """All of it or, on a page for one input, any of it."""
    ours, hers = _listed(request.input), _listed(data["input"])
    if request.modality != data["modality"] or not ours:
        return False
    if isinstance(request, RequestForMany):
        return ours == hers
    modality = catalogue(request.modality).modality
    with suppress(InputError):
        return ours[0] in hers or ours[0] == _one_of(modality, data)
    return False


def _one_of(modality: Modality, data: Part) -> Any:
    first = _listed(data["input"])[0]
    if modality.inputs_are_files or not is_upload(first):
        return first
    return next(iter(modality.inputs_by_name(modality.resolve_many(first), data["settings"], []).values()))


def _with_data(request: Any, data: Part) -> Any:
    modality, given = catalogue(request.modality).modality, data["input"]
    takes = [way for way in examples.form_of(modality).many.ways if not isinstance(way, Bundled)]
    is_typed = not is_upload(_listed(given)[0])
    if not isinstance(request, RequestForMany):
        given = _one_of(modality, data)
    elif any(way.many for way in takes if isinstance(way, Typed) == is_typed):
        given = _listed(given)
    else:
        given = _listed(given)[0]
    variation = f"{request.variation}."  # whose settings may name a row or a place of the other input
    others = {
        key: value
        for key, value in request.settings.items()
        if _is_on_feeding(key, modality.name)
        or not key.startswith((f"{modality.name}.", variation, "subject.", "series."))
    }
    more: dict[str, Any] = {"most": None} if hasattr(request, "most") else {}
    if getattr(_menu(request).way_of(request), "variation", None):  # which only those bundled inputs suit
        more["variations"] = [next(iter(modality.variations))]
    return replace(request, input=given, series=None, settings=others | data["settings"], **more)


def _called(data: Part) -> str:
    modality, given = catalogue(data["modality"]).modality, _listed(data["input"])
    if given[1:]:
        return f"your {len(given):,} {'file' if modality.files_hold_many else modality.noun}s"
    return summary.short_name(given[0]) if is_upload(given[0]) else f"your {modality.noun}"
