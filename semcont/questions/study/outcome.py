"""One series, run and boiled down to its scores. No map is kept, so memory does not grow with the study."""

import logging
from collections.abc import Generator
from dataclasses import astuple
from typing import Any

from semcont.core.errors import InputError, Note, brief
from semcont.core.model import Model
from semcont.core.request import Request
from semcont.engine.catalogue import catalogue
from semcont.engine.planning import plan
from semcont.engine.running import Run
from semcont.engine.scoring import score

log = logging.getLogger(__name__)
# As JSON. A series that could not be run has only `error`.
Outcome = dict[str, Any]


def failure(message: str) -> Outcome:
    return {"error": message}


def _is_about_others(note: str, request: Request) -> bool:
    """One variation's setting has no effect on the others' series, and that is no news."""
    groups = {key.split(".")[0] for key in note.settings} if isinstance(note, Note) else set()
    return bool(groups) and groups <= catalogue(request.modality).variations.keys() - {request.variation}


def compute(classifier: Model, request: Request, cache: bool) -> Generator[float, None, Outcome]:
    """Yields the share that is done, a frame at a time."""
    try:
        for progress in Run(plan(request), classifier, cache).steps():
            yield progress.share
        trace = progress.result
        if not trace.maps:
            return failure(" ".join(trace.failures.values()))
        scores = score(trace)
    except InputError as error:
        return failure(str(error))
    except Exception as error:
        log.debug("A series failed", exc_info=error)
        return failure(f"It failed unexpectedly ({brief(error)}).")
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
        "warnings": [note for note in trace.warnings if not _is_about_others(note, request)],
        "device": trace.device,
        "correlations": [list(astuple(row)) for row in scores.correlations],
    }
