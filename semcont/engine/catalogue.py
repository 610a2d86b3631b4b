"""Every modality, explainer, variation and setting, with those of plug-ins.

Nothing is gathered on import, since a plug-in imports semcont in turn.
"""

import inspect
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

from semcont.core.digests import file_digest
from semcont.core.errors import InputError
from semcont.core.explainer import Explainer
from semcont.core.locating import Pointing
from semcont.core.modality import Modality
from semcont.core.plugins import Plugins, plugins
from semcont.core.request import RequestForMany
from semcont.core.settings import IsFile, Settings
from semcont.core.tables import LabelSettings, TruthSettings
from semcont.core.variation import BaseVariation
from semcont.engine.settings import Choosing, Evidence, Explaining, Scoring
from semcont.explainers import EXPLAINERS
from semcont.modalities.built_in import MODALITIES
from semcont.tasks.known import added_tasks

_GENERAL = (LabelSettings, Explaining, Pointing, Evidence, Scoring, TruthSettings, Choosing)
_FLAGS = ("help", "out", "set", "device", "saved", "command", "row")  # of `semcont run`, besides a request's fields


@dataclass(frozen=True)
class Catalogue:
    """Of one modality. Two may each have a variation of one name, with other settings."""

    modality: Modality
    variations: Mapping[str, type[BaseVariation]]
    groups: Mapping[str, type[Settings]]  # by the prefix of their keys


@cache
def _added_modalities() -> Plugins:
    arguments = (*(one.name for one in fields(RequestForMany)), *_FLAGS)
    return plugins(
        "modalities", Modality, {*arguments, *(name for one in MODALITIES for name in (one.name, one.plural))}
    )


@cache
def modalities() -> dict[str, Modality]:
    return {one.name: one for one in MODALITIES} | {name: kind() for name, kind in _added_modalities().kinds.items()}


def _built_in_explainers() -> dict[str, type[Explainer]]:
    own = (kind for modality in modalities().values() for kind in modality.own_explainers)
    return {kind.name: kind for kind in (*EXPLAINERS, *own)}


def _built_in_groups(modality: Modality) -> dict[str, type[Settings]]:
    groups: tuple[type[Settings], ...] = (
        modality.loader.settings,
        *modality.groups,
        *_GENERAL,
        *modality.variations.values(),
    )
    groups += tuple(_built_in_explainers().values())
    return {group.prefix(): group for group in groups}


@cache
def _added_explainers() -> Plugins:
    prefixes = (prefix for modality in modalities().values() for prefix in _built_in_groups(modality))
    return plugins("explainers", Explainer, {*prefixes, *_built_in_explainers(), "none"})


@cache
def known_explainers() -> dict[str, type[Explainer]]:
    return _built_in_explainers() | _added_explainers().kinds


@cache
def _added_variations(modality: Modality) -> Plugins:
    if modality.variation_base is None:
        return Plugins({}, {}, {})
    return plugins("variations", modality.variation_base, {*_built_in_groups(modality), *known_explainers(), "none"})


@cache
def catalogue(name: str) -> Catalogue:
    if name not in modalities():
        words = f"There is no modality '{name}' here. Install its plug-in, or choose from: {', '.join(modalities())}."
        raise InputError(words, "unknown_modality")
    modality = modalities()[name]
    added = _added_variations(modality).kinds
    groups = _built_in_groups(modality) | _added_explainers().kinds | added
    return Catalogue(modality, {**modality.variations, **added}, groups)


def broken_plugins() -> dict[str, str]:
    """Why each was left out, by its name."""
    every = (_added_modalities(), added_tasks(), _added_explainers(), *map(_added_variations, modalities().values()))
    return {name: why for found in every for name, why in found.broken.items()}


def file_keys() -> list[str]:
    """The settings that name a file."""
    return marked_keys(IsFile)


@cache
def marked_keys(mark: type) -> list[str]:
    groups = (pair for modality in modalities().values() for pair in _built_in_groups(modality).items())
    keys = ((prefix, *pair) for prefix, group in groups for pair in group.model_fields.items())
    return [f"{prefix}.{key}" for prefix, key, info in keys if mark in info.metadata]


def version_of(explainer: Explainer) -> str:
    """Changes when the maps may, so that an author who edits a plug-in is not shown its cached ones."""
    return f"{explainer.version} {_plugin_version(explainer.name)}"


@cache
def _plugin_version(name: str) -> str:
    added, source = _added_explainers(), ""
    if name not in added.kinds:
        return ""
    with suppress(OSError, TypeError):
        source = file_digest(Path(inspect.getfile(added.kinds[name])))
    return f"{added.versions[name]} {source}"
