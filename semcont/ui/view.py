"""How a run is looked at. These choices call no model, and live in the URL."""

from dataclasses import dataclass
from typing import Any
from uuid import uuid4
from weakref import WeakKeyDictionary

import streamlit as st

from semcont.core.trace import Trace
from semcont.engine.planning import Scoring
from semcont.engine.scoring import Subjects, rescore, scoring_for, subjects
from semcont.metrics.continuity import Continuity
from semcont.modalities.image.aligning import aligned, can_align
from semcont.report import style

_KEPT: WeakKeyDictionary[Trace, Subjects] = WeakKeyDictionary()
_TOKENS: WeakKeyDictionary[Trace, str] = WeakKeyDictionary()
# For what is made from a trace: a class that watches one run scores and draws it once. An id() could be used again.
once = st.cache_resource(
    max_entries=32, show_spinner=False, hash_funcs={Trace: lambda trace: _TOKENS.setdefault(trace, uuid4().hex)}
)


def kept(trace: Trace) -> Subjects:
    """Distances are measured once for as long as a run stays open."""
    if trace not in _KEPT:
        _KEPT[trace] = subjects(trace)
    return _KEPT[trace]


@once
def _scores(trace: Trace, normalisation: str, window: float | None) -> Continuity:
    return rescore(trace, kept(trace), scoring_for(trace, normalisation, window))


@dataclass(frozen=True)
class View:
    distance: str = "msd"
    driver: str | None = None  # None leaves it to the definition that applies
    normalisation: str = "minmax"
    window: float | None = None
    opacity: float = 0.7
    shared: bool = False
    align: bool = False

    def score(self, trace: Trace) -> Continuity:
        return _scores(trace, self.normalisation, self.window)

    def driver_for(self, scores: Continuity) -> str:
        return self.driver or scores.model.driver

    def shown(self, trace: Trace) -> Trace:
        return aligned(trace) if self.align and can_align(trace) else trace


def controls(trace: Trace) -> View:
    def pick(label: str, key: str, options: list[str], default: str, help: str | None) -> str:
        # An option's own text goes into the URL, so these words are promises.
        return st.radio(label, options, options.index(default), key=key, help=help, horizontal=True, **bound)

    bound: dict[str, Any] = {"bind": "query-params"}
    scoring, about = scoring_for(trace), Scoring.model_fields
    names = {name: key for key, name in style.ALL_DISTANCES.items()}
    with st.popover("View", icon=":material/tune:"):
        distance = pick(
            "Distance", "distance", list(names), "MSD", "\n\n".join(style.HELP[key] for key in names.values())
        )
        hint = "Theta is the size of the variation. Auto follows the definition that applies."
        driver = pick("Correlate with", "driver", ["auto", "theta", trace.terms.output], "auto", hint)
        options = ["auto", "minmax", "raw"]
        normalisation = pick("Normalisation", "normalisation", options, "auto", about["normalisation"].description)
        window = st.number_input(
            "Window",
            min_value=0.0,
            value=None,
            format="%g",
            placeholder=f"{scoring.window:g}" if scoring.window else "all frames",
            help=about["window"].description,
            key="window",
            **bound,
        )
        opacity = st.slider("Heatmap opacity", 0.0, 1.0, 0.7, 0.05, key="opacity", **bound)
        scale = pick(
            "Colour scale", "scale", ["each", "shared"], "each", "A scale for each frame, or one for the series."
        )
        hint = "Move each frame back to where the reference is. A map that follows the object then stands still."
        align = can_align(trace) and st.toggle("Align with the reference", key="align", help=hint, **bound)
    return View(
        names[distance],
        {"auto": None, "theta": "theta"}.get(driver, "confidence"),
        scoring.normalisation if normalisation == "auto" else normalisation,
        window or scoring.window,
        opacity,
        scale == "shared",
        align,
    )
