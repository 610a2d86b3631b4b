"""`Experiment` and `run`, as programs know them."""

from typing import Any

from semcont.core.request import Request
from semcont.core.trace import Trace
from semcont.engine.planning import plan
from semcont.engine.progress import to_the_end
from semcont.engine.requests import request_of, runnable
from semcont.engine.running import stream


class Experiment(Request):
    """A model, and either one input with a variation or a ready-made series. It is checked at once.

    Its arguments are the flags of `semcont run`: model, the input under its modality's name (such as image),
    row, variation, steps, series, labels, like, explainers, target, seed, settings and preset.
    """

    # By identity, since a field may hold an array.
    __eq__, __hash__ = object.__eq__, object.__hash__

    def __init__(self, *, model: Any, **arguments: Any) -> None:
        vars(self).update(vars(runnable(request_of(Request, model=model, **arguments))))


def run(experiment: Request, *, device: str = "auto", cache: bool = True, progress: bool = False) -> Trace:
    """Explain every frame. An explainer that fails is listed in `Trace.failures`, and the others go on."""
    return to_the_end(stream(plan(experiment), device, cache, first_look=False), bar=progress)
