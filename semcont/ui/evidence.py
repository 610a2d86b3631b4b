"""The Evidence tab: why each verdict is what it is."""

from dataclasses import replace

import streamlit as st

from semcont.core.trace import Trace
from semcont.report import tables, verdicts
from semcont.report.charts import on_page
from semcont.report.plot import fidelity_plots, marked, steps_plot
from semcont.report.strips import strips
from semcont.report.view import View
from semcont.report.witnesses import witnesses
from semcont.ui import links, view
from semcont.verdict.continuity import Continuity


def show(trace: Trace, scores: Continuity, chosen: View) -> None:
    controls = {name: one.maps for name, one in view.kept(trace)[1].items()}
    links.html(verdicts.evidence(trace, scores, trace.maps | controls).html(), "evidence")
    if shown := witnesses(trace, scores):
        st.markdown("**The jumps**: nearly equal inputs, different maps")
        st.html(shown)
    left, right = st.container(key="panels").columns(2)
    left.markdown("**Steps between frames**: a cross is a jump, and a ring a large step that is none")
    left.html(on_page.html(steps_plot(trace, scores, chosen)))
    if marked(trace):
        right.markdown("**Fidelity**: each point hides half of the input; a faithful map's lie on a line")
        right.html(on_page.abreast(fidelity_plots(trace)))
    st.markdown("**The controls**")
    st.html(strips(replace(trace, maps=controls), view=chosen))
    driver = chosen.driver_for(scores)
    st.markdown(f"**Every measure**, against {scores.terms.drivers[driver]}")
    st.html(tables.correlations(scores, driver, every=True).html())
    st.markdown("**The paper's definitions, pair by pair**")
    st.html(tables.checks(trace, scores, chosen.distance).html())
