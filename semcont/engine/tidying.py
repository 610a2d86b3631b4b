"""Checking a request as far as that opens no file. Names get one spelling, and paths become absolute."""

import operator
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from semcont.core.errors import InputError
from semcont.core.request import Request
from semcont.core.series import MAX_FRAMES
from semcont.engine.catalogue import FILE_KEYS, catalogue
from semcont.engine.settings import PRESETS
from semcont.modalities.image.reference import bundled_images, is_bundled
from semcont.models.hubs.names import is_hub, name_or_path
from semcont.models.labels.names import names_in
from semcont.models.loading import bundled_models

DEFAULT_STEPS = 20


def tidied(request: Request) -> Request:
    """What the request leaves out stays out. Tidying twice changes nothing."""
    if request.series is not None and any(
        part is not None for part in (request.image, request.variation, request.steps)
    ):
        raise InputError(
            "A series has its frames already. Leave out the image, the variation and the steps.", "series_and_image"
        )
    variation = None if request.variation is None else variation_named(request.variation)
    steps = DEFAULT_STEPS if variation and request.steps is None else request.steps
    preset = _choose(request.preset, PRESETS, "preset") if request.preset else None
    return Request(
        model=_model(request.model),
        image=None if request.image is None else _image(request.image),
        variation=variation,
        steps=None if steps is None else _whole(steps, "The number of steps", 1, MAX_FRAMES - 1),
        series=None if request.series is None else _series(request.series),
        labels=_labels(request.labels),
        explainers=_explainers(request.explainers),
        target=request.target,
        seed=_whole(request.seed, "The seed", 0, 2**63),
        settings=PRESETS.get(preset or "", {}) | _settings(request.settings),
        preset=preset,
    )


def runnable(request: Request) -> Request:
    """Tidied, and with all that a run needs."""
    if request.series is None and (request.image is None or request.variation is None):
        raise InputError("Give an image and a variation, or a series.", "no_input")
    request = tidied(request)
    may_bring_maps = request.series is not None or request.settings.get("series.maps")
    if not (request.explainers or may_bring_maps):
        raise InputError(f"Choose at least one explainer: {', '.join(catalogue().explainers)}.", "no_explainer")
    return request


def named_files(request: Request) -> Iterator[object]:
    """Those of its values that may name a file."""
    yield from (request.model, request.image, request.labels)
    yield from (request.settings.get(key) for key in FILE_KEYS)
    if isinstance(request.series, list | tuple):
        yield from request.series


def variation_named(name: str) -> str:
    return _choose(name, catalogue().variations, "variation")


def explainer_named(name: str) -> str:
    return _choose(name, catalogue().explainers, "explainer")


def _model(value: Any) -> Any:
    if isinstance(value, str) and is_hub(value := name_or_path(value)):
        return value
    return _locate(value, list(bundled_models()))


def _image(value: Any) -> Any:
    image = _locate(value, bundled_images())
    return image if isinstance(image, str) else _array(image, "image")


def _labels(value: Any) -> str | tuple[str, ...] | None:
    if isinstance(value, Mapping):
        return tuple(names_in(value, "The list of labels"))
    located = _locate(value)
    return located if isinstance(located, str | None) else tuple(map(str, value))


def _locate(value: Any, bundled: Sequence[str] = ()) -> Any:
    if isinstance(value, str) and "face" in bundled and is_bundled(value.lower()):
        bundled = [*bundled, value.lower()]
    if isinstance(value, str) and value.lower() in bundled and not os.path.isfile(value):
        return value.lower()
    if isinstance(value, str) and value in bundled:
        return value
    return os.path.abspath(os.path.expanduser(value)) if isinstance(value, str | os.PathLike) else value


def _series(value: Any) -> Any:
    parts = [value] if isinstance(value, str | os.PathLike) else value
    if isinstance(parts, list | tuple) and parts and all(isinstance(part, str | os.PathLike) for part in parts):
        return tuple(map(_locate, parts))
    return _array(value, "series")


def _array(value: Any, what: str) -> np.ndarray:
    try:
        # A Pillow image's own array may hold palette indices or inks.
        array = np.asarray(value.convert("RGBA") if getattr(value, "mode", "") in ("P", "CMYK") else value)
    except ValueError:
        raise InputError(
            f"The parts of the {what} differ in size. Bring them to one size.", "frame_sizes_differ"
        ) from None
    if array.dtype.kind not in "buif":
        raise InputError(f"The {what} is neither a path nor an array of numbers. Give one of those.", "not_an_array")
    return array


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


def _settings(given: Mapping[str, Any]) -> dict[str, Any]:
    settings = {str(key).strip().lower(): value for key, value in given.items()}
    for key in settings:
        if "." not in key or key.split(".")[0] not in catalogue().groups:
            raise InputError(f"There is no setting '{key}'. `semcont list` shows them all.", "unknown_setting")
        if key in FILE_KEYS:
            settings[key] = _locate(settings[key], bundled_images())
    for group in catalogue().groups.values():
        group.parse(settings)
    return settings
