"""Gathering what the tests of trust need: a few frames, explained for other classes and under another seed."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from semcont.core.errors import InputError
from semcont.core.task import Target
from semcont.core.trace import Trace
from semcont.engine.calls import CachedCalls
from semcont.engine.deletion import deletion_curves, two_sided_curves
from semcont.verdict import noise
from semcont.verdict.distances import is_flat
from semcont.verdict.findings import Findings
from semcont.verdict.trajectory import within
from semcont.verdict.trust import correlation, telling_frames

Maps = np.ndarray | Mapping[int, np.ndarray]  # by frame number


class Checks:
    def __init__(self, trace: Trace, calls: CachedCalls) -> None:
        self.trace, self.calls = trace, calls
        last = int(np.flatnonzero(within(trace.thetas, trace.request.settings["scoring.window"]))[-1])
        self.numbers = sorted({0, last // 2, last})  # the ends and the middle, so that no impostor is honest just once
        self.telling = telling_frames(trace.explained_odds(self.numbers), trace.terms)

    def targets(self, number: int) -> tuple[Target, ...]:
        """The target that is explained on a frame, followed by its rivals."""
        scores = self.trace.log_odds[number]
        own = self.trace.explained(scores)
        return Target(own), *self.trace.task.rivals(scores, own)

    def deletion(self, maps: Maps) -> np.ndarray | None:
        number = self.trace.checked_frame
        if not is_flat(maps[number]):
            with suppress(InputError):  # a model may give NaN on a blank input, and the maps are still good
                return self.calls.curves(
                    deletion_curves, self.trace.frames[number], maps[number], self.targets(number)[:1]
                )
        return None

    def _curves(self, number: int, values: np.ndarray) -> np.ndarray:
        return self.calls.curves(two_sided_curves, self.trace.frames[number], values, self.targets(number))

    def with_hiding(self, findings: Findings, maps: Maps) -> Findings:
        with suppress(InputError):
            return replace(findings, hiding=np.array([[self._curves(number, maps[number])] for number in self.numbers]))
        return findings

    def with_other_classes(self, findings: Findings, maps: Maps, others: Mapping[int, list[np.ndarray]]) -> Findings:
        if findings.hiding is None:
            return findings
        likeness = [[correlation(maps[number], other) for other in others[number]] for number in self.numbers]
        curves = [[self._curves(number, other) for other in others[number]] for number in self.numbers]
        return replace(findings, likeness=np.array(likeness), hiding=np.hstack([findings.hiding, np.array(curves)]))

    def of_control(self, maps: Maps) -> Findings:
        """A control never asks the model, so it has one map for every class and seed."""
        findings = self.with_hiding(Findings(checked=np.array(self.numbers)), maps)
        others = len(self.targets(0)) - 1
        hiding = None if findings.hiding is None else np.repeat(findings.hiding, 1 + others, axis=1)
        return replace(findings, hiding=hiding, likeness=np.ones((len(self.numbers), others)))

    def agreement(self, maps: np.ndarray, findings: Findings) -> np.ndarray | None:
        if findings.jackknife is not None:
            return np.array([noise.agreement(maps[number], findings.jackknife[number]) for number in self.numbers])
        if findings.reseeded is not None:
            pairs = zip(self.numbers, findings.reseeded, strict=True)
            return np.array([correlation(maps[number], again) for number, again in pairs])
        return None
