"""What to run."""

import operator
import os
import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, Literal

import numpy as np
from pydantic import Field

from semcont.core.errors import InputError
from semcont.core.series import MAX_FRAMES
from semcont.core.settings import IsFile, Settings
from semcont.core.tables import LabelSettings, TruthSettings
from semcont.engine import catalogue
from semcont.engine.deletion import Evidence
from semcont.explainers import EXPLAINERS
from semcont.modalities.image.images import ImageSettings
from semcont.modalities.image.ready.reading import SeriesSettings
from semcont.modalities.image.reference import bundled_images, is_bundled
from semcont.modalities.image.variations import VARIATIONS
from semcont.models.labels.names import names_in
from semcont.models.loading import bundled_models, is_hub
from semcont.models.settings import ModelSettings

DEFAULT_EXPLAINERS = ("rise", "lime", "kernelshap", "gradcam")


class Explaining(Settings):
    name = "explain"
    target: Literal["fixed", "predicted"] = Field(
        "fixed",
        title="Class along the series",
        description="One class for the series, or each frame's own. Then a class flip looks like a jump.",
    )
    samples: Literal["shared", "fresh"] = Field(
        "shared", description="One draw of samples for all frames, or a new one for each. New ones add noise."
    )


class Scoring(Settings):
    name = "scoring"
    normalisation: Literal["minmax", "raw"] = Field(
        "minmax", description="Scale each map to 0..1 before measuring distances, or leave it raw."
    )
    window: float | None = Field(
        None, gt=0, description="Correlate only frames up to this theta. If unset, as far as the variation is monotone."
    )


GROUPS: dict[str, type[Settings]] = {
    group.prefix(): group
    for kinds in (
        (ModelSettings, LabelSettings, ImageSettings, SeriesSettings, Explaining, Evidence, Scoring, TruthSettings),
        VARIATIONS.values(),
        EXPLAINERS.values(),
    )
    for group in kinds
}
FILE_KEYS = [
    f"{name}.{key}"
    for name, group in GROUPS.items()
    for key, info in group.model_fields.items()
    if IsFile in info.metadata
]
PRESETS: dict[str, dict[str, Any]] = {
    "paper": {
        "explain.target": "predicted",
        "explain.samples": "fresh",
        "rise.estimator": "plain",
        "rise.score": "log_probability",
        "rise.masks": 10_000,
        "rise.cells": 8,
        "rise.keep": 0.8,
        "lime.segmentation": "quickshift",
        "lime.fill": "segment_mean",
        "lime.samples": 5000,
        "lime.top": 10,
    }
}


_register_once = cache(partial(catalogue.register, GROUPS))
_REGISTERING = threading.RLock()


def load_plugins() -> dict[str, str]:
    """Returns why any was left out. Not done on import, since a plug-in imports semcont in turn."""
    with _REGISTERING:
        return _register_once()


@dataclass(frozen=True, kw_only=True, eq=False)
class Experiment:
    """A model, and either an image with a variation or a ready series. The fields mirror `semcont run`."""

    model: Any  # a bundled name, an ONNX file, timm:NAME, torchvision:NAME or a torch module
    image: Any = None  # a bundled name, a file or an array
    variation: str | None = None
    steps: int | None = None  # 20 with a variation
    series: Any = None  # a path, several paths or an array
    labels: Any = None  # a file or a list of names
    explainers: Sequence[Any] = DEFAULT_EXPLAINERS  # names, or functions
    target: int | str | None = None
    seed: int = 0
    settings: Mapping[str, Any] = field(default_factory=dict)
    preset: str | None = None

    def __post_init__(self) -> None:
        """Check what can be checked without opening a file, and make paths absolute."""
        load_plugins()
        tidy: dict[str, Any] = {"model": _locate(self.model, list(bundled_models())), "labels": _locate(self.labels)}
        if self.series is not None:
            if self.image is not None or self.variation is not None or self.steps is not None:
                raise InputError(
                    "A series has its frames already. Leave out the image, the variation and the steps.",
                    "series_and_image",
                )
            tidy["series"] = _series(self.series)
        elif self.image is None or self.variation is None:
            raise InputError("Give an image and a variation, or a series.", "no_input")
        else:
            image = _locate(self.image, bundled_images())
            tidy["image"] = image if isinstance(image, str) else _array(image, "image")
            tidy["variation"] = _choose(self.variation, VARIATIONS, "variation")
            tidy["steps"] = _whole(20 if self.steps is None else self.steps, "The number of steps", 1, MAX_FRAMES - 1)
        if isinstance(self.labels, Mapping):
            tidy["labels"] = tuple(names_in(self.labels, "The list of labels"))
        elif not isinstance(tidy["labels"], str | None):
            tidy["labels"] = tuple(map(str, self.labels))

        tidy["explainers"] = _explainers(self.explainers)
        if not tidy["explainers"] and self.series is None:  # a series may bring its own maps
            raise InputError(f"Choose at least one explainer: {', '.join(EXPLAINERS)}.", "no_explainer")
        tidy["seed"] = _whole(self.seed, "The seed", 0, 2**63)
        tidy["preset"] = self.preset and _choose(self.preset, PRESETS, "preset")
        tidy["settings"] = {**PRESETS.get(tidy["preset"], {}), **_settings(self.settings)}
        for name, value in tidy.items():
            object.__setattr__(self, name, value)


def with_its_order(stored: dict[str, Any]) -> dict[str, Any]:
    """The stored arguments of a run. One from before series.order was sorted naturally, and must repeat so."""
    if not stored.get("series"):
        return stored
    return stored | {"settings": {"series.order": "natural"} | stored.get("settings", {})}


def _locate(value: Any, bundled: Sequence[str] = ()) -> Any:
    if isinstance(value, str) and "face" in bundled and is_bundled(value.lower()):
        bundled = [*bundled, value.lower()]
    if isinstance(value, str) and (is_hub(value) or (value.lower() in bundled and not os.path.isfile(value))):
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
    return tuple(dict.fromkeys(one if callable(one) else _choose(one, EXPLAINERS, "explainer") for one in chosen))


def _choose(name: str, known: Mapping[str, Any], what: str) -> str:
    def bare(text: str) -> str:
        return re.sub(r"[-_\s]", "", text.lower().replace("+", "plus"))

    for key in known:
        if bare(key) == bare(str(name)):
            return key
    broken = [reason for key, reason in load_plugins().items() if bare(key) == bare(str(name))]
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
        if "." not in key or key.split(".")[0] not in GROUPS:
            raise InputError(f"There is no setting '{key}'. `semcont list` shows them all.", "unknown_setting")
        if key in FILE_KEYS:
            settings[key] = _locate(settings[key], bundled_images())
    for group in GROUPS.values():
        group.parse(settings)
    return settings
