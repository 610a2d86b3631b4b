"""Finding augmentations: variations weak enough to keep the model's class on an input."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

from semcont.core.errors import InputError
from semcont.core.modality import Modality
from semcont.core.model import Model
from semcont.core.variation import Augmentation, BaseVariation, Reference
from semcont.engine.catalogue import catalogue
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


def _keeps_the_class(
    modality: Modality, variation: BaseVariation, reference: Reference, model: Model, top: int
) -> bool:
    ends = variation.series(reference, 1).frames
    if not modality.is_visible(*ends):
        return False
    if not model.task.has_classes:  # a value moves by degrees, and gives a map no reason to jump
        return True
    if model.scores(ends[1:]).argmax() != top:
        return False
    return bool((model.scores(variation.series(reference, _LOOKS).frames[1:-1]).argmax(axis=1) == top).all())


def _check_seen(modality: Modality, variation: BaseVariation, reference: Reference, model: Model) -> None:
    """A variation that the model cannot see leaves an honest map as it was, which tells nothing."""
    model = model.about(reference.frame)
    top = int(model.task.predicted(model.scores(reference.frame[None]))[0])
    # The ends alone are quick, but a full turn has equal ones.
    series = (variation.series(reference, steps).frames for steps in (1, _LOOKS))
    if all(is_unseen(modality, model, frames, model.scores(frames)[:, top], top) for frames in series):
        words = f"The model cannot see the variation {variation.name}. {seen_instead(modality, model, reference, top)}"
        raise InputError(words, "variation_unseen")


def _strengths(
    modality: Modality, kind: Augmentation, settings: Mapping[str, Any], reference: Reference, model: Model
) -> Iterator[Varying]:
    """The strongest first. An end that the user has set is obeyed, and so is a variation into another class."""
    group, key = catalogue(modality.name).variations[kind.name], f"{kind.name}.end"
    more = {name: value for name, value in kind.more.items() if name not in settings}
    asked = group.parse({**settings, **more})
    if key in settings or group.changes_class:
        _check_seen(modality, asked, reference, model)  # it also raises if it does not suit this picture
        yield kind.name, more | {key: asked.end}
        return
    if not group.is_smooth:  # fewer edits would be too few to judge, and the probes allow for another class
        edits = more | {key: kind.end or asked.end}
        _check_seen(modality, group.parse({**settings, **edits}), reference, model)
        yield kind.name, edits
        return
    top = int(model.scores(reference.frame[None]).argmax())
    for halvings in range(_HALVINGS + 1):
        end = (kind.end or asked.end) / 2**halvings
        try:
            weaker = group.parse({**settings, **more, key: end})
        except InputError:  # it is weaker than its settings allow
            return
        if not halvings:
            _check_seen(modality, weaker, reference, model)
        if _keeps_the_class(modality, weaker, reference, model, top):
            yield kind.name, more | {key: end}


def variations_for(
    modality: Modality,
    reference: Reference,
    model: Model,
    asked: Sequence[str] | None,
    settings: Mapping[str, Any],
    place: int,
    turn: int,
    most: int,
) -> list[Varying]:
    """The strongest of each kind and then, if `most` are not found, weaker ones. `turn` is when it was drawn."""
    kinds = _kinds(modality, asked, place)
    if not asked and (semantic := modality.of_the_subject(reference)):
        # Every other series changes the subject alone, so that even two have both kinds.
        for number in range(turn % 2, min(most, 2 * len(semantic)), 2):
            kinds.insert(number, semantic[(turn + number) // 2 % len(semantic)])
    ladders = [_strengths(modality, kind, settings, reference, model) for kind in kinds]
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
