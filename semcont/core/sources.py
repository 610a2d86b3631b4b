"""Where a run's frames come from: one input under a variation, or a ready-made series."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import Field

from semcont.core.errors import InputError, Note
from semcont.core.reader import Reader
from semcont.core.request import Request
from semcont.core.series import Series, check_count, check_length, reported
from semcont.core.settings import Numbers, Settings
from semcont.core.variation import BaseVariation

Variations = Mapping[str, type[BaseVariation]]


class Source:
    groups: Sequence[Settings] = ()  # the settings that it reads
    variation: BaseVariation | None = None
    steps = 0

    def hint(self) -> Any:
        """`Reader.hint` of its first frame."""
        raise NotImplementedError

    def extent(self) -> tuple[int, int]:
        """How many frames it has at least, and how many sets of finished maps. It decodes no frame."""
        return self.steps + 1, 0

    def most_frames(self) -> int:
        return self.extent()[0]

    def series(self, form: Any) -> Series:
        """The frames, in a model's form."""
        raise NotImplementedError


def _reading(reader: Reader, request: Request, *further: str) -> list[Settings]:
    return [group.parse(request.settings) for group in reader.groups if group.prefix() in (reader.name, *further)]


class Varied(Source):
    """An input under a variation. A request that names none yet still gives a hint."""

    def __init__(self, reader: Reader, request: Request, variations: Variations) -> None:
        self.reader, self.request, self.groups = reader, request, _reading(reader, request)
        if request.variation is not None:
            name = request.input if isinstance(request.input, str) else None
            self.variation = variations[request.variation].parse(request.settings).suited_to(name)
            self.steps = request.steps or 0
            self.groups = (*_reading(reader, request, *self.variation.reads), self.variation)

    def hint(self) -> Any:
        return self.reader.hint(self.request.input, self.request.settings)

    def series(self, form: Any) -> Series:
        assert self.variation
        return self.variation.series(self.reader.reference(self.request.input, form, self.request.settings), self.steps)


class ListSettings(Settings):
    """Of a ready-made series."""

    name = "series"
    thetas: Numbers = Field(None, description="A number per frame, such as 0, 5, 10. Frames are counted if unset.")
    changes_class: bool = Field(False, description="The series leads from one class into another.")


def thetas_for(count: int, given: Any, axis: str = "Theta") -> tuple[np.ndarray, str]:
    """A ready-made series' thetas, and the name of their axis."""
    if given is None:
        return np.arange(count, dtype=float), "Frame"
    if len(given) != count:
        words = f"The series has {count} frames but {len(given)} thetas. Give one per frame, with a point for decimals."
        raise InputError(words, "theta_count")
    return np.array(given), axis


def check_several(count: int) -> None:
    if count < 2:
        raise InputError("The series has only one frame. Give several, or give it with a variation.", "one_frame")


class Listed(Source):
    """A ready-made series: inputs in the order in which they are listed, or those of a folder by their names."""

    def __init__(self, reader: Reader, request: Request) -> None:
        self.reader, self.request, self.settings = reader, request, ListSettings.parse(request.settings)
        self.groups = (self.settings, *_reading(reader, request))

    def inputs(self) -> list[Any]:
        first = self.request.series[0]
        is_folder = isinstance(first, str) and os.path.isdir(first)
        return list(self.reader.inputs_by_name(first, {}, []).values() if is_folder else self.request.series)

    def extent(self) -> tuple[int, int]:
        return len(self.inputs()), 0

    def hint(self) -> Any:
        return self.reader.hint(self.inputs()[0], self.request.settings)

    def frames(self, form: Any) -> tuple[np.ndarray, Iterable[Note]]:
        check_length(len(inputs := self.inputs()), form)
        read = [self.reader.reference(one, form, self.request.settings) for one in inputs]
        notes = (reported(f"A {self.reader.noun} was", note) for one in read for note in one.notes)
        return self.reader.stack(read), dict.fromkeys(notes)

    def series(self, form: Any) -> Series:
        check_several(count := len(self.inputs()))
        check_count(count)
        (thetas, axis), (frames, notes) = thetas_for(count, self.settings.thetas), self.frames(form)
        return Series(frames, thetas, axis, None, self.settings.changes_class, notes=tuple(notes), by_edits=True)
