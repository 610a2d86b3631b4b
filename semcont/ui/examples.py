"""The requests that the forms start from, gathered from the modalities, and the budgets."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from semcont.core.form import QUICK, InputForm, samples
from semcont.core.modality import Modality
from semcont.core.paths import ASSETS
from semcont.core.request import Request, RequestForMany
from semcont.engine.catalogue import catalogue, modalities
from semcont.engine.settings import PRESETS
from semcont.questions.study.plan import StudyRequest

R = TypeVar("R", bound=Request)
BUDGETS = {"Quick": QUICK, "Standard": {}, "Thorough": samples(5000), "As in the paper": PRESETS["paper"]}


@cache
def form_of(modality: Modality) -> InputForm:
    return (modality.input_form or InputForm)(modality)


def _request(shape: type[R], modality: Modality, **given: Any) -> R:
    return replace(shape(model=None, modality=modality.name, explainers=shape.usual_explainers(modality)), **given)


def examples() -> dict[str, Request]:
    """Runs that start with one click, by name."""
    return {
        name: _request(Request, modality, **{"steps": modality.steps, **given})
        for modality in modalities().values()
        for name, given in form_of(modality).examples.items()
    }


def folder(name: str) -> Path:
    """Where an example's finished result lies, so that it opens without its model. A plug-in's has none."""
    return ASSETS / "examples" / name.lower().replace(" ", "-")


def first(shape: type[R], name: str | None = None) -> R:
    """What a page's form starts from, for this modality or the first."""
    modality = catalogue(name or next(iter(modalities()))).modality
    form, bundled = form_of(modality), modality.bundled()
    run = {"model": "", "input": next(iter(bundled), None), **next(iter(form.examples.values()), {})}
    if not issubclass(shape, RequestForMany):
        return _request(shape, modality, **{"steps": modality.steps} | run)
    given = {"model": run["model"], "input": bundled}
    more = {"settings": QUICK, **form.first_study} if shape is StudyRequest else form.first_choice
    return _request(shape, modality, **{**given, **more})
