"""Do similar inputs get similar explanations?

Only the names in `__all__` are public. They load on first use, which keeps the command quick to start.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from semcont.errors import InputError
    from semcont.experiment import Experiment
    from semcont.explainers.explainer import Explainer
    from semcont.report.saved import load
    from semcont.report.saving import save
    from semcont.runner import run
    from semcont.scoring import score, score_arrays
    from semcont.series.variation import Variation

__all__ = ["Experiment", "Explainer", "InputError", "Variation", "load", "run", "save", "score", "score_arrays"]

_HOMES = {
    "Experiment": "experiment",
    "Explainer": "explainers.explainer",
    "InputError": "errors",
    "Variation": "series.variation",
    "load": "report.saved",
    "run": "runner",
    "save": "report.saving",
    "score": "scoring",
    "score_arrays": "scoring",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'semcont' has no attribute '{name}'")
    return getattr(import_module(f"semcont.{_HOMES[name]}"), name)
