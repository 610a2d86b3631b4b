"""Finding augmentations: variations weak enough to keep the model's class on an input."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np

from semcont.core.errors import InputError
from semcont.core.modality import Modality
from semcont.core.model import Model
from semcont.core.request import RequestForMany
from semcont.core.variation import Augmentation, BaseVariation, Reference
from semcont.engine.catalogue import catalogue
from semcont.engine.following import along
from semcont.engine.target import target_on
from semcont.engine.unseen import is_unseen, seen_instead

Varying = tuple[str, dict[str, Any]]  # a variation's name, and its settings
_HALVINGS = 3
_LOOKS = 6  # frames on which the class must stay, whatever the step count


def automatic(modality: Modality) -> dict[str, Augmentation]:
    """Each variation that may be taken unasked, in its first form."""
    return {kind.name: kind for kind in reversed(list(chain(*modality.augmentations)))}


def cannot_be_halved(modality: Modality, names: Iterable[str]) -> list[str]:
    """Those of these variations that have nothing between two frames. A plug-in's is never among them."""
    kinds = {name: modality.variations.get(name, BaseVariation) for name in sorted(names)}
    return [name for name, kind in kinds.items() if not kind.is_smooth]


def _kinds(modality: Modality, asked: Sequence[str] | None, place: int) -> list[Augmentation]:
    """Each input begins with another, by its place among all."""
    groups = (
        [[automatic(modality).get(name, Augmentation(name)) for name in asked]] if asked else modality.augmentations
    )
    return [kinds[(place + turn) % len(kinds)] for kinds in groups for turn in range(len(kinds))]


class _Trying:
    """Variations of one input, on the model."""

    def __init__(self, modality: Modality, reference: Reference, model: Model, wanted: int | str | None) -> None:
        self._modality, self._reference, self._model = modality, reference, model.about(reference.frame)
        scores = self._model.scores(reference.frame[None])[0]
        self._own = target_on(self._model, None if model.task.has_classes else wanted, scores)

    def _scored(self, variation: BaseVariation, steps: int) -> tuple[Model, np.ndarray, np.ndarray]:
        model, series = along(self._model, variation.series(self._reference, steps))
        return model, series.frames, model.scores(series.frames)

    def keeps_the_class(self, variation: BaseVariation) -> bool:
        if not self._modality.is_visible(*variation.series(self._reference, 1).frames):
            return False
        if not self._model.task.terms.are_log_odds:  # a value moves by degrees, and gives a map no reason to jump
            return True
        return all(self._model.task.keeps(self._scored(variation, steps)[2], self._own) for steps in (1, _LOOKS))

    def check_seen(self, variation: BaseVariation) -> None:
        """A variation that the model cannot see leaves an honest map as it was, which tells nothing."""
        # The ends alone are quick, but a full turn has equal ones.
        series, own = (self._scored(variation, steps) for steps in (1, _LOOKS)), self._own
        if all(is_unseen(self._modality, model, frames, scores[:, own], own) for model, frames, scores in series):
            instead = seen_instead(self._modality, self._model, self._reference, own)
            raise InputError(f"The model cannot see the variation {variation.prefix()}. {instead}", "variation_unseen")


def _strengths(
    modality: Modality, kind: Augmentation, settings: Mapping[str, Any], trying: _Trying
) -> Iterator[Varying]:
    """The strongest first. An end that the user has set is obeyed, and so is a variation into another class."""
    group, key = catalogue(modality.name).variations[kind.name], f"{kind.name}.end"
    more = {name: value for name, value in kind.more.items() if name not in settings}
    asked = group.parse({**settings, **more})
    if key in settings or group.changes_class:
        trying.check_seen(asked)  # it also raises if it does not suit this picture
        yield kind.name, more | {key: asked.end}
        return
    if not group.is_smooth:  # fewer edits would be too few to judge, and the probes allow for another class
        edits = more | {key: kind.end or asked.end}
        trying.check_seen(group.parse({**settings, **edits}))
        yield kind.name, edits
        return
    for halvings in range(_HALVINGS + 1):
        end = (kind.end or asked.end) / 2**halvings
        try:
            weaker = group.parse({**settings, **more, key: end})
        except InputError:  # it is weaker than its settings allow
            return
        if not halvings:
            trying.check_seen(weaker)
        if trying.keeps_the_class(weaker):
            yield kind.name, more | {key: end}


def variations_for(
    modality: Modality,
    reference: Reference,
    model: Model,
    request: RequestForMany,
    place: int,
    turn: int,
    most: int,
) -> list[Varying]:
    """The strongest of each kind and then, if `most` are not found, weaker ones. `turn` is when it was drawn."""
    kinds, trying = _kinds(modality, request.variations, place), _Trying(modality, reference, model, request.target)
    if not request.variations and (semantic := modality.of_the_subject(reference)):
        # Every other series changes the subject alone, so that even two have both kinds.
        for number in range(turn % 2, min(most, 2 * len(semantic)), 2):
            kinds.insert(number, semantic[(turn + number) // 2 % len(semantic)])
    ladders = [_strengths(modality, kind, request.settings, trying) for kind in kinds]
    found: list[Varying] = []
    example = modality.augmentations[0][0]
    words = (
        "No mild variation keeps the model's class on it. Set one yourself, "
        f"such as {example.name}.end={(example.end or 1) / 2:g}."
    )
    problem = InputError(words, "class_not_kept")
    for ladder in chain(*[ladders] * (_HALVINGS + 1)):
        try:
            with suppress(StopIteration):
                if (one := next(ladder)) not in found:
                    found.append(one)
        except InputError as error:
            problem = error
        if len(found) == most:
            break
    if not found:
        raise problem
    return found
