"""A way to change an input gradually. Every frame is made from the reference, never from another frame."""

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np
from pydantic import Field

from semcont.core.errors import Note
from semcont.core.series import Series
from semcont.core.settings import Settings


class Reference(Protocol):
    """An input that has been read."""

    @property
    def frame(self) -> np.ndarray: ...

    @property
    def notes(self) -> tuple[Note, ...]:
        """What was done to read it, such as "turned grey"."""


class BaseVariation(Settings):
    """Theta runs from 0, the reference, to `end`."""

    axis: ClassVar[str] = "Theta"
    doing: ClassVar[str] = ""  # for a headline, with {} for the reference
    changes_class: ClassVar[bool] = False
    end: float = Field(1, gt=0, le=1, description="The last frame's theta.")

    def suited_to(self, shape: str | None) -> Self:
        """This variation with the defaults that fit a drawn shape, or any other input for None."""
        return self

    def window(self, shape: str | None) -> float | None:
        """The theta past which a drawn shape, or any other input for None, comes back towards the reference."""
        return None

    def thetas(self, steps: int) -> np.ndarray:
        # Dividing first gives a theta the same bits at any step count, and so the same cached map.
        return self.end * (np.arange(steps + 1) / steps) + 0.0

    def series(self, reference: Any, steps: int) -> Series:
        raise NotImplementedError


class Augmentation(NamedTuple):
    """A variation that `choose` may take by itself."""

    name: str
    end: float | None = None  # the strongest to try; None for the variation's own
    more: Mapping[str, Any] = {}
