"""A study's trial: all its explainers on one series, boiled down to their scores."""

from dataclasses import astuple, replace

from semcont.core.cache import Cache
from semcont.core.model import Model
from semcont.core.request import Request
from semcont.engine.planning import plan
from semcont.engine.running import Run
from semcont.engine.scoring import score
from semcont.engine.trial import Steps, failed


def score_series(request: Request, model: Model, cache: Cache | None) -> Steps:
    # The plan's notes are on unused settings, which are noted once for the whole study.
    run = Run(replace(plan(request), notes=()), model, cache or False)
    for progress in run.steps():
        yield progress.share
    trace = run.trace
    if not trace.maps:
        return failed(" ".join(trace.failures.values()))
    scores = score(trace)
    assert scores.controls
    edges = scores.controls.correlation
    return {
        "target": trace.target,
        "predicted": int(trace.predicted[-1]) if trace.task.has_classes else None,
        "confidence" if trace.terms.are_log_odds else "values": trace.outputs[[0, -1]].tolist(),
        "changes_class": trace.changes_class,
        "verdicts": {name: verdict.label for name, verdict in scores.verdicts.items()},
        "trusted": {name: verdict.trusted for name, verdict in scores.verdicts.items()},
        "edges": {
            driver: edges(next(iter(scores.controls)), driver=driver).value for driver in ("theta", "confidence")
        },
        "failures": trace.failures,
        "warnings": trace.warnings,
        "device": trace.device,
        "correlations": [list(astuple(row)) for row in scores.correlations],
    }
