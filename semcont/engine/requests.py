"""Making a request from a user's arguments, and checking it without opening a file."""

import operator
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import fields
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from semcont.core.errors import InputError, either
from semcont.core.folders import paths_in, resolve
from semcont.core.modality import Modality
from semcont.core.request import Request, RequestForMany
from semcont.core.series import MAX_FRAMES
from semcont.engine.catalogue import broken_plugins, catalogue, file_keys, known_explainers, modalities
from semcont.engine.privacy import refuse_codes
from semcont.engine.settings import PRESETS
from semcont.models.bundled import bundled_models
from semcont.models.hubs.names import is_hub, name_or_path
from semcont.models.labels.names import names_in

R = TypeVar("R", bound=Request)


def input_fields(shape: type[Request]) -> dict[str, str]:
    """What the user calls the input of such a request, by modality: image for a run, and images for a study."""
    return {name: one.plural if issubclass(shape, RequestForMany) else name for name, one in modalities().items()}


def request_of(shape: type[R], /, **arguments: Any) -> R:
    """A request from a user's arguments. The input's argument gives the modality, else `modality` or the series."""
    names = input_fields(shape)
    inputs = {kind: given for kind, name in names.items() if (given := arguments.pop(name, None)) is not None}
    kinds = {*inputs, *([_choose(said, names, "modality")] if (said := arguments.pop("modality", None)) else [])}
    if len(kinds) > 1:
        raise InputError(f"Give only one of {either(names.values(), 'and')}.", "several_modalities")
    if not kinds and (series := arguments.get("series")) is not None:
        some = [series, *(_first_few(series) if issubclass(shape, RequestForMany) else ())]
        kinds = {next(name for name, one in reversed(modalities().items()) if any(map(one.claims, some)))}
    if not kinds:
        raise InputError(f"Give {either(names.values())}; or give a series.", "no_input")
    (kind,) = kinds
    if (row := arguments.pop("row", None)) is not None:
        own = catalogue(kind).groups.get(kind)
        if shape is not Request or own is None or "row" not in own.model_fields:
            raise InputError(
                "A row is picked from a file of signals, or a table, for one run. Leave it out.", "bad_flag"
            )
        arguments["settings"] = {**(arguments.get("settings") or {}), f"{kind}.row": row}
    if arguments.get("explainers") is None:
        arguments["explainers"] = shape.usual_explainers(modalities()[kind])
    return shape(**arguments | ({"input": inputs[kind]} if inputs else {}), modality=kind)


def _first_few(series: Any) -> list[Any]:
    """Of a study's ready-made series, those that are folders."""
    paths = sorted(Path(series).expanduser().glob("[!.]*")) if isinstance(series, str) else paths_in(series)
    return list(islice(filter(os.path.isdir, paths), 3))


def arguments_of(request: Request) -> dict[str, Any]:
    """Undoes `request_of`, with lists for tuples as in JSON."""
    names = {one.name: one.name for one in fields(request)} | {"input": input_fields(type(request))[request.modality]}
    values = {name: getattr(request, field) for field, name in names.items()}
    return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}


def given_in(request: Request) -> dict[str, Any]:
    """The arguments that are set. Stored requests have this form, and their ids are digests of it."""
    return {name: value for name, value in arguments_of(request).items() if value is not None}


def validated(request: Request) -> Request:
    """The request, checked, with one spelling for each name and with absolute paths. It may be incomplete."""
    modality = catalogue(request.modality).modality
    if request.series is not None and any(one is not None for one in (request.input, request.variation, request.steps)):
        words = f"A series has its frames already. Leave out the {modality.name}, the variation and the steps."
        raise InputError(words, "series_and_image")
    variation = None if request.variation is None else variation_named(request.variation, modality.name)
    steps = modality.steps if variation and request.steps is None else request.steps
    preset = _choose(request.preset, PRESETS, "preset") if request.preset else None
    if preset and preset not in modality.presets:
        raise InputError(f"The preset {preset} is not for {modality.noun}s. Leave it out.", "unknown_preset")
    refuse_codes(request.input if request.series is None else request.series)
    refuse_codes(request.like)
    return Request(
        model=_model(request.model),
        modality=modality.name,
        variation=variation,
        steps=None if steps is None else _whole(steps, "The number of steps", 1, MAX_FRAMES - 1),
        series=None if request.series is None else modality.resolve_series(request.series),
        labels=_labels(request.labels),
        like=None if request.like is None else modality.resolve_like(request.like),
        explainers=_explainers(request.explainers),
        target=request.target,
        seed=_whole(request.seed, "The seed", 0, 2**63),
        settings=PRESETS.get(preset or "", {}) | _settings(request.settings, modality),
        preset=preset,
        input=None if request.input is None else modality.resolve(request.input),
    )


def runnable(request: Request) -> Request:
    """The request, validated and checked to have all that a run needs."""
    if request.series is None and (request.input is None or request.variation is None):
        raise InputError(f"Give {either(modalities())}, and a variation; or give a series.", "no_input")
    request = validated(request)
    has_series = request.series is not None or request.settings.get("series.maps")
    if not (request.explainers or (has_series and catalogue(request.modality).modality.accepts_maps)):
        raise InputError(f"Choose at least one explainer: {', '.join(known_explainers())}.", "no_explainer")
    return request


def inputs_of(request: RequestForMany, settings: Mapping[str, Any], notes: list[Any]) -> tuple[Any, dict[str, Any]]:
    """The request's inputs as a record holds them, and each by its name."""
    modality = catalogue(request.modality).modality
    refuse_codes(request.input)
    many = modality.resolve_many(request.input)
    return many, modality.inputs_by_name(many, settings, notes, _model(request.model))


def named_files(request: Request) -> Iterator[object]:
    """The request's values that may name a file."""
    yield from (request.model, request.labels)
    if catalogue(request.modality).modality.inputs_are_files:
        yield request.input
    if isinstance(request.like, str):
        yield request.like
    elif request.like and catalogue(request.modality).modality.inputs_are_files:
        yield from request.like.values() if isinstance(request.like, dict) else request.like
    yield from (request.settings.get(key) for key in file_keys())
    if isinstance(request.series, list | tuple):
        yield from request.series


def variation_named(name: str, kind: str) -> str:
    return _choose(name, catalogue(kind).variations, "variation")


def explainer_named(name: str) -> str:
    return _choose(name, known_explainers(), "explainer")


def _model(value: Any) -> Any:
    if isinstance(value, str) and is_hub(value := name_or_path(value)):
        return value
    return resolve(value, list(bundled_models()))


def _labels(value: Any) -> str | tuple[str, ...] | None:
    if isinstance(value, Mapping):
        return tuple(names_in(value, "The list of labels"))
    found = resolve(value)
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
    broken = [reason for key, reason in broken_plugins().items() if bare(key) == bare(str(name))]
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
            words = f"There is no setting '{key}' for {modality.noun}s. `semcont list` shows them all."
            raise InputError(words, "unknown_setting")
        if key in file_keys() and isinstance(settings[key], str | os.PathLike):
            refuse_codes(settings[key])
            settings[key] = modality.resolve(settings[key]) if modality.bundled() else resolve(settings[key])
    for group in groups.values():
        group.parse(settings)
    return settings
