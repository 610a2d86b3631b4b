"""Two runs side by side."""

from typing import Any

import numpy as np
import streamlit as st

from semcont.core.trace import Trace
from semcont.report import summary, verdicts
from semcont.report.strips import strips
from semcont.ui import results, state, view
from semcont.ui.text import heading, in_fields, said


def _choices(trace: Trace) -> dict[str, Any]:
    arguments = trace.request.arguments()
    settings = arguments.pop("settings")
    return arguments | settings


def differences(first: Trace, second: Trace) -> list[str]:
    def show(key: str, value: Any) -> str:
        return ", ".join(map(str, value)) if key == "explainers" else summary.short_name(str(value))

    ours, theirs = _choices(first), _choices(second)
    return [
        f"{key}: {show(key, value)} against {show(key, theirs[key])}"
        for key, value in ours.items()
        if key in theirs and value != theirs[key]
    ]


def show(*runs: str) -> None:
    first, second = map(state.saved_trace, runs)
    with st.container(horizontal=True, vertical_alignment="center"):
        found = "; ".join(differences(first, second))
        heading("Two runs compared", f"They differ in {found}." if found else "They were made in the same way.")
        chosen = view.controls(first)
        st.button("All runs", on_click=st.query_params.clear)
    if not np.array_equal(first.thetas, second.thetas):
        st.warning("The two runs have different thetas, so their scores are not about the same series.")
    for side, (column, trace) in enumerate(zip(st.container(key="panels").columns(2), (first, second), strict=True)):
        # Both are scored alike, or the comparison would mean nothing.
        scores = chosen.score(trace)
        with column:
            heading(summary.headline(trace.request), summary.prediction(trace))
            st.html(strips(chosen.shown(trace), most=6, opacity=chosen.opacity, shared=chosen.shared))
            results.plot(trace, chosen, key=f"plot-{side}")
            results.table(scores, chosen.driver_for(chosen.score(first)))
            st.html(verdicts.answer(scores, in_fields) + verdicts.cards(scores, in_fields))
            for note in [*trace.failures.values(), *trace.warnings]:
                st.caption(said(note))
