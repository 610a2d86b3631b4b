"""Loading a model for some inputs, with nothing about it guessed."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from semcont.core.errors import InputError
from semcont.core.model import Model
from semcont.engine.doubts import first_decided
from semcont.engine.inputs import Input
from semcont.engine.likes import with_likes
from semcont.models.choice import ModelChoice

# A model is tried on an input as it loads. These faults lie with that input, and those may.
_OF_THE_INPUT = ("sound_too_long", "no_speech")
_OF_EITHER, _TRIES = ("scores_not_finite", "model_failed"), 3


def load_model(
    choice: ModelChoice,
    inputs: Sequence[Input],
    hint: Callable[[], Any] | None = None,
    leaving: Collection[str] = (),
    **how: Any,
) -> Model:
    """Raises Unstated where only the user can end a doubt, unless its key is in `leaving`.

    `hint` stands in for the inputs' own, and `how` goes to `ModelChoice.load`.
    """

    def load(chosen: ModelChoice) -> Model:
        return chosen.load(hint, **how) if hint else _with_a_good_input(chosen, inputs, how)

    model = load(choice)
    while doubts := [doubt for doubt in model.doubts if doubt.key not in leaving]:
        key, value, note = first_decided(model, doubts, inputs)
        decided = {**model.decided, key: value}
        notes = [one for one in (*model.notes, note) if one and one.code == "settled_by_folders"]
        model = load(choice.adjusted(decided))
        model.decided, model.notes = decided, [*model.notes, *notes]
    return with_likes(model, inputs)


def _with_a_good_input(choice: ModelChoice, inputs: Sequence[Input], how: dict[str, Any]) -> Model:
    problems: list[InputError] = []
    for one in inputs:
        if problems and not one.is_readable():
            continue
        try:
            return choice.load(one.hint, **how)
        except InputError as error:
            if error.note.code not in (*_OF_THE_INPUT, *_OF_EITHER):
                raise
            problems.append(error)
        if sum(problem.note.code in _OF_EITHER for problem in problems) == _TRIES:
            break
    raise problems[0]
