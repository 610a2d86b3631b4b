"""What other packages add through entry points."""

import re
from collections.abc import Collection
from importlib.metadata import EntryPoint, entry_points
from typing import Any, NamedTuple

from semcont.core.errors import brief


class Plugins(NamedTuple):
    kinds: dict[str, Any]  # their classes, by name
    versions: dict[str, str | None]  # of their packages
    broken: dict[str, str]  # why one was left out


def plugins(group: str, base: type, taken: Collection[str]) -> Plugins:
    """The subclasses of `base` in the entry point group semcont.`group`."""
    found = Plugins({}, {}, {})
    for entry in sorted(entry_points(group=f"semcont.{group}"), key=lambda entry: entry.name):
        try:
            found.kinds[entry.name] = _checked(entry, base, {*taken, *found.kinds})
        except Exception as error:
            found.broken[entry.name] = f"The plug-in '{entry.name}' was left out ({brief(error)}). Update or remove it."
        else:
            found.versions[entry.name] = entry.dist.version if entry.dist else None
    return found


def _checked(entry: EntryPoint, base: type, taken: Collection[str]) -> Any:
    kind: Any = entry.load()
    if not (isinstance(kind, type) and issubclass(kind, base)):
        raise ValueError(f"it is no subclass of semcont.{base.__name__}")
    name = getattr(kind, "name", None)
    if name != entry.name or not re.fullmatch(r"(?!control_|own_)[a-z][a-z0-9_]*", entry.name):
        raise ValueError("its class and its entry point must have one name, in lower case")
    if name in taken:
        raise ValueError("its name is taken")
    kind()  # every setting needs a default
    return kind
