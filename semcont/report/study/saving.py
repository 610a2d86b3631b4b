"""The report that is saved with a study."""

from importlib.util import find_spec

from semcont.study.saved import Report


def study_report() -> Report | None:
    """None where Plotly is not installed."""
    if not find_spec("plotly"):
        return None
    from semcont.report.study.page import report

    return report
