"""The models that forms look at, kept between reruns."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from cachetools import LRUCache

from semcont.core.doubts import Unstated
from semcont.core.errors import InputError
from semcont.core.outline import Outline, outline
from semcont.engine.planning import Plan
from semcont.engine.sandbox import RUNAWAY, is_untrusted, sandboxed
from semcont.engine.timing import seconds_of_a_run, seconds_per_input
from semcont.store import quotas
from semcont.ui.examples import form_of


@dataclass(frozen=True)
class Loaded:
    outline: Outline  # what it says of itself
    ask: Callable[..., Any]  # calls a function with the model, wherever that is kept
    _seconds: LRUCache = field(default_factory=lambda: LRUCache(256))

    def _once(self, key: object, measure: Callable[..., float], *more: Any) -> float:
        if (seconds := self._seconds.get(name := hash(repr(key)))) is None:
            seconds = self._seconds[name] = self.ask(measure, *more)
        return seconds

    def seconds_per_pass(self, plan: Plan) -> float:
        """Timed for each input, since a longer sentence takes longer."""
        return self._once((plan.request.input, plan.request.series), seconds_per_input, plan)

    def seconds_of_a_run(self, plan: Plan) -> float:
        return self._once(plan.request, seconds_of_a_run, plan, self.seconds_per_pass(plan))


@st.cache_resource(max_entries=8, show_spinner=False)
def _slot(key: str) -> tuple[list[Loaded | InputError], threading.Lock]:
    """Filled outside the cached function, which could not draw a download's progress."""
    return [], threading.Lock()


@st.cache_resource(max_entries=4, show_spinner=False)
def _with_neighbours(key: str) -> list[Loaded | InputError]:
    return []


def _slot_for(plan: Plan) -> tuple[list[Loaded | InputError], threading.Lock]:
    # A model may depend on the input and on how that is read: one that takes any size is run at the picture's.
    request = plan.request
    reading = {key: value for key, value in request.settings.items() if key.startswith(f"{request.modality}.")}
    inputs = (request.input, reading, request.series, plan.others)
    return _slot(repr((request.modality, plan.model, request.like, None if _is_shared(plan) else inputs)))


def _is_shared(plan: Plan) -> bool:
    """Among all inputs. A stranger's model never is, since one input may make it run away."""
    return form_of(plan.modality).model_serves_all and not is_untrusted(plan.request)


def has_model(plan: Plan) -> bool:
    return bool(_slot_for(plan)[0])


def model(plan: Plan, downloading: Callable[[float], object]) -> Loaded:
    quotas.check_models(plan.request)
    slot, filling = _slot_for(plan)
    if own := _with_neighbours(repr((plan.model, plan.request.input, plan.request.like, plan.others))):
        slot = own
    with filling:
        if not slot:
            held = sandboxed(plan.request, plan.load_model, "auto", None if is_untrusted(plan.request) else downloading)
            try:
                found = Loaded(held.ask(outline), held.ask)
                found.seconds_per_pass(plan)  # which also shows a model that runs away
                if found.outline.task.compares and plan.request.like is None and _is_shared(plan):
                    own.append(found)  # it holds her inputs, as each other's neighbours
                    return found
                slot.append(found)
            except InputError as error:
                is_asked = isinstance(error, Unstated) and not _is_shared(plan)  # a question shows her own input
                if not (is_asked or error.note.code == RUNAWAY):
                    raise
                slot.append(error)  # or every rerun would load it, or let it run away, again
    if isinstance(slot[0], InputError):
        raise slot[0].with_traceback(None)
    return slot[0]
