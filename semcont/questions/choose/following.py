"""A choice's second kind of trial: one candidate along one series, boiled down to whether it is steady, and why not."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from semcont.core.cache import Cache
from semcont.core.explainer import Explainer
from semcont.core.model import Model
from semcont.core.preprocessing import Form
from semcont.core.request import Request
from semcont.core.series import Series
from semcont.core.sources import Source
from semcont.core.trace import Trace
from semcont.core.variation import Reference
from semcont.engine.bisecting import drawing_at, points_of
from semcont.engine.planning import plan
from semcont.engine.running import Run
from semcont.engine.scoring import verdicts_of
from semcont.engine.settings import Evidence
from semcont.engine.trial import Outcome, TrialSteps, failed
from semcont.questions.choose.record import Case, Fault, Panel
from semcont.verdict.label import CLEAR_OF_NOISE, FAVOURABLE
from semcont.verdict.recommendation import FREE
from semcont.verdict.verdict import Verdict


class _AlreadyRead(Source):
    """A series from an input that has been read already."""

    def __init__(self, source: Source, reference: Reference) -> None:
        self._reference = reference
        self.groups, self.variation, self.steps = source.groups, source.variation, source.steps

    def series(self, form: Form) -> Series:
        assert self.variation
        return self.variation.series(self._reference, self.steps)


class _ForAContest(Evidence):
    def added_frames(self, explainer: Explainer) -> tuple[int, int]:
        """A map that is not free is bisected only where it may be `not continuous`, since nothing else decides."""
        usual, most = super().added_frames(explainer)
        return usual if explainer.cost <= FREE else 0, most


def request_for(options: Request, source: Any, case: Case, explainer: Any, settings: dict[str, Any]) -> Request:
    """The run that is this one trial."""
    varied = options.adjusted(case.settings | settings)
    return replace(varied, input=source, variation=case.variation, explainers=[explainer])


@dataclass(frozen=True)
class SeriesTrial:
    """What a `Trial` evaluates. Its outcome holds fields of a `TrialResult`."""

    explainer: Explainer
    reference: Reference  # the request's input, so that it is decoded once for all its trials

    def __call__(self, request: Request, model: Model, cache: Cache | None) -> TrialSteps:
        name, planned = self.explainer.name, plan(request)
        planned = replace(
            planned,
            source=_AlreadyRead(planned.source, self.reference),
            explainers={name: self.explainer},
            evidence=_ForAContest(**dict(planned.evidence) | {"deletion": False}),  # it has its marks
        )
        run = Run(planned, model, cache or False, controls=False)
        for progress in run.steps():
            yield progress.share
        if name not in run.trace.maps:
            return failed(run.trace.failures[name])
        verdict, scene = verdicts_of(run.trace)[name], run.trace.scene
        is_open = (
            self.explainer.cost > FREE and verdict.label == "continuous" and "partly continuous" in verdict.between
        )
        found = {
            "label": "partly continuous" if is_open else verdict.label,
            "agreement": verdict.tests["repeatable"]["value"],
            "on_subject": " ".join(filter(None, [verdict.on_subject, scene.finding if scene else None])) or None,
        }
        return found | _gravest_fault(name, verdict, run.trace)


def _gravest_fault(name: str, verdict: Verdict, trace: Trace) -> Outcome:
    def found(trusted: bool | None, fault: Fault, words: str, gravity: float, thetas: list[float]) -> Outcome:
        points = [one for one in points_of(trace, trace.maps[name], trace.findings[name]) if one.theta in thetas]
        panels = [Panel.of(drawing_at(trace, trace.findings[name], one), f"\u03b8 = {one.theta:.4g}") for one in points]
        shown = [one.model_dump(mode="json") for one in panels]
        return {"trusted": trusted, "fault": fault, "words": words, "gravity": gravity, "panels": shown}

    # Noise makes a map unsteady too, and more samples cure both.
    if (test := verdict.tests["repeatable"])["passed"] is False:
        return found(False, "repeatable", test["words"], 1 - (test["value"] or 0), [0])
    if verdict.label in FAVOURABLE:
        return {"trusted": test["passed"]}
    if verdict.label == "cannot tell":
        is_noisy = verdict.over_noise is not None and verdict.over_noise < CLEAR_OF_NOISE
        first = verdict.sentence.split(". ")[0].rstrip(".")
        return found(None, "noise" if is_noisy else "untold", first[0].lower() + first[1:], 0, [])
    if verdict.jumps and (jump := verdict.jumps[0])["size"] >= (verdict.fall_back or 0):
        words = f"its map jumps by {min(1, jump['size']):.0%} of its whole change {_where(trace, jump['thetas'])}"
        return found(False, "jump", words, jump["size"], jump["thetas"])
    along = trace.thetas[np.linspace(0, len(trace.thetas) - 1, 4).round().astype(int)].tolist()
    words = f"its map wanders off, and comes back by {verdict.fall_back:.0%} of its whole change"
    return found(False, "fall_back", words, verdict.fall_back or 0, along)


def _where(trace: Trace, thetas: list[float]) -> str:
    variation, step = str(trace.request.variation), abs(thetas[1] - thetas[0])
    if trace.by_edits:
        return "where the model's own change does not account for it"
    if (kind := trace.modality.variations.get(variation)) and kind.moves:
        return f"when a {trace.modality.noun} is {kind.moves.format(step)}"
    return f"within {step / abs(trace.thetas[-1]):.1%} of the {variation}"
