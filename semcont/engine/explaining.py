"""One explainer's part of a run: its maps along the series, and then the evidence for its verdict."""

import logging
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from semcont.core.errors import Declined, Note, brief
from semcont.core.estimate import Estimate
from semcont.core.explainer import Explainer, Perturbing
from semcont.core.memory import release
from semcont.core.series import Series
from semcont.core.task import Target
from semcont.engine.bisecting import bisect, points_of
from semcont.engine.calls import CachedCalls, MapRequest
from semcont.engine.checks import Checks
from semcont.engine.following import outline_on
from semcont.engine.planning import Plan
from semcont.engine.rounding import jump_is_rounding, label_is_near, trust_is_near
from semcont.engine.scoring import course_of
from semcont.explainers.sampling import COUNTS, Sampling
from semcont.verdict.explanations import Explanations
from semcont.verdict.findings import Findings
from semcont.verdict.label import FEWEST_STEPS, Reading
from semcont.verdict.verdict import reading_of

log = logging.getLogger(__name__)
_WORTH_TRYING = 1.5  # times the most samples. A verdict that needs more would be left open after all of them


class DraftMaps(NamedTuple):
    explainer: Explainer
    maps: np.ndarray
    findings: Findings


class ExplainerRun:
    """Iterate `steps`, which yields before each map with what it is doing. Then the attributes hold the results."""

    def __init__(self, explainer: Explainer, series: Series, checks: Checks, plan: Plan) -> None:
        self.asked, self.series, self.checks, self.evidence = explainer, series, checks, plan.evidence
        self._room = plan.room_to_bisect(checks.calls.model.form, len(series.frames))
        self.trace, self.calls, self.seed = checks.trace, checks.calls, checks.trace.request.seed
        self.repeats: list[np.ndarray] = []
        self.notes: list[Note] = []
        self.draft: DraftMaps | None = None  # the last maps that were made for the whole series
        self._begin(explainer)

    def _begin(self, explainer: Explainer) -> None:
        release()
        self.explainer = explainer  # with the number of samples that it has now
        self.maps = np.empty((len(self.series.frames), *self.calls.modality.map_shape(self.series.frames[0])))
        self.findings = Findings(checked=np.array(self.checks.numbers))
        self._explain = self.calls.explaining(explainer)
        self._other_classes: dict[int, list[np.ndarray]] = {}  # their maps, by checked frame

    @property
    def has_first_look(self) -> bool:
        asked = self.asked
        return isinstance(asked, Sampling) and asked.refines and asked.count >= 3 * asked.preview_count

    def first_look(self) -> Iterator[str]:
        """Rough maps, from samples that the final ones use too."""
        assert isinstance(self.asked, Sampling)
        self._begin(self.asked.with_count(self.asked.preview_count))
        with suppress(Exception):  # too few samples for its segments, or a failure that `steps` will meet and report
            yield from self._along_the_series()

    def steps(self) -> Iterator[str]:
        """Raises only if the series' own maps cannot be had. Evidence that fails leaves a note."""
        yield from self._with_its_label()
        model = self.calls.model.in_float32() if isinstance(self.asked, Sampling) else None
        exact = replace(self.calls, model=model) if model else None
        rounded, near = self.calls.model.precision, "its verdict lay near a threshold"
        if exact and self._jump_is_rounding(exact):
            yield from self._again(exact, f"{rounded} made them jump", "rounding_jumped")
        elif exact and label_is_near(self._reading()):
            yield from self._again(exact, near, "rounding_near")
        else:
            yield from self._evidence()
            if exact and trust_is_near(self.findings):
                yield from self._again(exact, near, "rounding_near")

    def _again(self, exact: CachedCalls, why: str, code: str) -> Iterator[str]:
        self.calls, self.notes = exact, []
        yield from self._with_its_label()
        self.notes.append(Note(f"{self.asked.title}'s maps were made again in float32, since {why}.", code))
        yield from self._evidence()

    def _evidence(self) -> Iterator[str]:
        yield from self._gather(self._other_seeds)
        yield from self._gather(self._trust)

    def _with_its_label(self) -> Iterator[str]:
        if isinstance(self.asked, Sampling) and self.asked.is_automatic:
            yield from self._until_settled(self.asked)
        else:
            self._begin(self.asked)
            yield from self._along_the_series()
            yield from self._gather(self._between_frames)

    def _reading(self) -> Reading:
        one = Explanations(self.maps, points_of(self.trace, self.maps, self.findings), findings=self.findings)
        return reading_of(one, course_of(self.trace))

    def _jump_is_rounding(self, exact: CachedCalls) -> bool:
        assert isinstance(self.explainer, Sampling)
        if not (jumps := self._reading().steps.jumps):
            return False
        jump, render = jumps[0], self.series.render
        frames = map(render, jump["thetas"]) if render else self.trace.frames[jump["frame"] - 1 : jump["frame"] + 1]
        after = self._request(min(jump["frame"], len(self.maps) - 1), self.seed)
        witness = [after._replace(frame=frame) for frame in frames]
        return jump_is_rounding(self.calls, exact, self.explainer, witness)

    def _gather(self, part: Callable[[], Iterator[str]]) -> Iterator[str]:
        try:
            yield from part()
        except Exception as error:
            log.debug("Evidence for %s failed", self.explainer.title, exc_info=error)
            words = f"Some evidence for {self.explainer.title}'s verdict is missing: {brief(error)}."
            self.notes.append(Note(words, "evidence_failed"))

    def _until_settled(self, asked: Sampling) -> Iterator[str]:
        """Raises the number of samples until the verdict is settled. All frames always get the same number."""
        for count in COUNTS:
            self._begin(asked.with_count(count))
            self.notes, is_last = [], count == COUNTS[-1]
            try:
                yield from self._along_the_series()
            except Declined:  # too few for its segments
                if is_last:
                    raise
                continue
            if not is_last and (
                self._agreement() < asked.min_agreement or self._wants_more(count, only_if_untold=True)
            ):
                continue
            yield from self._gather(self._between_frames)
            if not self._wants_more(count):
                return

    def _agreement(self) -> float:
        """The correlation between two seeds' maps, on the frames that trust is tested on."""
        found = self.checks.with_agreement(self.maps, self.findings).agreement
        return 0 if found is None else found.mean()

    def _wants_more(self, count: int, only_if_untold: bool = False) -> bool:
        """Whether more samples may settle the label. Before bisection, only `cannot tell` is sure to need them."""
        reading = self._reading()
        if reading.more_samples is None or (only_if_untold and reading.label != "cannot tell"):
            return False
        return reading.more_samples * count <= _WORTH_TRYING * COUNTS[-1]

    def _request(self, number: int, seed: int, every_class: bool = False) -> MapRequest:
        trace = self.trace
        targets = self.checks.targets(number) if every_class else (Target(trace.explained(trace.log_odds[number])),)
        return MapRequest(trace.frames[number], targets, seed)

    def _along_the_series(self) -> Iterator[str]:
        count = len(self.maps)
        # For an explainer that hides things, other classes come with the same passes.
        free = self.checks.telling if isinstance(self.explainer, Perturbing) and self.evidence.deletion else []
        results = self.calls.estimates(self.explainer, [self._request(n, self.seed, n in free) for n in range(count)])
        jackknives = []
        for number in range(count):
            yield f"frame {number + 1} of {count}"
            own, *others = next(results)
            self.maps[number] = own.map
            jackknives.append(own.jackknife)
            if others:
                self._other_classes[number] = [other.map for other in others]
        if all(jackknife.size for jackknife in jackknives):
            self.findings = replace(self.findings, jackknife=np.array(jackknives))
        self.draft = DraftMaps(self.explainer, self.maps, self.findings)

    def _maps(self, requests: Sequence[MapRequest], doing: str) -> Generator[str, None, list[np.ndarray]]:
        found = []
        for request in requests:
            yield doing
            found.append(self._explain(request)[0].map)
        return found

    def _other_seeds(self) -> Iterator[str]:
        if not self.explainer.random:
            self.findings = replace(self.findings, agreement=np.ones(1))
            return
        seeds = range(self.seed + 1, self.seed + 1 + self.evidence.repeats(self.explainer))
        self.repeats = yield from self._maps([self._request(0, seed) for seed in seeds], "noise floor")
        if self.findings.jackknife is None and self.evidence.seeds != 0:
            requests = [self._request(number, self.seed + 1) for number in self.checks.numbers]
            self.repeats = self.repeats or (yield from self._maps(requests[:1], "noise floor"))
            later = yield from self._maps(requests[1:], "noise floor")
            self.findings = replace(self.findings, reseeded=np.array([self.repeats[0], *later]))
        self.findings = self.checks.with_agreement(self.maps, self.findings)

    def _between_frames(self) -> Iterator[str]:
        render = self.series.render
        usual, most = (min(self._room, count) for count in self.evidence.added_frames(self.explainer))
        if render is None or most <= 0 or len(self.maps) <= FEWEST_STEPS or self.trace.unseen:
            return

        added = []

        def probe(theta: float) -> tuple[np.ndarray, np.ndarray, Estimate]:
            frame = render(theta)
            odds = self.calls.model.scores(frame[None])[0]
            added.append(outline_on(self.calls.model, frame, self.trace.target))
            return frame, odds, self._explain(MapRequest(frame, (Target(self.trace.explained(odds)),), self.seed))[0]

        self.findings = yield from bisect(self.trace, self.maps, self.findings, probe, usual, most)
        if self.trace.outlines is not None:
            outlines = np.array(added, np.int8).reshape(-1, *self.maps.shape[1:])
            self.findings = replace(self.findings, outlines=outlines[: len(np.asarray(self.findings.thetas))])

    def _trust(self) -> Iterator[str]:
        if not self.evidence.deletion:
            return
        yield "tests of trust"
        # First by itself, since an explainer that serves only one class can still be found unfaithful.
        own = {number: [self.maps[number]] for number in self.checks.telling}
        self.findings = self.checks.marked(self.findings, own)
        for number in own:
            if number not in self._other_classes:
                frame, (_, *others), seed = self._request(number, self.seed, every_class=True)
                requests = [MapRequest(frame, (other,), seed) for other in others]
                self._other_classes[number] = yield from self._maps(requests, "tests of trust")
        self.findings = self.checks.marked(self.findings, {n: own[n] + self._other_classes[n] for n in own})
