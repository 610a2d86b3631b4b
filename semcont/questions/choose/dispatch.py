"""Getting the result of the trial that a choice asks for: from the store, or else from the scheduler."""

from collections.abc import Generator, Iterable
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from semcont.core.errors import InputError
from semcont.engine import costs
from semcont.engine.planning import plan
from semcont.engine.scheduler import Scheduler
from semcont.engine.trial import Outcome, Trial
from semcont.explainers import EXPLAINERS
from semcont.questions.choose.attempt import Attempt
from semcont.questions.choose.question import Question
from semcont.questions.choose.record import Case, TrialResult
from semcont.questions.choose.sample import Sample, SeriesId
from semcont.questions.choose.trials import TrustTest, request_for
from semcont.store.trials import TrialStore


class OutOfPasses(Exception):
    """The next trial would run the model more often than a shared server allows."""


class Dispatcher:
    """Idle workers are given the trials that will probably be asked for next.

    Their results are held until then. So a choice sees the same trials in the same order on any number of workers.
    """

    def __init__(
        self, question: Question, sample: Sample, scheduler: Scheduler, store: TrialStore, most_passes: int | None
    ) -> None:
        self._question, self._sample, self._scheduler, self._store = question, sample, scheduler, store
        self._passes_left = most_passes
        self.in_float32 = False  # for all trials from now on
        self._submitted: dict[str, tuple[Attempt, Case]] = {}
        self._results: dict[str, TrialResult] = {}

    def _key(self, attempt: Attempt, series: SeriesId) -> str:
        """Of all that decides the series, so that a finished trial is found without making it."""
        deciding = (series, self._sample.places[series.input], self._question.request.variations)
        snapshot = self._sample.snapshots[series.input]
        return self._store.key(snapshot, [attempt.explainer], attempt.settings, deciding, self.in_float32)

    def kept(self, attempt: Attempt, series: SeriesId) -> TrialResult | None:
        """From an earlier choice in the same folder."""
        if attempt.explainer.cached and (key := self._key(attempt, series)) not in self._submitted:
            with suppress(ValidationError):
                return TrialResult.model_validate(self._store.get(key))
        return None

    def run(
        self, attempt: Attempt, series: SeriesId, likely_next: Iterable[tuple[Attempt, SeriesId]], doing: str
    ) -> Generator[str, None, TrialResult]:
        """Yields `doing` while it waits."""
        key, ahead = self._submit(attempt, series), iter(likely_next)
        while key not in self._results:
            yield doing
            while self._scheduler.has_room() and (other := next(ahead, None)):
                if not self.kept(*other):
                    self._submit(*other)
            for finished, outcome in self._scheduler.poll().items():
                self._receive(finished, outcome)
        return self._results[key]

    def _submit(self, attempt: Attempt, series: SeriesId) -> str:
        key, question, sample = self._key(attempt, series), self._question, self._sample
        if key not in self._submitted and (case := sample.case(series, self._scheduler.model)):
            source = question.inputs[series.input]
            request = request_for(question.options, source, case, attempt.given, attempt.settings)
            if self._passes_left is not None:
                self._passes_left -= costs.total_passes(plan(request))
                if self._passes_left < 0:
                    raise OutOfPasses
            others = [] if isinstance(attempt.explainer, EXPLAINERS) else sample.first_frames
            test = TrustTest(attempt.explainer, sample.reference(series.input), others, self.in_float32)
            self._submitted[key] = attempt, case
            self._scheduler.submit(key, Trial(request, test))
        return key

    def _receive(self, key: str, outcome: Outcome) -> None:
        attempt, case = self._submitted[key]
        fields: dict[str, Any] = {"settings": attempt.settings, "seconds_per_input": attempt.seconds_per_input}
        if error := outcome.get("error"):
            if error.code == "run_too_large":  # as every series would be
                raise InputError(error, error.code, *error.settings)
            self._results[key] = TrialResult(case=case, trusted=None, fault="error", words=error, **fields)
            return
        self._results[key] = result = TrialResult(case=case, **outcome, **fields)
        if attempt.explainer.cached:
            self._store.put(key, result.model_dump(mode="json"), self._sample.snapshots[case.picture])
