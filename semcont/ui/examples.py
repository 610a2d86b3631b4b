"""The requests that the forms start from, gathered from the modalities, and the budgets."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from semcont.core.form import QUICK, InputForm, samples
from semcont.core.modality import Modality
from semcont.core.request import Request, RequestForMany
from semcont.engine.catalogue import catalogue, modalities
from semcont.engine.settings import PRESETS
from semcont.questions.choose.question import ChoiceRequest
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


def shipped(request: Request) -> Path | None:
    """The folder of an example that comes finished, and so opens without its model."""
    folders = form_of(catalogue(request.modality).modality).shipped
    return next((folder for name, folder in folders.items() if examples()[name] == request), None)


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


def with_its_model(run: Request) -> ChoiceRequest:
    """A choice that starts from a run's model, fed in the same way."""
    groups = form_of(catalogue(run.modality).modality).with_model
    prefixes = {"model", "labels", *(group.prefix() for group in groups)}
    settings = {key: value for key, value in run.settings.items() if key.partition(".")[0] in prefixes}
    return replace(
        first(ChoiceRequest, run.modality), model=run.model, labels=run.labels, like=run.like, settings=settings
    )
