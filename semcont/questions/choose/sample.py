"""The inputs that are drawn for a choice, and the marks and series that they give, in one order for all candidates."""

import os
from collections.abc import Callable
from dataclasses import replace
from math import ceil
from typing import NamedTuple

import numpy as np

from semcont.core.digests import key
from semcont.core.errors import InputError, Note
from semcont.core.files import MB
from semcont.core.model import Model
from semcont.core.preprocessing import Form
from semcont.core.variation import Reference
from semcont.engine.input_files import Snapshot
from semcont.engine.inputs import notes_on_reading
from semcont.engine.target import target_on
from semcont.questions.choose.augmentations import Varying, variations_for
from semcont.questions.choose.question import Question
from semcont.questions.choose.record import Case

FEWEST = 8  # marks, and series. Fewer inputs get several each
_AT_ONCE = 8  # inputs that are read at the start. Small files are too, so that a broken one is named in any case


class SeriesId(NamedTuple):
    input: str
    number: int  # among that input's series


def try_on(model: Model, target: int | str | None, frame: np.ndarray) -> None:
    model = model.about(frame)
    target_on(model, target, model.scores(frame[None])[0])


class Sample:
    """A series' variation is found when it is first needed. One that turns out to have none leaves `series`."""

    def __init__(self, question: Question, form: Form, check: Callable[[np.ndarray], object]) -> None:
        """`check` raises InputError for a frame that the model cannot score."""
        self._question, self._form, self._noun = question, form, question.modality.noun
        self.places = {name: place for place, name in enumerate(question.inputs)}  # among all that were given
        self.snapshots: dict[str, Snapshot] = {}
        self.left_out: dict[str, str] = {}
        self.unvaried: dict[str, str] = {}  # why an input has marks, but no series
        self._references: dict[str, Reference] = {}
        self._variations: dict[str, list[Varying]] = {}
        self._problems: dict[str, str] = {}  # why an input has no variation, or cannot be read
        self.inputs = self._drawn(check)
        self._turns = {name: turn for turn, name in enumerate(self.inputs)}
        self._noted = dict.fromkeys(self._references)  # the inputs that the answer speaks of
        self.first_frames = [self.reference(name).frame for name in self.inputs[:_AT_ONCE]]
        self._first, self._each = self.inputs[:_AT_ONCE], ceil(FEWEST / len(self.inputs))
        self.draws = (self.inputs * self._each)[: max(FEWEST, len(self.inputs))]  # the input of each mark
        self.series = [SeriesId(name, number) for number in range(self._each) for name in self.inputs]

    def _drawn(self, check: Callable[[np.ndarray], object]) -> list[str]:
        question, names, drawn = self._question, list(self.places), list[str]()
        for place in np.random.default_rng(question.options.seed).permutation(len(names)):
            source = question.inputs[name := names[place]]
            try:
                self.snapshots[name] = snapshot = Snapshot.of(replace(question.options, input=source))
                if len(drawn) < _AT_ONCE:
                    check(self.reference(name).frame)
                elif not snapshot.path or os.path.getsize(snapshot.path) < MB:
                    self.reference(name)
            except (InputError, OSError) as error:
                self.left_out[name] = str(error)
                self._references.pop(name, None)
            else:
                drawn.append(name)
            if len(drawn) == question.choosing.pictures:
                break
        if not drawn:
            raise self._nothing_left(f"No {self._noun} could be used")
        return drawn

    def _nothing_left(self, words: str) -> InputError:
        name, why = next(iter(self.left_out.items()))
        return InputError(f"{words}. {name}: {why}", "no_picture")

    def reference(self, name: str) -> Reference:
        if name not in self._references:
            question = self._question
            reference = question.modality.reference(question.inputs[name], self._form, question.options.settings)
            if self.snapshots[name].has_changed():
                raise InputError("It changed while it was read.", "input_changed")
            self._references[name] = reference
        return self._references[name]

    def is_readable(self, name: str) -> bool:
        try:
            self.reference(name)
        except (InputError, OSError) as error:
            self._problems[name] = str(error)
        return name in self._references

    def partners(self, name: str) -> list[str]:
        """The inputs that it may be set beside, beginning with another for each."""
        if not self._question.modality.side_by_side:
            return []
        start = (self._first.index(name) if name in self._first else self.places[name] % len(self._first)) + 1
        return [other for other in (*self._first[start:], *self._first[:start]) if other != name]

    def admit(self, name: str) -> bool:
        """Whether it can be marked, now that its turn has come. If not, it is left out."""
        if self.is_readable(name):
            self._noted[name] = None
        else:
            self.leave_out(name, self._problems[name])
        return name not in self.left_out

    def leave_out(self, name: str, why: str) -> None:
        self.left_out[name] = why
        self.inputs, self.draws = ([one for one in names if one != name] for names in (self.inputs, self.draws))
        if not self.draws:
            raise self._nothing_left(f"No {self._noun} could be used")

    @property
    def fingerprint(self) -> str:
        return key([snapshot.content for snapshot in self.snapshots.values()])

    def case(self, series: SeriesId, model: Model) -> Case | None:
        """None if there is no such series. It changes nothing that an answer shows, so it may be asked ahead."""
        name, request = series.input, self._question.request
        if name not in self._variations:
            try:
                asked = (request, self.places[name], self._turns[name], self._each)
                self._variations[name] = variations_for(self._question.modality, self.reference(name), model, *asked)
            except (InputError, OSError) as error:
                self._variations[name], self._problems[name] = [], str(error)
        if series.number >= len(self._variations[name]):
            return None
        variation, settings = self._variations[name][series.number]
        return Case(picture=name, variation=variation, settings=settings)

    def confirm(self, series: SeriesId, model: Model) -> bool:
        """Whether it exists, now that its turn has come. Those of its input's series that do not are dropped."""
        exists, name = self.case(series, model) is not None, series.input
        if name in self._references:
            self._noted[name] = None
        if name in self._problems and name not in self.left_out:
            self.unvaried[name] = self._problems[name]
        self.series = [one for one in self.series if one.input != name or one.number < len(self._variations[name])]
        return exists

    def check_variations(self, model: Model) -> None:
        """Raises InputError if no input can be varied."""
        while self.series and not self.confirm(self.series[0], model):
            pass
        if not self.series:
            name, why = next(iter(self.unvaried.items()))
            raise InputError(f"No {self._noun} could be varied. {name}: {why}", "no_picture")

    def notes(self) -> list[Note]:
        found = [Note(f"{name} gave no series. {why}", "no_series") for name, why in self.unvaried.items()]
        return found + notes_on_reading((name, note) for name in self._noted for note in self._references[name].notes)
