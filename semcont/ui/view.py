"""The View menu, whose choices live in the URL, and a run's scores under them."""

from typing import Any
from uuid import uuid4
from weakref import WeakKeyDictionary

import streamlit as st

from semcont.core.trace import Trace
from semcont.engine.planning import Scoring
from semcont.engine.scoring import Subjects, rescore, scoring_for, subjects
from semcont.report import style
from semcont.report.aligning import can_align
from semcont.report.view import View
from semcont.ui.text import plain
from semcont.verdict.continuity import Continuity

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


def scores(trace: Trace, chosen: View) -> Continuity:
    scoring = chosen.scoring(trace)
    return _scores(trace, scoring.normalisation, scoring.window)


def leave_run() -> None:
    """A window is in one series' units, and none of these choices should pass unseen into the next run."""
    st.session_state.update(window=None, normalisation="auto", align=False)
    st.query_params.pop("frame", None)


def controls(trace: Trace, has_window: bool = True) -> View:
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
        hint = "Theta is the size of the variation. Auto takes the confidence where the class changes."
        driver = pick("Correlate with", "driver", ["auto", "theta", trace.terms.output], "auto", hint)
        options = ["auto", "minmax", "raw"]
        normalisation = pick("Normalisation", "normalisation", options, "auto", about["normalisation"].description)
        window = _window(trace, scoring.window) if has_window else None
        opacity = st.slider("Heatmap opacity", 0.0, 1.0, 0.7, 0.05, key="opacity", **bound)
        scale = pick(
            "Colour scale", "scale", ["each", "shared"], "each", "A scale for each frame, or one for the series."
        )
        hint = "Move each frame back to where the reference is. A map that follows the object then stands still."
        align = can_align(trace) and st.toggle("Align with the reference", key="align", help=hint, **bound)
    if window == 0:
        st.warning("A Window of 0 would leave no frame to score, so it is ignored. Give a larger one, or clear it.")
    return View(
        names[distance],
        {"auto": None, "theta": "theta"}.get(driver, "confidence"),
        None if normalisation == "auto" else normalisation,
        window or None,
        opacity,
        scale == "shared",
        align,
    )


def _window(trace: Trace, own: float | None) -> float | None:
    hint = plain(f"Only frames up to this theta are scored. Here theta is: {trace.axis}.")
    usual = f"{own:g}" if own else "all frames"
    return st.number_input(
        "Window", 0.0, None, None, format="%g", placeholder=usual, help=hint, key="window", bind="query-params"
    )
