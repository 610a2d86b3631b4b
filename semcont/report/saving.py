"""The reports that are saved with a run and a study. There are none where Plotly is not installed."""

import os
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from semcont.core.trace import Trace
from semcont.storage import saved


def _report(module: str) -> Callable[..., str] | None:
    return import_module(module).report if find_spec("plotly") else None


def run_report() -> saved.Report | None:
    return _report("semcont.report.page")


def study_report() -> Callable[..., str] | None:
    return _report("semcont.report.study.page")


def save(trace: Trace, folder: str | os.PathLike) -> None:
    """Write run.json, trace.npz, correlations.csv and, where Plotly is installed, report.html."""
    saved.save(trace, Path(folder).expanduser(), run_report())
