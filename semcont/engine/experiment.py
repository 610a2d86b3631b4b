"""`Experiment` and `run`, as programs know them."""

from dataclasses import dataclass

from semcont.core.request import Request
from semcont.core.trace import Trace
from semcont.engine.planning import plan
from semcont.engine.progress import to_the_end
from semcont.engine.requests import runnable
from semcont.engine.running import stream


@dataclass(frozen=True, kw_only=True, eq=False)
class Experiment(Request):
    """A model, and either an image, a text or a sound with a variation or a ready series. It is checked at once."""

    # By identity, since a field may hold an array.
    __eq__, __hash__ = object.__eq__, object.__hash__

    def __post_init__(self) -> None:
        vars(self).update(vars(runnable(self)))


def run(experiment: Request, *, device: str = "auto", cache: bool = True, progress: bool = False) -> Trace:
    """Explain every frame. An explainer that fails is listed in `Trace.failures`, and the others go on."""
    return to_the_end(stream(plan(experiment), device, cache, first_look=False), bar=progress).trace
