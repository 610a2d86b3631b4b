"""What a visitor can take away. Each file is made only when it is clicked, as the run is being viewed."""

import io
import shlex
from dataclasses import replace
from functools import partial

import streamlit as st

from semcont.core.request import Request
from semcont.core.trace import Trace
from semcont.engine.catalogue import catalogue
from semcont.engine.requests import given_in
from semcont.report import page, summary
from semcont.report.exported import exported
from semcont.report.view import View
from semcont.store import packing, saved, visitors
from semcont.ui import shell
from semcont.ui.text import Files, download_menu, offered
from semcont.verdict.continuity import Continuity


def command(request: Request) -> str:
    request, private = packing.portable(request), packing.with_scans(request)
    words = ["semcont", "run"]
    typed = (
        None if catalogue(request.modality).modality.inputs_are_files else request.modality
    )  # it may begin with a dash
    for name, value in given_in(replace(request, explainers=",".join(request.explainers))).items():
        if name in ("settings", "modality"):
            continue
        values = ["YOUR_SCANS"] if name in private else value if isinstance(value, list) else [value]
        words += [f"--{name}={value}"] if name == typed else [f"--{name}", *map(str, values)]
    for key, value in request.settings.items():
        words += ["--set", f"{key}={'YOUR_SCANS' if key in private else value}"]
    return shlex.join([*words, "--out", "out"])


def menu(run: str, trace: Trace, scores: Continuity, view: View, disabled: bool) -> None:
    scoring = view.scoring(trace).flat()
    viewed = replace(trace, request=trace.request.adjusted(scoring))
    title = visitors.title(shell.visitor(), run) or summary.headline(trace.request).partition(", with")[0]

    def figure(kind: str) -> bytes:
        from semcont.report import figures  # matplotlib's figures take a while to load

        return figures.animation(trace, view) if kind == "gif" else figures.slide(trace, scores, kind, view)

    def report(*_: object) -> str:
        return page.report(trace, scores, view=view)

    def arrays() -> bytes:
        buffer = io.BytesIO()
        saved.write_arrays(trace, buffer)
        return buffer.getvalue()

    files: Files = {
        "Report (HTML)": ("report.html", report),
        **offered(exported(trace, scores, view)),
        "Slide (PNG)": ("slide.png", partial(figure, "png")),
        "Slide (PDF)": ("slide.pdf", partial(figure, "pdf")),
        "Animation (GIF)": ("series.gif", partial(figure, "gif")),
        "Correlations (CSV)": (
            f"correlations-{scoring['scoring.normalisation']}.csv",
            lambda: saved.correlations_csv(scores),
        ),
        "Raw maps (NumPy)": ("trace.npz", arrays),
        "The whole run (zip)": ("run.zip", lambda: packing.pack(run, viewed, report)),
    }
    with download_menu(title, run, files, disabled):
        if request := visitors.request(run):
            changed = {key: value for key, value in scoring.items() if value != trace.request.settings[key]}
            st.caption("To repeat this run, unpack the zip and type in its folder:", width=400)
            st.code(command(request.adjusted(changed)), "bash", wrap_lines=True, width=400)
