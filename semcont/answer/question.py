"""What is asked of `choose`, checked as far as that opens no model and no picture."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from numbers import Real
from typing import Any

import numpy as np

from semcont.core.errors import InputError, Note
from semcont.core.explainer import Explainer
from semcont.core.request import Request
from semcont.engine.planning import Plan, plan
from semcont.engine.settings import Choosing
from semcont.engine.tidying import explainer_named, named_files, tidied, variation_named
from semcont.metrics.label import FEWEST_STEPS
from semcont.modalities.image.formats.kinds import SUFFIXES
from semcont.modalities.image.patients import Pseudonyms
from semcont.modalities.image.reference import is_bundled
from semcont.study.plan import references

SECONDS = 60
MAX_SECONDS = 7 * 24 * 3600
_STEPS = 6


@dataclass(frozen=True, kw_only=True)
class ChoiceRequest(Request):
    images: Any = None  # a folder, a file, `faces`, or a list or dict of files, bundled names or arrays
    variations: Sequence[str] | None = None
    seconds: float = SECONDS
    require: str | None = None


@dataclass(frozen=True)
class Question:
    request: ChoiceRequest  # tidied
    options: Request  # what all series share
    pictures: dict[str, Any]  # by name
    explainers: dict[str, Explainer]
    own: Mapping[str, Any]  # the candidates that are functions, by name
    choosing: Choosing
    notes: list[Note]
    hidden: Pseudonyms

    def plan(self, source: Any) -> Plan:
        """Of some series from this picture, to load the model with."""
        return plan(replace(self.options, image=source, variation="rotation"))

    def files(self) -> list[object]:
        return [*named_files(self.options), *self.pictures.values()]


def question(request: ChoiceRequest) -> Question:
    shared = Request(**{one.name: getattr(request, one.name) for one in fields(Request)})
    options = tidied(replace(shared, variation=None, steps=_STEPS if shared.steps is None else shared.steps))
    if (options.steps or 0) < FEWEST_STEPS:
        raise InputError(f"A verdict needs at least {FEWEST_STEPS} steps. Give more, or none.", "out_of_range")
    if not (isinstance(request.seconds, Real) and 0 < request.seconds <= MAX_SECONDS):
        words = f"The seconds cannot be {request.seconds!r}. Give a number above 0, up to {MAX_SECONDS:,}."
        raise InputError(words, "out_of_range")
    required = explainer_named(request.require) if request.require else None
    if required and required not in options.explainers:
        options = replace(options, explainers=(*options.explainers, required))
    notes: list[Note] = []
    images = _located(request.images)
    pictures = _pictures(images, notes)
    hidden = Pseudonyms(pictures.values())
    variations = list(dict.fromkeys(map(variation_named, request.variations or ()))) or None
    explainers = plan(replace(options, image="circle", variation="rotation")).explainers
    more = {"images": images, "variations": variations, "seconds": float(request.seconds), "require": required}
    return Question(
        request=ChoiceRequest(**vars(options), **more),
        options=options,
        pictures={hidden.hide(name): source for name, source in pictures.items()},
        explainers=explainers,
        own={name: one for name, one in zip(explainers, options.explainers, strict=True) if callable(one)},
        choosing=Choosing.parse(options.settings),
        notes=[*hidden.hide(notes), *hidden.notes],
        hidden=hidden,
    )


def _located(images: Any) -> Any:
    """A folder's path or `faces`; else a list or a dict of pictures."""

    def one(image: Any) -> Any:
        return tidied(Request(model=None, image=image)).image

    if images is None:
        raise InputError("Give --images: a folder of your pictures.", "no_input")
    if isinstance(images, Mapping):
        return {str(name): one(image) for name, image in images.items()}
    if isinstance(images, str | os.PathLike):
        path = one(images)
        if str(images).lower() == "faces" and (images == "faces" or not os.path.isdir(path)):
            return "faces"
        is_picture = is_bundled(path) or os.path.isfile(path) or path.lower().rpartition(".")[2] in SUFFIXES
        if os.path.isdir(folder := os.path.abspath(os.path.expanduser(images))):
            return folder
        return [path] if is_picture else path
    if isinstance(images, np.ndarray) and (images.ndim < 3 or (images.ndim == 3 and images.shape[-1] <= 4)):
        return [images]
    return [one(image) for image in images] if hasattr(images, "__iter__") else [one(images)]


def _pictures(images: Any, notes: list[Note]) -> dict[str, Any]:
    if not images:
        raise InputError("There is no picture to choose by. Give at least one.", "no_input")
    if isinstance(images, dict):
        return images
    if isinstance(images, str):
        return references(images, notes)
    paths = [image for image in images if isinstance(image, str)]
    if len({os.path.basename(path) for path in paths}) == len(images):
        return references(paths, notes)
    return {f"picture {number}": image for number, image in enumerate(images, 1)}
