"""A way to change an input gradually. Every frame is made from the reference, never from another frame."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np
from pydantic import Field

from semcont.core.errors import Note
from semcont.core.files import refusing
from semcont.core.series import Series, check_count, reported
from semcont.core.settings import Settings
from semcont.verdict.subject import Story

_HOW_FAR = 0.75  # of the way to its end, where a turned triangle looks unturned, and a blend is all another picture
Render = Callable[[float], np.ndarray]  # from a theta to the frame there


class Reference(Protocol):
    """An input that has been read."""

    @property
    def frame(self) -> np.ndarray: ...

    @property
    def notes(self) -> tuple[Note, ...]:
        """What was done to read it, such as "turned grey"."""


class PlainReference(NamedTuple):
    frame: np.ndarray
    notes: tuple[Note, ...] = ()


class BaseVariation(Settings):
    """Theta runs from 0, the reference, to `end`. A subclass needs only `name` and `vary`."""

    axis: ClassVar[str] = "Theta"
    doing: ClassVar[str] = ""  # for a headline, with {} for the reference
    input_noun: ClassVar[str] = "input"  # in notes on how the reference was read
    amount: ClassVar[str] = "{:g}"  # its end in words. Empty if that is no size
    changes_class: ClassVar[bool] = False
    is_smooth: ClassVar[bool] = True  # nearly equal thetas give nearly equal frames, so a step can be bisected
    # If it moves the input, and so has a `motion`: by how much, in words, with {} for a difference in theta.
    moves: ClassVar[str] = ""
    family: ClassVar[str] = "Others"  # its group, where one is picked
    story: ClassVar[Story | None] = None  # if its series has a `subject`
    reads: ClassVar[tuple[str, ...]] = ()  # the prefixes of further settings of its modality that it uses
    end: float = Field(1, gt=0, le=1, description="The last frame's theta.")

    def suited_to(self, input_name: str | None) -> Self:
        """This variation with the defaults that fit an input. Only a bundled one can be known by its name."""
        return self

    def window(self, input_name: str | None) -> float | None:
        """The theta past which an input comes back towards the reference."""
        return None

    def motion(self, theta: float, size: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        """The matrix and offset that take a place of a frame's map, counted from its centre, to the reference's."""
        raise NotImplementedError

    def carried(self, reference: Any, place: np.ndarray, theta: float) -> np.ndarray:
        """Where a place of the reference's map, as booleans, is at theta."""
        return place

    def thetas(self, steps: int) -> np.ndarray:
        # Dividing first gives a theta the same bits at any step count, and so the same cached map.
        return self.end * (np.arange(steps + 1) / steps) + 0.0

    def vary(self, frame: np.ndarray, theta: float) -> Any:
        """The frame, changed by theta. At 0 it is unchanged."""
        raise NotImplementedError

    def renderer(self, reference: Any) -> Render:
        """By default it calls `vary`, and turns a plug-in's failure into a message."""

        def render(theta: float) -> np.ndarray:
            with refusing(
                f"The variation '{self.name}' failed", "Choose another, or tell its author.", "variation_failed"
            ):
                return np.asarray(self.vary(reference.frame.copy(), float(theta)), np.float64)

        return render

    def series(self, reference: Any, steps: int) -> Series:
        at = self.renderer(reference)
        return self.sampled(reference, lambda theta: at(theta).astype(np.float32) if theta else reference.frame, steps)

    def ends(self, reference: Any) -> np.ndarray:
        """The first frame, and one that shows what it does."""
        return self.model_copy(update={"end": _HOW_FAR * self.end}).series(reference, 1).frames

    def sampled(self, reference: Reference, render: Render, steps: int, **fields: Any) -> Series:
        """The series of `render` at evenly spaced thetas. `fields` replace those of the `Series`."""
        check_count(steps + 1)
        thetas, first = self.thetas(steps), render(0)
        frames = np.empty((steps + 1, *first.shape), first.dtype)
        for index, theta in enumerate(thetas):
            frames[index] = render(theta) if index else first
        notes = tuple(reported(f"The {self.input_noun} was", note) for note in reference.notes)
        series = Series(frames, thetas, self.axis, changes_class=self.changes_class, notes=notes)
        series = replace(series, carry=partial(self.carried, reference))
        return replace(series, render=render if self.is_smooth else None, by_edits=not self.is_smooth, **fields)


class Augmentation(NamedTuple):
    """A variation that `choose` may take by itself."""

    name: str
    end: float | None = None  # the strongest to try; None for the variation's own
    more: Mapping[str, Any] = {}
