"""`Experiment` and `run`, as programs know them."""

import sys
from dataclasses import dataclass

from tqdm import tqdm

from semcont.core.request import Request
from semcont.core.trace import Trace
from semcont.engine.planning import Plan, plan
from semcont.engine.running import stream
from semcont.engine.tidying import runnable


@dataclass(frozen=True, kw_only=True, eq=False)
class Experiment(Request):
    """A model, and either an image with a variation or a ready series. It is checked as soon as it is made."""

    # By identity, since a field may hold an array.
    __eq__, __hash__ = object.__eq__, object.__hash__

    def __post_init__(self) -> None:
        vars(self).update(vars(runnable(self)))


def run(experiment: Experiment, *, device: str = "auto", cache: bool = True, progress: bool = False) -> Trace:
    """Explain every frame. An explainer that fails is listed in `Trace.failures`, and the others go on."""
    return carry_out(plan(experiment), device, cache, progress)


def carry_out(planned: Plan, device: str, cache: bool, progress: bool = True) -> Trace:
    updates = stream(planned, planned.load_model(device), cache)
    update = next(updates)  # mistakes surface here, before a bar is drawn
    layout = "{desc:<28}{percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    pace = 0.1 if sys.stderr.isatty() else 2
    with tqdm(total=1000, disable=not progress, bar_format=layout, mininterval=pace, smoothing=0.1) as bar:
        for update in updates:
            bar.set_description_str(update.doing, refresh=False)
            bar.update(round(update.share * 1000) - bar.n)
    return update.trace
