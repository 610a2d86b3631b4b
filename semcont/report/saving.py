"""Saving a run with its report."""

import os
from importlib.util import find_spec
from pathlib import Path

from semcont.core.trace import Trace
from semcont.storage import saved


def run_report() -> saved.Report | None:
    """None where Plotly is not installed."""
    if not find_spec("plotly"):
        return None
    from semcont.report.page import report

    return report


def save(trace: Trace, folder: str | os.PathLike) -> None:
    """Write run.json, trace.npz, correlations.csv and, where Plotly is installed, report.html."""
    saved.save(trace, Path(folder).expanduser(), run_report())
