"""Mild variations that keep the model's class on a picture."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from semcont.core.errors import InputError
from semcont.core.model import Model
from semcont.engine.catalogue import catalogue
from semcont.modalities.image.reference import Reference
from semcont.modalities.image.variation import Variation

Varying = tuple[str, dict[str, Any]]  # a variation's name, and its settings
_HALVINGS = 3
_LOOKS = 6  # frames on which the class must stay, whatever the step count
_VISIBLE = 0.01  # the root mean square change, over the picture's spread. Turning a circle changes nothing


class Kind(NamedTuple):
    name: str
    end: float | None = None  # the strongest to try; None for the variation's own
    more: Mapping[str, Any] = {}


# A map has to follow a motion, which tells more than a change of light.
_MOTIONS = (Kind("rotation", 20), Kind("shift", 0.12), Kind("zoom", 0.2))
_OTHER_WAYS = (Kind("rotation", -20), Kind("shift", 0.12, {"shift.direction": "down"}), Kind("zoom", -0.2))
_LIGHT = (Kind("contrast", 0.5), Kind("brightness", -0.2))
AUTOMATIC = tuple(kind.name for kind in (*_MOTIONS, *_LIGHT))


def _kinds(asked: Sequence[str] | None, place: int) -> list[Kind]:
    """Each picture begins with another, by its place among all."""

    def in_turn(kinds: Sequence[Kind]) -> list[Kind]:
        return [*kinds[place % len(kinds) :], *kinds[: place % len(kinds)]]

    if not asked:
        return [*in_turn(_MOTIONS), *in_turn(_OTHER_WAYS), *_LIGHT]
    usual = {kind.name: kind for kind in (*_MOTIONS, *_LIGHT)}
    return in_turn([usual.get(name, Kind(name)) for name in asked])


def _keeps_the_class(variation: Variation, reference: Reference, model: Model, top: int) -> bool:
    last = variation.series(reference, 1).frames[1:]
    if np.sqrt(np.mean((last - reference.pixels) ** 2)) <= _VISIBLE * reference.pixels.std():
        return False
    if model.of_values:  # a value moves by degrees, and gives a map no reason to jump
        return True
    if model.log_odds(last).argmax() != top:
        return False
    return bool((model.log_odds(variation.series(reference, _LOOKS).frames[1:-1]).argmax(axis=1) == top).all())


def _strengths(kind: Kind, settings: Mapping[str, Any], reference: Reference, model: Model) -> Iterator[Varying]:
    """The strongest first. An end that the user has set is obeyed, and so is a variation into another class."""
    group, key = catalogue().variations[kind.name], f"{kind.name}.end"
    more = {name: value for name, value in kind.more.items() if name not in settings}
    asked = group.parse({**settings, **more})
    if key in settings or group.changes_class:
        asked.series(reference, 1)  # it may not suit this picture
        yield kind.name, more | {key: asked.end}
        return
    top = int(model.log_odds(reference.pixels[None]).argmax())
    for halvings in range(_HALVINGS + 1):
        end = (kind.end or asked.end) / 2**halvings
        if _keeps_the_class(asked.model_copy(update={"end": end}), reference, model, top):
            yield kind.name, more | {key: end}


def variations_for(
    reference: Reference, model: Model, asked: Sequence[str] | None, settings: Mapping[str, Any], place: int, most: int
) -> list[Varying]:
    """The strongest of each kind and then, if `most` are not found, milder ones."""
    ladders = [_strengths(kind, settings, reference, model) for kind in _kinds(asked, place)]
    found: list[Varying] = []
    problem = InputError(
        "No mild variation keeps the model's class on it. Set one yourself, such as rotation.end=10.", "class_not_kept"
    )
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
