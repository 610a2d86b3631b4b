"""Gathering what the tests of trust need in a run: marks on a few frames, and maps under another seed."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from semcont.core.errors import InputError
from semcont.core.task import Target
from semcont.core.trace import Trace
from semcont.engine.calls import CachedCalls
from semcont.engine.judging import Probes
from semcont.verdict import noise
from semcont.verdict.findings import Findings
from semcont.verdict.merit import correlation
from semcont.verdict.subject import is_present
from semcont.verdict.trajectory import within

MARKS = 6  # of a run, shared out among its checked frames


class Checks:
    def __init__(self, trace: Trace, calls: CachedCalls) -> None:
        self.trace, self.calls = trace, calls
        last = int(np.flatnonzero(within(trace.thetas, trace.request.settings["scoring.window"]))[-1])
        self.numbers = sorted({0, last // 2, last})  # the ends and the middle, so that no impostor is honest just once
        self._is_telling = is_present(trace.explained_odds(self.numbers)) | (not trace.terms.are_log_odds)
        self.telling = [number for number, tells in zip(self.numbers, self._is_telling, strict=True) if tells]

    def targets(self, number: int) -> tuple[Target, ...]:
        """The target that is explained on a frame, followed by its rivals."""
        scores = self.trace.log_odds[number]
        own = self.trace.explained(scores)
        return Target(own), *self.calls.model.at(self.trace.frames[number]).task.rivals(scores, own)

    @cached_property
    def _probes(self) -> list[tuple[int, Probes]]:
        numbers, trace = [self.telling[draw % len(self.telling)] for draw in range(MARKS)], self.trace
        with suppress(InputError):  # a model may give NaN on a half-hidden input, and the maps are still good
            return [
                (number, Probes(self.calls, trace.frames[number], self.targets(number), (trace.request.seed, draw)))
                for draw, number in enumerate(numbers)
            ]
        return []

    def marked(self, findings: Findings, maps: Mapping[int, Sequence[np.ndarray]]) -> Findings:
        """`maps` has, for each telling frame, the target's map and then any of its rivals'."""
        marks, points = [], []
        for number, probes in self._probes:
            marks.append(probes.mark(maps[number], signs := probes.signs()))
            points.append([probes.foretold(maps[number][:1], signs)[0], probes.effects[0]])
        return findings.with_marks(marks, np.array(points)) if marks else findings

    def with_agreement(self, maps: np.ndarray, findings: Findings) -> Findings:
        if findings.jackknife is not None:
            found = [noise.agreement(maps[number], findings.jackknife[number]) for number in self.numbers]
        elif findings.reseeded is not None:
            found = [correlation(maps[n], again) for n, again in zip(self.numbers, findings.reseeded, strict=True)]
        else:
            return findings
        return replace(findings, agreement=np.array(found)[self._is_telling])
