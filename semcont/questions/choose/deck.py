"""The series that every explainer is tried on, in one order. Each is made when it is first needed."""

import os
from collections import defaultdict
from collections.abc import Callable
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from semcont.core.digests import digest, key
from semcont.core.errors import InputError, Note
from semcont.core.files import MB
from semcont.core.folders import some
from semcont.core.model import Model
from semcont.core.preprocessing import Form
from semcont.core.variation import Reference
from semcont.questions.choose.augmentations import Varying, variations_for
from semcont.questions.choose.question import Question
from semcont.questions.choose.record import Case
from semcont.questions.study import sources

FEWEST_SERIES = 6  # fewer pictures get several series each
_AT_ONCE = 8  # pictures that are read at the start. Small files are too, so that a broken one is named in any case


class Card(NamedTuple):
    picture: str
    turn: int  # which of that picture's series


def try_on(model: Model, frame: np.ndarray) -> None:
    model.about(frame).scores(frame[None])


class Deck:
    def __init__(self, question: Question, form: Form, check: Callable[[np.ndarray], object]) -> None:
        """`check` raises InputError for a frame that the model cannot score."""
        self._question, self._form, self._check, self._noun = question, form, check, question.modality.noun
        self._places = {name: place for place, name in enumerate(question.pictures)}
        self._references: dict[str, Reference] = {}
        self._contents: dict[str, Any] = {}
        self._variations: dict[str, list[Varying]] = {}
        self.left_out: dict[str, str] = {}
        self.pictures = self._drawn()
        self._each = ceil(FEWEST_SERIES / len(self.pictures))
        self.cards = [Card(name, turn) for name in self.pictures for turn in range(self._each)]

    def _drawn(self) -> list[str]:
        question, drawn = self._question, list[str]()
        names = list(question.pictures)
        for place in np.random.default_rng(question.options.seed).permutation(len(names)):
            source = question.pictures[name := names[place]]
            try:
                self._contents[name] = _content(source)
                if len(drawn) < _AT_ONCE or not sources.is_file(source) or os.path.getsize(source) < MB:
                    self.reference(name)
                if len(drawn) < _AT_ONCE:
                    self._check(self.reference(name).frame)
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
            source = self._question.pictures[name]
            reference = self._question.modality.reference(source, self._form, self._question.options.settings)
            if sources.is_file(source) and _content(source) != self._contents[name]:
                raise InputError("It changed while it was read.", "input_changed")
            self._references[name] = reference
        return self._references[name]

    def first_frames(self) -> list[np.ndarray]:
        return [self.reference(name).frame for name in self.pictures[:_AT_ONCE]]

    def key(self, card: Card) -> str:
        """All that decides its series, without making it."""
        return key(card, self._contents[card.picture], self._places[card.picture], self._question.request.variations)

    @property
    def fingerprint(self) -> str:
        return key(list(self._contents.values()))

    def case(self, card: Card, model: Model) -> Case | None:
        """None if there is no such series. Its card then leaves the deck."""
        name, request = card.picture, self._question.request
        if name not in self._variations:
            try:
                asked = (request.variations, request.settings, self._places[name], self._each)
                self._variations[name] = variations_for(self._question.modality, self.reference(name), model, *asked)
            except (InputError, OSError) as error:
                self._variations[name], self.left_out[name] = [], str(error)
                self.pictures.remove(name)
        found = self._variations[name]
        self.cards = [other for other in self.cards if other.picture != name or other.turn < len(found)]
        if not self.cards:
            raise self._nothing_left(f"No {self._noun} could be varied")
        if card.turn >= len(found):
            return None
        variation, settings = found[card.turn]
        return Case(picture=name, variation=variation, settings=settings)

    def notes(self) -> list[Note]:
        """What was changed to read the pictures, once for each kind of change."""
        names, examples = defaultdict(list), dict[str, Note]()
        for name, reference in self._references.items():
            for note in reference.notes:
                names[note.code].append(name)
                examples.setdefault(note.code, note)
        found = []
        for code, (first, *others) in names.items():
            likewise = f" The like goes for {some(others)}." if others else ""
            found.append(Note(f"{first} was {examples[code]}.{likewise}", code, *examples[code].settings))
        return found


def _content(source: Any) -> Any:
    return sources.fingerprint(source) if isinstance(source, str) else digest(source)
