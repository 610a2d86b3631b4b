"""Settling what a model leaves unstated: from the user's inputs where they decide it, and else by asking."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import binomtest

from semcont.core.doubts import Doubt, Option, Prompt, Shown, Unstated
from semcont.core.errors import InputError, Note
from semcont.core.model import Model
from semcont.core.preprocessing import Form
from semcont.engine.inputs import Input
from semcont.models.labels.names import ClassNames
from semcont.runtimes.outputs import agree

_SHOWN = 3  # inputs
_COMPARED = 8  # inputs, where their folders tell no classes
_SAME = 1e-3  # of the largest score
_ACCURATE = 0.75
_BY_CHANCE = 1 / 16  # that of being right four times where a rival is wrong, and never the other way round


class _Row(NamedTuple):
    """What the model makes of one input under one value."""

    scores: np.ndarray | None  # None if it fails
    words: str


class _Evidence:
    """The user's readable inputs, with their true classes where the folders' names tell them."""

    def __init__(self, model: Model, inputs: Sequence[Input]) -> None:
        self._frames: dict[tuple[int, str], np.ndarray] = {}
        self._inputs, self._form = inputs, model.form
        truths = _classes_of_folders(model, inputs)
        self.numbers, problems = list[int](), []
        for number in truths or range(len(inputs)):
            try:
                self._frame(number, model.form)
            except (InputError, OSError) as error:
                problems.append(error)
            else:
                self.numbers.append(number)
            if not truths and len(self.numbers) == _COMPARED:
                break
        if problems and not self.numbers:
            raise problems[0]
        self._truths = np.array([truths[number] for number in self.numbers if truths])

    def _frame(self, number: int, form: Form) -> np.ndarray:
        if (place := (number, repr(form))) not in self._frames:
            self._frames[place] = self._inputs[number].frame(form)
        return self._frames[place]

    def rows(self, doubt: Doubt) -> dict[Any, list[_Row]]:
        """The model's answers under each value. It stops after a few inputs if those show that the values differ."""
        frames = [partial(self._frame, number) for number in self.numbers]
        rows = {value: _rows(doubt, value, frames[:_SHOWN]) for value in (*doubt.values, *doubt.extremes)}
        if frames[_SHOWN:] and (len(self._truths) or not _differ(rows)):
            rows = {value: some + _rows(doubt, value, frames[_SHOWN:]) for value, some in rows.items()}
        return rows

    def rights(self, rows: Sequence[_Row]) -> np.ndarray | None:
        """Which inputs are classified rightly. None with fewer than two true classes, which would prove nothing."""
        if len(set(self._truths)) < 2:
            return None
        return np.array([-1 if row.scores is None else row.scores.argmax() for row in rows]) == self._truths

    def shown(self, number: int) -> Shown:
        one, frame = self._inputs[number], self._frame(number, self._form)
        name = f"{one.path.parent.name}/{one.path.name}" if one.path and len(self._truths) else one.name
        return Shown(name, one.modality.drawing(frame, None, frame, one.request.settings))


def _rows(doubt: Doubt, value: Any, frames: Sequence[Callable[[Form], np.ndarray]]) -> list[_Row]:
    try:
        model: Model = doubt.model(value)
    except InputError as error:
        return [_failed(error)] * len(frames)
    rows = []
    for frame in frames:
        try:
            scores = model.scores(frame(model.form)[None])[0]
            rows.append(_Row(scores, model.answer(scores)))
        except InputError as error:
            rows.append(_failed(error))
    return rows


def _failed(error: InputError) -> _Row:
    return _Row(None, str(error).partition(". ")[0].rstrip("."))


def _classes_of_folders(model: Model, inputs: Sequence[Input]) -> dict[int, int]:
    """The true class by each input's number."""
    names, found = ClassNames(model.labels, model.classes), {}
    for number, one in enumerate(inputs if model.task.has_classes else ()):
        if one.path and (truth := names.of_folder(one.path.parent.name)) is not None:
            found[number] = truth
    return found if len(set(found.values())) > 1 else {}


def _are_same(first: Sequence[_Row], second: Sequence[_Row]) -> bool:
    """Whether two values of a setting give the same scores. Inputs that fail under both count as no evidence."""
    pairs = [(one.scores, other.scores) for one, other in zip(first, second, strict=True)]
    scored = [(one, other) for one, other in pairs if one is not None or other is not None]
    return bool(scored) and all(a is not None and b is not None and agree(a, b, _SAME) for a, b in scored)


def _differ(rows: dict[Any, list[_Row]]) -> bool:
    first, *others = rows.values()
    return not all(_are_same(first, other) for other in others)


def _beats(rights: np.ndarray, rival: np.ndarray) -> bool:
    """A sign test on the inputs where the two differ."""
    wins, losses = int((rights & ~rival).sum()), int((rival & ~rights).sum())
    return wins > 0 and binomtest(wins, wins + losses, alternative="greater").pvalue <= _BY_CHANCE + 1e-9


def _decided(doubt: Doubt, rows: dict[Any, list[_Row]], evidence: _Evidence) -> tuple[Any, Note | None] | None:
    if not (doubt.surely_matters or _differ(rows)):
        return next(iter(rows)), None
    rights = {value: found for value in rows if (found := evidence.rights(rows[value])) is not None}
    if not rights or not doubt.changes_classes:
        return None
    best = max(rights, key=lambda value: rights[value].sum())
    rivals = [rights[value] for value in rights if not _are_same(rows[best], rows[value])]
    if rights[best].mean() < _ACCURATE or not all(_beats(rights[best], rival) for rival in rivals):
        return None
    words = (
        f"{doubt.key}={best} is used, since the model then puts {rights[best].sum()} of {len(rights[best])} inputs "
        f"in the class of their folder, and otherwise at most {max(rival.sum() for rival in rivals)}."
    )
    return best, Note(words, "settled_by_folders", doubt.key)


def _question(
    doubt: Doubt, has_names: bool, rows: dict[Any, list[_Row]], evidence: _Evidence, places: Sequence[int]
) -> Prompt:
    options = []
    for value, title in doubt.values.items():
        rights = evidence.rights(rows[value]) if doubt.changes_classes else None
        accuracy = "" if rights is None else f"right on {rights.sum()} of {len(rights)}"
        options.append(Option(value, title, [rows[value][place].words for place in places], accuracy))
    advice = doubt.advice if has_names else f"Give the names of its classes too, to see them here. {doubt.advice}"
    return Prompt(doubt.key, doubt.question, options, advice.strip(), doubt.other)


def compared(model: Model, doubt_of: Callable[[Model], Doubt], frame: np.ndarray) -> list[Option]:
    """What the model makes of a frame under each value, whether or not that is in doubt."""
    doubt = doubt_of(model)
    return [
        Option(value, title, [_rows(doubt, value, [lambda form: frame])[0].words])
        for value, title in doubt.values.items()
    ]


def first_decided(model: Model, doubts: Sequence[Doubt], inputs: Sequence[Input]) -> tuple[str, Any, Note | None]:
    """A setting that the inputs decide, its value and a note. Raises Unstated if only the user can tell."""
    evidence, tables = _Evidence(model, inputs), []
    for doubt in doubts:
        rows = evidence.rows(doubt)
        if found := _decided(doubt, rows, evidence):
            return doubt.key, *found
        tables.append(rows)

    def failures(place: int) -> int:
        return sum(rows[place].scores is None for table in tables for rows in table.values())

    scored = min(len(rows) for table in tables for rows in table.values())
    places = sorted(range(scored), key=failures)[:_SHOWN]
    has_names = bool(model.labels) or model.task.is_in_doubt or not model.task.has_classes
    questions = [
        _question(doubt, has_names, rows, evidence, places) for doubt, rows in zip(doubts, tables, strict=True)
    ]
    raise Unstated(questions, [evidence.shown(evidence.numbers[place]) for place in places], model.digest)
