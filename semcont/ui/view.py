"""How a run is looked at. These choices call no model, and live in the URL."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from semcont.experiment import Scoring
from semcont.report import style, tables
from semcont.scoring import scoring_for
from semcont.trace import Trace


@dataclass(frozen=True)
class View:
    distance: str
    driver: str
    normalisation: str
    window: float | None
    opacity: float
    shared: bool


def controls(trace: Trace) -> View:
    def pick(label: str, key: str, options: list[str], default: str, help: str | None) -> str:
        # An option's own text goes into the URL, so these words are promises.
        return st.radio(label, options, options.index(default), key=key, help=help, horizontal=True, **bound)

    bound: dict[str, Any] = {"bind": "query-params"}
    scoring, about = scoring_for(trace), Scoring.model_fields
    names = {name: key for key, name in style.DISTANCES.items()}
    with st.popover("View", icon=":material/tune:"):
        distance = pick(
            "Distance", "distance", list(names), "MSD", " ".join(style.HELP[key] for key in style.DISTANCES)
        )
        hint = "Theta is the size of the variation. Auto takes confidence where the series changes class."
        driver = pick("Correlate with", "driver", ["auto", *style.DRIVERS], "auto", hint)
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
    return View(
        names[distance],
        tables.lead_driver(trace) if driver == "auto" else driver,
        scoring.normalisation if normalisation == "auto" else normalisation,
        window or scoring.window,
        opacity,
        scale == "shared",
    )
