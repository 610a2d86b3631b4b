"""Checking a request as far as that opens no file. Names get one spelling, and paths become absolute."""

import operator
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from semcont.core.errors import InputError
from semcont.core.folders import located
from semcont.core.modality import Modality
from semcont.core.request import DEFAULT_EXPLAINERS, MANY, Request, named
from semcont.core.series import MAX_FRAMES
from semcont.engine.catalogue import FILE_KEYS, MODALITIES, catalogue
from semcont.engine.settings import PRESETS
from semcont.models.bundled import bundled_models
from semcont.models.hubs.names import is_hub, name_or_path
from semcont.models.labels.names import names_in


def modality_of(request: Request) -> Modality:
    given = {kind for kind in MANY if getattr(request, kind) is not None}
    if request.modality:
        given.add(_choose(request.modality, MODALITIES, "modality"))
    if len(given) > 1:
        raise InputError("Give only one of an image, a text and a sound.", "several_modalities")
    if not given and request.series is not None:  # a file's name tells more than that a string is no file's
        given = {next((kind for kind in reversed(MODALITIES) if MODALITIES[kind].claims(request.series)), "image")}
    return MODALITIES[next(iter(given), "image")]


def validated(request: Request) -> Request:
    """What the request leaves out stays out. Tidying twice changes nothing."""
    modality = modality_of(request)
    kind, reference = modality.name, getattr(request, modality.name)
    if request.series is not None and any(part is not None for part in (reference, request.variation, request.steps)):
        raise InputError(
            f"A series has its frames already. Leave out the {kind}, the variation and the steps.", "series_and_image"
        )
    variation = None if request.variation is None else variation_named(request.variation, kind)
    steps = modality.steps if variation and request.steps is None else request.steps
    preset = _choose(request.preset, PRESETS, "preset") if request.preset else None
    if preset and named(kind):
        raise InputError(f"The preset {preset} is for pictures. Leave it out.", "unknown_preset")
    return Request(
        model=_model(request.model),
        variation=variation,
        steps=None if steps is None else _whole(steps, "The number of steps", 1, MAX_FRAMES - 1),
        series=None if request.series is None else modality.located_series(request.series),
        labels=_labels(request.labels),
        explainers=_explainers(modality.explainers if request.explainers is DEFAULT_EXPLAINERS else request.explainers),
        target=request.target,
        seed=_whole(request.seed, "The seed", 0, 2**63),
        settings=PRESETS.get(preset or "", {}) | _settings(request.settings, modality),
        preset=preset,
        modality=named(kind),
    ).starting_from(None if reference is None else modality.located(reference))


def runnable(request: Request) -> Request:
    """Tidied, and with all that a run needs."""
    if request.series is None and (getattr(request, modality_of(request).name) is None or request.variation is None):
        raise InputError("Give an image, a text or a sound, and a variation; or give a series.", "no_input")
    request = validated(request)
    may_bring_maps = modality_of(request).brings_maps and (
        request.series is not None or request.settings.get("series.maps")
    )
    if not (request.explainers or may_bring_maps):
        raise InputError(f"Choose at least one explainer: {', '.join(catalogue().explainers)}.", "no_explainer")
    return request


def named_files(request: Request) -> Iterator[object]:
    """Those of its values that may name a file."""
    yield from (request.model, request.image, request.audio, request.labels)
    yield from (request.settings.get(key) for key in FILE_KEYS)
    if isinstance(request.series, list | tuple):
        yield from request.series


def variation_named(name: str, kind: str = "image") -> str:
    return _choose(name, catalogue(kind).variations, "variation")


def explainer_named(name: str) -> str:
    return _choose(name, catalogue().explainers, "explainer")


def _model(value: Any) -> Any:
    if isinstance(value, str) and is_hub(value := name_or_path(value)):
        return value
    return located(value, list(bundled_models()))


def _labels(value: Any) -> str | tuple[str, ...] | None:
    if isinstance(value, Mapping):
        return tuple(names_in(value, "The list of labels"))
    found = located(value)
    return found if isinstance(found, str | None) else tuple(map(str, value))


def _explainers(given: Any) -> tuple[Any, ...]:
    if isinstance(given, str):
        given = [] if given.lower() == "none" else given.replace(",", " ").split()
    chosen = [given] if callable(given) else given
    return tuple(dict.fromkeys(one if callable(one) else explainer_named(one) for one in chosen))


def _choose(name: str, known: Mapping[str, Any], what: str) -> str:
    def bare(text: str) -> str:
        return re.sub(r"[-_\s]", "", text.lower().replace("+", "plus"))

    for key in known:
        if bare(key) == bare(str(name)):
            return key
    broken = [reason for key, reason in catalogue().broken.items() if bare(key) == bare(str(name))]
    raise InputError(
        " ".join([f"There is no {what} '{name}'.", *broken, f"Choose from: {', '.join(known)}."]), f"unknown_{what}"
    )


def _whole(value: Any, what: str, least: int, most: int) -> int:
    if not hasattr(value, "__index__") or not least <= value <= most:
        raise InputError(f"{what} cannot be {value!r}. Give a whole number from {least} to {most}.", "out_of_range")
    return operator.index(value)


def _settings(given: Mapping[str, Any], modality: Modality) -> dict[str, Any]:
    settings, groups = (
        {str(key).strip().lower(): value for key, value in given.items()},
        catalogue(modality.name).groups,
    )
    for key in settings:
        if "." not in key or key.split(".")[0] not in groups:
            of = f" for {modality.noun}s" if named(modality.name) else ""
            raise InputError(f"There is no setting '{key}'{of}. `semcont list` shows them all.", "unknown_setting")
        if key in FILE_KEYS and isinstance(settings[key], str | os.PathLike):
            settings[key] = modality.located(settings[key]) if modality.bundled() else located(settings[key])
    for group in groups.values():
        group.parse(settings)
    return settings
