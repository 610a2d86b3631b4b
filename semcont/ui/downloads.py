"""What a visitor can take away. Each file is made only when it is clicked, as the run is being viewed."""

import io
import shlex
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from semcont.core.request import Request
from semcont.core.trace import Trace
from semcont.metrics.continuity import Continuity
from semcont.report import page, tables
from semcont.storage import saved, visitors
from semcont.ui.view import View


def command(request: Request) -> str:
    request, _ = visitors.portable(request)
    words = ["semcont", "run"]
    for name, value in replace(request, explainers=",".join(request.explainers)).given().items():
        if name == "settings":
            continue
        values = value if isinstance(value, list) else [value]
        words += [f"--{name}", *map(str, values)]
    for key, value in request.settings.items():
        words += ["--set", f"{key}={value}"]
    return shlex.join([*words, "--out", "out"])


def menu(run: str, trace: Trace, scores: Continuity, view: View, disabled: bool) -> None:
    scoring = {"scoring.normalisation": view.normalisation, "scoring.window": view.window}
    viewed = replace(trace, request=trace.request.adjusted(scoring))

    driver = view.driver_for(scores)

    def figure(kind: str) -> bytes:
        from semcont.report import figures  # matplotlib's figures take a while to load

        if kind == "gif":
            return figures.animation(view.shown(trace), opacity=view.opacity, shared=view.shared)
        return figures.slide(
            trace, scores, kind, distance=view.distance, driver=driver, opacity=view.opacity, shared=view.shared
        )

    def arrays() -> bytes:
        buffer = io.BytesIO()
        saved.write_arrays(trace, buffer)
        return buffer.getvalue()

    files: dict[str, tuple[str, Callable[[], str | bytes]]] = {
        "Report (HTML)": ("report.html", lambda: page.report(viewed, scores)),
        "Slide (PNG)": ("slide.png", partial(figure, "png")),
        "Slide (PDF)": ("slide.pdf", partial(figure, "pdf")),
        "Animation (GIF)": ("series.gif", partial(figure, "gif")),
        "Correlations (CSV)": ("correlations.csv", lambda: saved.correlations_csv(scores)),
        "Table (LaTeX)": ("table.tex", lambda: tables.as_latex(scores, driver)),
        "Raw maps (NumPy)": ("trace.npz", arrays),
        "The whole run (zip)": ("semcont-run.zip", lambda: visitors.pack(run, viewed, page.report)),
    }
    with st.popover("Download", icon=":material/download:", disabled=disabled):
        with st.container(horizontal=True, gap="xsmall", width=400):
            for label, (name, make) in files.items():
                st.download_button(label, make, name, on_click="ignore", width=190)
        if request := visitors.request(run):
            changed = {key: value for key, value in scoring.items() if value != trace.request.settings[key]}
            st.caption("To repeat this run, unpack the zip and type in its folder:", width=400)
            st.code(command(request.adjusted(changed)), "bash", wrap_lines=True, width=400)
