"""Running a choice: the trial that the contest asks for next, until the answer is firm or the time is up."""

import os
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from functools import partial
from math import inf
from pathlib import Path

from semcont.core.digests import file_digest
from semcont.core.errors import Note
from semcont.core.request import Request
from semcont.engine.input_files import is_file
from semcont.engine.planning import Plan, unused_settings
from semcont.engine.preparing import resolved
from semcont.engine.progress import Progress
from semcont.engine.scheduler import Scheduler, open_scheduler
from semcont.engine.signature import Signature
from semcont.engine.target import settled_target
from semcont.engine.timing import seconds_per_pass
from semcont.engine.trial import Outcome, first_readable, settled
from semcont.questions.choose.augmentations import automatic
from semcont.questions.choose.candidates import field, none_fits
from semcont.questions.choose.clock import Clock, OutOfTime
from semcont.questions.choose.conclusion import conclude
from semcont.questions.choose.contest import Contest, Following, Marking, Step
from semcont.questions.choose.dispatch import Dispatcher, OutOfPasses
from semcont.questions.choose.question import SECONDS, Question
from semcont.questions.choose.record import Answer, Marked, TrialResult
from semcont.questions.choose.sample import Sample, try_on
from semcont.store.trials import TrialStore

_SAVE_EVERY = 10  # seconds
_TO_FINISH = 0.02  # of the time, kept back for the last step and the report
_OTHER_RULES = Note("The saved answer was found by earlier rules, so these are other trials.", "other_rules")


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
        self._trials, self._saved_trials, self._next_save = 0, 0, 0.0
        self._share = 0.0  # of the passes that can be foreseen

    def steps(self) -> Generator[Progress[Answer], None, None]:
        first, repeat = first_plan(self.question), self._repeat
        seconds = self.question.request.seconds or SECONDS
        self._most_trials = repeat.trials if repeat and repeat.impostors is not None else inf
        # Trials share the model's answers through the cache, hence the scratch one.
        with open_scheduler(first, self._address, self._device, self._cache, self._folder, scratch=True) as scheduler:
            self._clock = clock = Clock(inf if self._most_trials < inf else seconds - min(1, _TO_FINISH * seconds))
            self._prepare(first, scheduler)
            answer = self._conclude()
            try:
                for doing in self._run():
                    self._save_news(answer := self.answer or answer)
                    share = max(self._share, clock.spent / clock.seconds)
                    with clock.stopped():
                        yield Progress(min(share, 0.9999), f"{scheduler.status}{doing}", answer)
                    clock.check()
            except OutOfTime:
                pass
            except OutOfPasses:
                words = f"It stopped early: this server lets one job run the model {self._most_passes:,} times."
                self._notes.append(Note(words, "too_many_passes"))
        if all(one.error for one in self._candidates):
            raise none_fits([*self._declined.values(), *dict.fromkeys(str(one.error) for one in self._candidates)])
        yield Progress(1, "Done", self._conclude())

    def _save_news(self, answer: Answer) -> None:
        if answer.trials > self._saved_trials and self._clock.spent > self._next_save:
            self._save(answer)
            self._saved_trials, self._next_save = answer.trials, self._clock.spent + _SAVE_EVERY

    def _prepare(self, first: Plan, scheduler: Scheduler) -> None:
        asked, model = self.question, scheduler.model
        self._weights, self._signature = _weights(asked.options), Signature.of(model)
        self._sample = sample = Sample(
            asked, model.form, partial(try_on, model, settled_target(asked.options.target, model))
        )
        explainers, self._declined = resolved(first, model)
        self._candidates = field(asked, explainers, self._declined, model, sample.first_frames)
        groups = [*(asked.request.variations or automatic(asked.modality)), "choose"]
        self._notes = [
            *model.notes,
            *asked.modality.check_feeding(model, sample.first_frames, asked.options.settings, asked.choosing.check),
            *asked.notes,
            *(Note(one.caution, "explainer_caution") for one in explainers.values() if one.caution),
            *unused_settings(asked.options, asked.explainers.values(), groups, "choice"),
        ]
        if "evidence.deletion" in asked.options.settings:
            words = "The setting evidence.deletion has no effect on this choice."
            self._notes.append(Note(words, "unused_setting", "evidence.deletion"))
        if asked.request.variations:  # a mistake in those should show at once
            sample.check_variations(model)
        self._fingerprints = {"model": model.digest, "pictures": sample.fingerprint}
        if self._repeat:
            self._notes += self._differences(self._repeat)
        options = settled(asked.options, model)
        self._settled = replace(asked, options=options)
        # The settings of the choice itself, such as the number of inputs, change no trial.
        lasting = {name: value for name, value in options.settings.items() if not name.startswith("choose.")}
        store = TrialStore(self._folder, replace(options, settings=lasting), model)
        self._dispatcher = Dispatcher(self._settled, sample, scheduler, store, self._most_passes)
        self._seconds_per_pass = seconds_per_pass(model, asked.modality, sample.first_frames[0])
        self._model = scheduler.model = model.watched(self._clock.check)

    def _differences(self, before: Answer) -> Iterator[Note]:
        for part, then in before.fingerprints.items():
            if self._fingerprints.get(part) != then:
                yield Note(f"The saved answer was made with other {part} files.", f"other_{part}")
        if before.trials and before.impostors is None:
            yield _OTHER_RULES

    def _contest(self) -> Contest:
        return Contest(self._candidates, self._sample.draws, len(self._sample.series), self.question.required)

    def _conclude(self) -> Answer:
        self.answer = conclude(
            self._settled,
            self._contest(),
            self._declined,
            self._sample,
            notes=self._notes,
            seconds_per_pass=self._seconds_per_pass,
            fingerprints=self._fingerprints,
            seconds=self._clock.spent,
            trials=self._trials,
            weights=self._weights,
            signature=self._signature,
        )
        return self.answer

    def _run(self) -> Iterator[str]:
        """Yields what it is doing. With seconds to spend, it goes on after the answer is firm."""
        while self._trials < self._most_trials:
            contest = self._contest()
            steps = list(dict.fromkeys(contest.further_steps() if self.question.request.seconds else contest.steps()))
            if not steps:
                return
            if not self._exists(step := steps[0]):
                continue
            if outcome := self._dispatcher.kept(step):
                self.resumed += 1
            else:
                self._conclude()
                outcome = yield from self._dispatcher.run(step, steps[1:], self._doing(step))
            self._share += (1 - self._share) * step.passes / (1.1 * sum(one.passes for one in steps))
            self._trials += 1
            if isinstance(step, Marking):
                self._take_marks(step, outcome)
            else:
                self._take_series(step, outcome)

    def _exists(self, step: Step) -> bool:
        sample = self._sample
        if isinstance(step, Marking):
            return sample.admit(sample.draws[step.number])
        return sample.confirm(sample.series[step.number], self._model)

    def _doing(self, step: Step) -> str:
        if isinstance(step, Following):
            return f"{step.candidate.title}, series {step.number + 1}"
        first, *others = dict.fromkeys(one.title for one in step.candidates)
        return f"{first}{f' and {len(others)} more' if others else ''}, {self.question.modality.noun} {step.number + 1}"

    def _take_marks(self, step: Marking, outcome: Outcome) -> None:
        name, error = self._sample.draws[step.number], outcome.get("error")
        is_new = all(name not in self._sample.draws[: len(one.marked)] for one in self._candidates)
        if error and is_new:  # the model itself failed on it
            return self._sample.leave_out(name, error)
        for place, one in enumerate(step.candidates):
            one.add_mark(Marked(error=error) if error else Marked.model_validate(outcome["marked"][place]))

    def _take_series(self, step: Following, outcome: Outcome) -> None:
        one, case = step.candidate, self._sample.case(self._sample.series[step.number], self._model)
        found = {"trusted": None, "fault": "error", "words": outcome["error"]} if "error" in outcome else outcome
        one.set_trials([*one.trials, TrialResult.model_validate({"case": case, "settings": one.settings, **found})])
        one.take_more_samples(self.question.options.settings)


def _weights(options: Request) -> dict[str, str]:
    """Read once, just after the model was, since training may write the file again meanwhile."""
    source = options.settings.get("model.weights") or options.model
    if not (is_file(source) and os.path.isfile(source)):
        return {}
    return {os.path.basename(source): file_digest(Path(source))}
