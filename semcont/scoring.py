"""Scoring a trace. It calls no model, so another normalisation or window costs nothing."""

from semcont.experiment import Scoring
from semcont.metrics.continuity import Continuity, continuity
from semcont.trace import Trace


def scoring_for(trace: Trace, normalisation: str | None = None, window: float | None = None) -> Scoring:
    changes = {"scoring.normalisation": normalisation, "scoring.window": window}
    return Scoring.parse(trace.experiment["settings"] | {k: v for k, v in changes.items() if v is not None})


def score(trace: Trace, *, normalisation: str | None = None, window: float | None = None) -> Continuity:
    """Distances, correlations and pair checks. What is not given is as in the run's `scoring.*` settings."""
    scoring = scoring_for(trace, normalisation, window)
    return continuity(
        trace.maps,
        trace.thetas,
        trace.log_odds[:, trace.target],
        window=scoring.window,
        normalisation=scoring.normalisation,
        changes_class=trace.changes_class,
    )
