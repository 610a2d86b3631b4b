"""A trial: some work on one series with the loaded model, boiled down to JSON. It can run here or on a worker."""

import logging
from collections.abc import Callable, Generator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from semcont.core.cache import Cache
from semcont.core.errors import InputError, Note, brief
from semcont.core.model import Model
from semcont.core.request import Request
from semcont.engine.inputs import sample
from semcont.engine.planning import Plan
from semcont.engine.target import settled_target

log = logging.getLogger(__name__)
# As JSON. It holds no maps, so memory does not grow with the trials. That of a failed trial has only `error`.
Outcome = dict[str, Any]
# Yields the share that is done, between maps, and returns the outcome.
TrialSteps = Generator[float, None, Outcome]


class Trial(NamedTuple):
    request: Request  # of one series. A scheduler brings the files that it names to wherever the trial runs
    evaluate: Callable[[Request, Model, Cache | None], TrialSteps]  # anything that can be pickled

    def run(self, model: Model, cache: Cache | None) -> TrialSteps:
        """An error fails this trial alone."""
        try:
            return (yield from self.evaluate(self.request, model, cache))
        except Exception as error:
            return failed(error)


def failed(why: Exception | str) -> Outcome:
    if isinstance(why, InputError):
        return {"error": why.note}
    if isinstance(why, str | OSError):
        return {"error": Note(str(why), "trial_failed")}
    log.debug("A trial failed", exc_info=why)
    return {"error": Note(f"It failed unexpectedly ({brief(why)}).", "bug")}


def first_readable(sources: Mapping[str, Any], plan_for: Callable[[str], Plan], noun: str) -> Plan:
    """The plan to load the model with, given the inputs by name. A model of any size runs at the size of this one."""
    problems = []
    for name, source in sources.items():
        try:
            found = plan_for(name)
            found.source.hint()
        except (InputError, OSError) as error:
            problems.append(f"{name}: {error}")
        else:
            others = sample(source, sources)
            return replace(found, others=tuple(sources[other] for other in others), names=(name, *others))
    raise InputError(f"No {noun} could be read. {problems[0]}", "no_picture")


def settled(options: Request, model: Model) -> Request:
    """With the choices made as the model loaded, so that a trial repeated by itself is run as it was here."""
    return replace(options.adjusted(model.settled), target=settled_target(options.target, model))
