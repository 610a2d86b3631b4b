"""Learn's exercise: three rows of maps, of which one never asked the model."""

from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from semcont.core.trace import Trace
from semcont.engine.experiment import Experiment, run
from semcont.modalities.image.controls import edges
from semcont.report import style, verdicts
from semcont.report.pictures import ColourScale, overlay
from semcont.report.view import USUAL
from semcont.ui import view
from semcont.ui.text import gallery, in_fields

ROWS = {"A": "rise", "B": "outline", "C": "kernelshap"}
IMPOSTOR = "B"


@st.cache_resource(show_spinner="Computing the examples")
def example() -> Trace:
    def outline(predict: Any, frame: np.ndarray, target: int) -> np.ndarray:
        return edges(frame, 0)

    settings = {"rotation.end": 50, "kernelshap.segmentation": "soft", "kernelshap.score": "log_odds"}
    series = Experiment(model="shapes", image="triangle", variation="rotation", steps=6, settings=settings)
    return run(replace(series, explainers=["rise", outline, "kernelshap"]), device="cpu")


@st.fragment
def show() -> None:
    st.header("Spot the impostor")
    st.markdown("Two of these rows explain why the model sees a triangle. One never asked the model. Which?")
    trace = example()
    for letter, name in ROWS.items():
        pairs = list(zip(trace.frames, trace.maps[name], strict=True))[::2]
        gallery([(overlay(frame, one, ColourScale.of(name, one), 0.7), f"Row {letter}") for frame, one in pairs], 5)
    guess = st.radio("The impostor is row", list(ROWS), None, horizontal=True)
    if guess is None:
        return
    found = "Right." if guess == IMPOSTOR else f"No, row {guess} is {style.title(ROWS[guess])}."
    st.markdown(
        f"**{found}** Row {IMPOSTOR} is the picture's outline. It moves as smoothly as any, so neither your eye nor a "
        "correlation can expose it. But it is the same for any model and class, and its merit gives it away:"
    )
    st.html(verdicts.cards(view.scores(trace, USUAL), in_fields))
