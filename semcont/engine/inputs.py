"""Some of the user's inputs, to load a model with and to see what it makes of them. Any of them may be bad."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from semcont.core.errors import InputError, Note
from semcont.core.folders import some
from semcont.core.modality import Modality
from semcont.core.preprocessing import Form
from semcont.core.request import Request
from semcont.engine.catalogue import catalogue

_MOST = 48


def _path(given: Any) -> Path | None:
    """None for an array or a bundled name. Every path of a plan is absolute."""
    return Path(given) if isinstance(given, str) and Path(given).is_absolute() else None


def _is_same(one: Any, other: Any) -> bool:
    return one == other if isinstance(one, str) and isinstance(other, str) else one is other


def sample(first: Any, sources: Mapping[str, Any]) -> tuple[str, ...]:
    """The names of some inputs other than `first`, taken from their folders in turn, since each may hold one class."""
    by_folder: dict[Path | None, list[str]] = {}
    for name in (name for name, given in sources.items() if not _is_same(given, first)):
        by_folder.setdefault((path := _path(sources[name])) and path.parent, []).append(name)
    in_turns = chain.from_iterable(zip_longest(*by_folder.values()))
    return tuple(islice((name for name in in_turns if name is not None), _MOST - 1))


def notes_on_reading(changes: Iterable[tuple[str, Note]]) -> list[Note]:
    """From what was changed to read each input, by its name, to one note for each kind of change."""
    kinds: dict[str, tuple[Note, list[str]]] = {}
    for name, note in changes:
        kinds.setdefault(note.code, (note, []))[1].append(name)
    notes = []
    for example, (first, *others) in kinds.values():
        likewise = f" The like goes for {some(others)}." if others else ""
        notes.append(Note(f"{first} was {example}.{likewise}", example.code, *example.settings))
    return notes


@dataclass(frozen=True)
class Input:
    """The reference of a request, or the first frame of its series."""

    request: Request
    called: str | None = None  # among many

    @property
    def modality(self) -> Modality:
        return catalogue(self.request.modality).modality

    @property
    def path(self) -> Path | None:
        return _path(self.request.input) if self.modality.inputs_are_files else None

    @property
    def name(self) -> str:
        given = self.request.input
        is_named = isinstance(given, str) and self.modality.inputs_are_files
        return Path(given).name if is_named else f"your {self.modality.noun}"

    def hint(self) -> Any:
        return self.modality.source(self.request, catalogue(self.request.modality).variations).hint()

    def is_readable(self) -> bool:
        try:
            self.hint()
        except (InputError, OSError):
            return False
        return True

    def frame(self, form: Form) -> np.ndarray:
        request = self.request
        if request.series is None:
            return self.modality.reference(request.input, form, request.settings).frame
        return self.modality.source(request, {}).series(form).frames[0].copy()
