"""Running trials, one after the other, until the time is up or nothing is left to learn."""

import tempfile
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from math import inf
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from semcont.core.cache import Cache
from semcont.core.digests import key
from semcont.core.errors import InputError, Note
from semcont.core.model import Model
from semcont.engine.catalogue import version_of
from semcont.engine.inputs import sample
from semcont.engine.planning import Plan
from semcont.engine.preparing import resolved
from semcont.engine.progress import Progress
from semcont.questions.choose import remedies
from semcont.questions.choose.augmentations import automatic
from semcont.questions.choose.candidates import Candidates
from semcont.questions.choose.clock import Clock, OutOfTime
from semcont.questions.choose.conclusion import conclude
from semcont.questions.choose.deck import Card, Deck, try_on
from semcont.questions.choose.question import Question
from semcont.questions.choose.record import Answer, Trial
from semcont.questions.choose.standing import Attempt
from semcont.questions.choose.trials import Bench, seconds_per_pass
from semcont.questions.study import finished
from semcont.questions.study.keys import shared_key, written_out

_TRIAL_VERSION = 2  # raise it when the same inputs give another trial
_SAVE_EVERY = 3  # seconds
_TO_FINISH = 0.02  # of the time, kept back for the last step and the report


def first_readable(question: Question) -> Plan:
    """The plan to load the model with. One that takes any size runs at the size of this input."""
    problems = []
    for name, source in question.pictures.items():
        try:
            found = question.plan(source)
            found.source.hint()
        except (InputError, OSError) as error:
            problems.append(f"{name}: {error}")
        else:
            return replace(found, others=sample(source, question.pictures.values()))
    raise InputError(f"No {question.modality.noun} could be read. {problems[0]}", "no_picture")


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
        repeat: Answer | None = None,
        save: Callable[[Answer], object] = lambda answer: None,
    ) -> None:
        self.question, self._folder, self._device, self._cache = question, folder, device, cache
        self._repeat, self._save = repeat, save
        self.resumed = 0  # how many trials were kept from before
        self._saved_trials, self._next_save = 0, 0.0
        self.answer: Answer | None = None
        self._settled: dict[str, object] = {}  # settings of the model that were changed on the way

    def steps(self) -> Generator[Progress[Any], None, None]:
        first = first_readable(self.question)
        model = first.load_model(self._device)
        candidates = Candidates(self.question, *resolved(first, model))
        seconds = self.question.request.seconds
        self._clock = clock = Clock(inf if self._repeat else seconds - min(1, _TO_FINISH * seconds))
        with ExitStack() as stack:
            # Trials share their samples through the cache, so there is always one.
            cache = Cache(None if self._cache else Path(stack.enter_context(tempfile.TemporaryDirectory())))
            self._begin(model, candidates, cache)
            with suppress(OutOfTime):
                for doing in self._trials():
                    self._save_news()
                    share = candidates.trials / max(1, self._repeat.trials) if self._repeat else clock.spent / seconds
                    with clock.stopped():
                        yield Progress(min(share, 0.9999), doing, self.answer)
        candidates.check_any_ran()
        self._conclude()
        yield Progress(1, "Done", self.answer)

    def _save_news(self) -> None:
        answer, spent = self.answer, self._clock.spent
        if answer and answer.trials > self._saved_trials and spent > self._next_save:
            self._save(answer)
            self._saved_trials, self._next_save = answer.trials, spent + _SAVE_EVERY

    def _begin(self, model: Model, candidates: Candidates, cache: Cache) -> None:
        question, self._candidates = self.question, candidates
        self._deck = deck = Deck(question, model.form, partial(try_on, model))
        fed = question.modality.check_feeding(
            model, deck.first_frames(), question.options.settings, question.choosing.check
        )
        self._notes = [*model.notes, *fed, *question.notes, *candidates.cautions(), *self._unused_settings()]
        self._options = options = written_out(question.options, model)
        self._fingerprints = {"model": model.digest, "pictures": deck.fingerprint}
        for part, before in self._repeat.fingerprints.items() if self._repeat else ():
            if self._fingerprints.get(part) != before:
                self._notes.append(Note(f"The saved answer was made with other {part} files.", f"other_{part}"))
        # Other candidates, or more pictures, change no trial.
        lasting = {name: value for name, value in options.settings.items() if not name.startswith("choose.")}
        self._shared = shared_key(replace(options, explainers=(), settings=lasting), model, ())
        self._use(model, cache)
        self._conclude()

    def _use(self, model: Model, cache: Cache) -> None:
        pace = seconds_per_pass(model.uncached(), self._deck.first_frames()[0])
        watched = model.watched(self._clock.check)
        self._model, self._bench = model, Bench(self._options, self.question.pictures, self._deck, watched, cache, pace)

    def _stop_rounding(self) -> None:
        """Or each later trial would be made twice too."""
        if exact := self._model.in_float32():
            words = f"{self._model.precision} made a map jump, so the model is run in float32."
            self._notes.append(Note(words, "rounding_jumped"))
            self._settled["model.precision"] = "float32"
            self._use(exact, self._bench.cache)

    def _unused_settings(self) -> Iterator[Note]:
        question = self.question
        used = {"model", "labels", question.options.modality, "explain", "evidence", "scoring", "choose"}
        used |= {
            *(question.request.variations or automatic(question.modality)),
            *(one.prefix() for one in question.explainers.values()),
        }
        for name in question.options.settings:
            if name.split(".")[0] not in used and not question.options.preset:
                yield Note(f"The setting {name} has no effect on this choice.", "unused_setting", name)

    def _conclude(self) -> None:
        self.answer = conclude(
            replace(self.question, options=self._options),
            self._candidates,
            self._deck,
            notes=self._notes,
            fingerprints=self._fingerprints,
            seconds=self._clock.spent,
            seconds_per_pass=self._bench.seconds_per_pass,
            settled=self._settled,
        )

    def _trials(self) -> Iterator[str]:
        candidates, deck = self._candidates, self._deck
        while not (self._repeat and candidates.trials >= self._repeat.trials):
            attempt = candidates.contest(deck.cards).next()
            if attempt is None:
                return
            card = deck.cards[len(attempt.trials)]
            trial = self._kept(attempt, card)
            if is_new := trial is None:
                self._conclude()
                trial = yield from self._new(attempt, card)
            if trial:
                self.resumed += not is_new
                attempt.trials.append(trial)
                attempt.seconds_per_input = trial.seconds_per_input
                if trial.needed_float32:
                    self._stop_rounding()
            candidates.try_remedies(deck.cards, self._remedy)

    def _remedy(self, attempt: Attempt) -> dict[str, object] | None:
        frame = self._deck.first_frames()[0]
        return remedies.next_settings(
            attempt, self._model, self.question.options.settings, frame, self.question.modality.ignored_settings
        )

    def _name(self, attempt: Attempt, card: Card) -> str:
        explainer = attempt.explainer
        identity = (attempt.name, attempt.settings, explainer.flat(), version_of(explainer))
        return key(self._shared, self._deck.key(card), identity, self._settled, _TRIAL_VERSION)[:32]

    def _kept(self, attempt: Attempt, card: Card) -> Trial | None:
        if self._folder and attempt.explainer.cached:
            with suppress(ValidationError):
                return Trial.model_validate(finished.kept(self._folder, self._name(attempt, card)))
        return None

    def _new(self, attempt: Attempt, card: Card) -> Generator[str, None, Trial | None]:
        """None if something else was learnt first, which may change whose turn it is."""
        bench, clock = self._bench, self._clock
        where = f"{attempt.explainer.title}, series {len(attempt.trials) + 1}"
        yield where
        clock.check()
        if attempt.seconds_per_input is None:
            attempt.seconds_per_input = bench.seconds_per_input(attempt)
            attempt.timed_passes = attempt.seconds_per_input / bench.seconds_per_pass
            return None
        case = self._deck.case(card, bench.model)
        if case is None:
            return None
        began, steps = clock.spent, bench.trial(attempt, case)
        try:
            while True:
                next(steps)
                yield where
                clock.check()
        except StopIteration as end:
            trial: Trial = end.value
        trial.seconds, trial.seconds_per_input = clock.spent - began, attempt.seconds_per_input
        # One that failed may have been short of memory, so it gets another try next time.
        if self._folder and attempt.explainer.cached and trial.fault != "error":
            finished.keep(self._folder, self._name(attempt, card), trial.model_dump(mode="json"))
        return trial
