"""Running a choice: the trial that the contest asks for next, until the time is up or nothing is left to learn."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from functools import partial
from math import inf
from pathlib import Path

from semcont.core.errors import Note
from semcont.engine.planning import Plan, unused_settings
from semcont.engine.preparing import resolved
from semcont.engine.progress import Progress
from semcont.engine.scheduler import Scheduler, open_scheduler
from semcont.engine.timing import seconds_per_pass
from semcont.engine.trial import first_readable, settled
from semcont.questions.choose import remedies
from semcont.questions.choose.attempt import Attempt
from semcont.questions.choose.augmentations import automatic
from semcont.questions.choose.candidates import Candidates
from semcont.questions.choose.clock import Clock, OutOfTime
from semcont.questions.choose.conclusion import conclude
from semcont.questions.choose.dispatch import Dispatcher, OutOfPasses
from semcont.questions.choose.question import Question
from semcont.questions.choose.record import Answer, TrialResult
from semcont.questions.choose.sample import Sample, SeriesId, try_on
from semcont.questions.choose.trials import seconds_per_map
from semcont.store.trials import TrialStore

_SAVE_EVERY = 3  # seconds
_TO_FINISH = 0.02  # of the time, kept back for the last step and the report


def first_plan(question: Question) -> Plan:
    """Of the input to load the model with."""
    inputs = question.inputs
    return first_readable(inputs, lambda name: question.plan(inputs[name]), question.modality.noun)


class Choice:
    """Iterate `steps` for as long as you like, and then take `answer`.

    The order of the trials follows from their results alone. So those that are kept in `folder` lead back to where
    an earlier choice stopped, and a choice is repeated by running as many trials.
    """

    def __init__(
        self,
        question: Question,
        folder: Path | None = None,
        device: str = "auto",
        cache: bool = True,
        scheduler: str | None = None,
        repeat: Answer | None = None,
        save: Callable[[Answer], object] = lambda answer: None,
        most_passes: int | None = None,
    ) -> None:
        self.question, self._folder, self._device, self._cache = question, folder, device, cache
        self._address, self._repeat, self._save, self._most_passes = scheduler, repeat, save, most_passes
        self.resumed = 0  # how many trials were kept from before
        self.answer: Answer | None = None
        self._saved_trials, self._next_save = 0, 0.0

    def steps(self) -> Generator[Progress[Answer], None, None]:
        first, seconds, repeat = first_plan(self.question), self.question.request.seconds, self._repeat
        # Trials share their samples through the cache, hence the scratch one.
        with open_scheduler(first, self._address, self._device, self._cache, self._folder, scratch=True) as scheduler:
            self._candidates = candidates = Candidates(self.question, *resolved(first, scheduler.model))
            self._clock = clock = Clock(inf if repeat else seconds - min(1, _TO_FINISH * seconds))
            self._prepare(scheduler)
            answer = self._conclude()
            try:
                for doing in self._trials():
                    self._save_news(answer := self.answer or answer)
                    share = candidates.trials / max(1, repeat.trials) if repeat else clock.spent / seconds
                    with clock.stopped():
                        yield Progress(min(share, 0.9999), f"{scheduler.status}{doing}", answer)
                    clock.check()
            except OutOfTime:
                pass
            except OutOfPasses:
                words = f"It stopped early: this server lets one job run the model {self._most_passes:,} times."
                self._notes.append(Note(words, "too_many_passes"))
        candidates.check_any_ran()
        yield Progress(1, "Done", self._conclude())

    def _save_news(self, answer: Answer) -> None:
        if answer.trials > self._saved_trials and self._clock.spent > self._next_save:
            self._save(answer)
            self._saved_trials, self._next_save = answer.trials, self._clock.spent + _SAVE_EVERY

    def _prepare(self, scheduler: Scheduler) -> None:
        asked, model = self.question, scheduler.model
        self._model = model
        self._sample = sample = Sample(asked, model.form, partial(try_on, model))
        groups = [*(asked.request.variations or automatic(asked.modality)), "choose"]
        self._notes = [
            *model.notes,
            *asked.modality.check_feeding(model, sample.first_frames, asked.options.settings, asked.choosing.check),
            *asked.notes,
            *self._candidates.cautions(),
            *unused_settings(asked.options, asked.explainers.values(), groups, "choice"),
        ]
        self._fingerprints = {"model": model.digest, "pictures": sample.fingerprint}
        for part, before in self._repeat.fingerprints.items() if self._repeat else ():
            if self._fingerprints.get(part) != before:
                self._notes.append(Note(f"The saved answer was made with other {part} files.", f"other_{part}"))
        options = settled(asked.options, model)
        self._settled = replace(asked, options=options)
        # The settings of the choice itself, such as the number of inputs, change no trial.
        lasting = {name: value for name, value in options.settings.items() if not name.startswith("choose.")}
        store = TrialStore(self._folder, replace(options, settings=lasting), model)
        self._dispatcher = Dispatcher(self._settled, sample, scheduler, store, self._most_passes)
        self._seconds_per_pass = seconds_per_pass(model, asked.modality, sample.first_frames[0])
        scheduler.model = model.watched(self._clock.check)

    def _conclude(self) -> Answer:
        self.answer = conclude(
            self._settled,
            self._candidates,
            self._sample,
            notes=self._notes,
            fingerprints=self._fingerprints,
            seconds=self._clock.spent,
            seconds_per_pass=self._seconds_per_pass,
            settled={"model.precision": "float32"} if self._dispatcher.in_float32 else {},
        )
        return self.answer

    def _trials(self) -> Iterator[str]:
        """Yields what it is doing."""
        candidates, sample = self._candidates, self._sample
        while not (self._repeat and candidates.trials >= self._repeat.trials):
            if (attempt := candidates.contest(sample.series).next()) is None:
                return
            series = sample.series[len(attempt.trials)]
            if result := self._dispatcher.kept(attempt, series):
                self.resumed += 1
            else:
                self._conclude()
                result = yield from self._new(attempt, series)
            if result:
                attempt.trials.append(result)
                attempt.seconds_per_input = result.seconds_per_input
                if result.needed_float32:
                    self._stop_rounding()
            candidates.try_remedies(sample.series, self._remedy)

    def _new(self, attempt: Attempt, series: SeriesId) -> Generator[str, None, TrialResult | None]:
        """None if something else was learnt first, which may change whose turn it is."""
        model = self._model.watched(self._clock.check)
        frames, pace = self._sample.first_frames, self._seconds_per_pass
        yield (doing := f"{attempt.explainer.title}, series {len(attempt.trials) + 1}")
        if attempt.seconds_per_input is None:
            attempt.seconds_per_input = seconds_per_map(attempt.explainer, model, self.question.modality, frames, pace)
            attempt.timed_passes = attempt.seconds_per_input / pace
            return None
        if not self._sample.confirm(series, model):
            return None
        return (yield from self._dispatcher.run(attempt, series, self._likely_next(attempt), doing))

    def _likely_next(self, attempt: Attempt) -> Iterator[tuple[Attempt, SeriesId]]:
        """The contest stays with an explainer for a while, and then turns to the cheapest that has not lost."""
        series = self._sample.series
        for one, state in [(attempt, "open"), *self._candidates.contest(series).states.items()]:
            if state in ("open", "trusted") and one.seconds_per_input is not None:
                yield from ((one, later) for later in series[len(one.trials) :])

    def _stop_rounding(self) -> None:
        """Or each later trial would be made twice too."""
        if exact := self._model.in_float32():
            words = f"{self._model.precision} made a map jump, so the model is run in float32."
            self._notes.append(Note(words, "rounding_jumped"))
            self._model, self._dispatcher.in_float32 = exact, True
            self._seconds_per_pass = seconds_per_pass(exact, self.question.modality, self._sample.first_frames[0])

    def _remedy(self, attempt: Attempt) -> dict[str, object] | None:
        fixed, ignored = self.question.options.settings, self.question.modality.ignored_settings
        return remedies.next_settings(attempt, self._model, fixed, self._sample.first_frames[0], ignored)
