"""Getting the outcome of the step that a contest asks for: from the store, or else from the scheduler."""

from collections.abc import Generator, Iterable
from dataclasses import replace

from semcont.core.errors import InputError
from semcont.engine.scheduler import Scheduler
from semcont.engine.trial import Outcome, Trial
from semcont.questions.choose.candidates import Candidate
from semcont.questions.choose.contest import Marking, Step
from semcont.questions.choose.following import SeriesTrial, request_for
from semcont.questions.choose.marking import MarkingTrial
from semcont.questions.choose.question import Question
from semcont.questions.choose.sample import Sample
from semcont.store.trials import TrialStore


class OutOfPasses(Exception):
    """The next trial would run the model more often than a shared server allows."""


class Dispatcher:
    """Idle workers are given the steps that will probably be asked for next.

    Their outcomes are held until then. So a choice sees the same trials in the same order on any number of workers.
    """

    def __init__(
        self, question: Question, sample: Sample, scheduler: Scheduler, store: TrialStore, most_passes: float | None
    ) -> None:
        self._question, self._sample, self._scheduler, self._store = question, sample, scheduler, store
        self._passes_left = most_passes
        self._submitted: dict[str, tuple[str, bool]] = {}  # each one's input, and whether it may be stored
        self._outcomes: dict[str, Outcome] = {}

    def _parts(self, step: Step) -> tuple[str, tuple[Candidate, ...]]:
        if isinstance(step, Marking):
            return self._sample.draws[step.number], step.candidates
        return self._sample.series[step.number].input, (step.candidate,)

    def _key(self, step: Step) -> str:
        """Of all that decides the trial, so that a finished one is found without making its series."""
        sample, (name, candidates) = self._sample, self._parts(step)
        if isinstance(step, Marking):
            deciding: object = step.number, [sample.snapshots[other].content for other in sample.partners(name)]
        else:
            deciding = sample.series[step.number], sample.places[name], self._question.request.variations
        return self._store.key(sample.snapshots[name], [one.explainer for one in candidates], deciding)

    def kept(self, step: Step) -> Outcome | None:
        """From an earlier choice in the same folder."""
        return self._store.get(key) if (key := self._key(step)) not in self._submitted else None

    def run(self, step: Step, likely_next: Iterable[Step], doing: str) -> Generator[str, None, Outcome]:
        """Yields `doing` while it waits."""
        key, ahead = self._submit(step), iter(likely_next)
        while key not in self._outcomes:
            yield doing
            while self._scheduler.has_room() and (other := next(ahead, None)):
                is_dropped = not isinstance(other, Marking) and other.number >= len(self._sample.series)
                if not (is_dropped or self.kept(other)):
                    self._submit(other)
            for finished, outcome in self._scheduler.poll().items():
                self._receive(finished, outcome)
        return self._outcomes[key]

    def _submit(self, step: Step) -> str:
        key, (name, candidates) = self._key(step), self._parts(step)
        if key not in self._submitted and (trial := self._trial(step, name)):
            if self._passes_left is not None:
                self._passes_left -= step.passes
                if self._passes_left < 0:
                    raise OutOfPasses
            self._submitted[key] = name, all(one.explainer.cached for one in candidates)
            self._scheduler.submit(key, trial)
        return key

    def _trial(self, step: Step, name: str) -> Trial | None:
        """None if its input turns out to have none."""
        sample, options = self._sample, self._question.options
        if isinstance(step, Marking):
            if not sample.is_readable(name):
                return None
            others = [sample.reference(other).frame for other in sample.partners(name)]
            explainers = [one.explainer for one in step.candidates]
            return Trial(
                replace(options, explainers=()),
                MarkingTrial(explainers, sample.reference(name).frame, others, step.number),
            )
        if not (case := sample.case(sample.series[step.number], self._scheduler.model)):
            return None
        one = step.candidate
        request = request_for(options, self._question.inputs[name], case, one.given, one.settings)
        return Trial(request, SeriesTrial(one.explainer, sample.reference(name)))

    def _receive(self, key: str, outcome: Outcome) -> None:
        (name, is_lasting), error = self._submitted[key], outcome.get("error")
        if error and error.code == "run_too_large":  # as every series would be
            raise InputError(error, error.code, *error.settings)
        self._outcomes[key] = outcome
        if is_lasting and not any(one["error"] for one in outcome.get("marked", ())):
            self._store.put(key, outcome, self._sample.snapshots[name])
