"""Explainers and variations that other packages add through entry points. docs/extending.md shows one."""

import hashlib
import inspect
import re
from contextlib import suppress
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

from semcont.core.errors import brief
from semcont.core.settings import Settings
from semcont.explainers import EXPLAINERS, Explainer
from semcont.modalities.image.variation import Variation
from semcont.modalities.image.variations import VARIATIONS


def register(groups: dict[str, type[Settings]]) -> dict[str, str]:
    """Add each plug-in to its catalogue and to `groups`. Returns why any was left out."""
    broken = {}
    catalogues: dict[str, tuple[type, dict[str, Any]]] = {
        "semcont.explainers": (Explainer, EXPLAINERS),
        "semcont.variations": (Variation, VARIATIONS),
    }
    for group, (base, catalogue) in catalogues.items():
        for entry in sorted(entry_points(group=group), key=lambda entry: entry.name):
            try:
                kind = _checked(entry, base, groups)
            except Exception as error:
                broken[entry.name] = f"The plug-in '{entry.name}' was left out ({brief(error)}). Update or remove it."
            else:
                catalogue[kind.name] = groups[kind.name] = kind
    return broken


def _checked(entry: EntryPoint, base: type, groups: dict[str, type[Settings]]) -> Any:
    kind: Any = entry.load()
    if not (isinstance(kind, type) and issubclass(kind, base)):
        raise ValueError(f"it is no subclass of semcont.{base.__name__}")
    name = getattr(kind, "name", None)
    if name != entry.name or not re.fullmatch(r"(?!control_|own_)[a-z][a-z0-9_]*", entry.name):
        raise ValueError("its class and its entry point must have one name, in lower case")
    if name in {*groups, *EXPLAINERS, "none"}:
        raise ValueError("its name is taken")
    kind()  # every setting needs a default
    if issubclass(kind, Explainer):
        kind.title = getattr(kind, "title", entry.name)
        kind.version = f"{kind.version} {entry.dist and entry.dist.version} {_source_digest(kind)}"
    return kind


def _source_digest(kind: type) -> str:
    """An author who edits an explainer must not be shown its old maps from the cache."""
    with suppress(OSError, TypeError):
        return hashlib.sha256(Path(inspect.getfile(kind)).read_bytes()).hexdigest()
    return ""
