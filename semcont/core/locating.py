"""A task whose targets are things at places of a frame, such as a detector's boxes."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from pydantic import Field, field_validator
from scipy.special import logit

from semcont.core.errors import InputError
from semcont.core.settings import Numbers, Settings
from semcont.core.task import Shapes, Task, finite
from semcont.verdict.terms import percent

Carry = Callable[[np.ndarray], np.ndarray]  # from a place on the reference's map, as booleans, to that on a frame's
FLOOR = 1e-4  # of a confidence. Below it, a log-odds would swing widely over nothing
_KEPT = 0.5  # of its confidence
_LISTED = 12


class Pointing(Settings):
    name = "target"
    at: Numbers = Field(
        None,
        title="Point on it",
        description="Picks a detector's object, or one region of a segmenter's class: x,y as shares of the frame that "
        "the model sees, such as 0.4,0.3.",
    )

    @field_validator("at")
    @classmethod
    def _is_a_point(cls, shares: tuple[float, ...] | None) -> tuple[float, ...] | None:
        if shares and (len(shares) != 2 or not all(0 <= share <= 1 for share in shares)):
            raise ValueError("give x and y, as shares of the frame from 0 to 1, such as 0.4,0.3")
        return shares or None


class Locating(Task):
    """As it is loaded, it scores each class wherever that is. `found` ties it to the things in one frame.

    Then it scores those same things, at those places, in any altered copy of that frame.
    """

    shown_as = "probabilities"
    reads_logits, swing = True, 1
    here: np.ndarray | None = None  # (K,): the things' confidences in the frame that it is tied to
    boxes: np.ndarray | None = None  # (K, 4): left, top, right, bottom, in shares of that frame
    _shape: tuple[int, ...]  # of that frame's map
    first = 0  # the thing to explain, if none is asked for

    def shaped(self, shapes: Shapes, plane: tuple[int, ...], settings: Any) -> Self:
        self._plane, self._threshold = plane, settings.threshold
        return self

    def found(
        self, outputs: np.ndarray, shape: tuple[int, ...], names: Sequence[str] | None, at: Sequence[float] | None
    ) -> Self:
        """From one frame's row of outputs, its map's shape and the classes' names. Raises InputError if it is empty.

        The thing that lies `at` a point is the one to explain.
        """
        raise NotImplementedError

    def followed(self, outputs: np.ndarray, carry: Carry | None) -> Self:
        """Tied to the same things in another frame. Without a way to `carry` them, it must be the next frame."""
        raise NotImplementedError

    def outline(self, output: int) -> np.ndarray:
        """Where a thing is on the frame's map, as booleans."""
        raise NotImplementedError

    def two(self, own: int) -> tuple[Self, int, int] | None:
        """A task that also scores two things which lie apart, and their outputs. The first is `own`, or part of it."""
        raise NotImplementedError

    def present(self) -> Sequence[int]:
        """The things that it found, the most prominent first."""
        raise NotImplementedError

    def scores(self, raw: np.ndarray) -> np.ndarray:
        return logit(FLOOR + (1 - 2 * FLOOR) * finite(raw).clip(0, 1))

    def usual(self, scores: np.ndarray) -> int:
        return self.first

    def keeps(self, scores: np.ndarray, own: int) -> bool:
        shown = self.terms.shown(scores[:, own])
        return bool(shown.min() >= _KEPT * shown[0])

    def leading(self, scores: np.ndarray) -> Sequence[int]:
        if self.here is None:
            return np.argsort(-scores, kind="stable")[:3].tolist()
        return list(dict.fromkeys([self.first, *self.present()]))[:3]

    def stating(self, label: str, shown: float) -> str:
        return f"{label} {percent(shown)}"

    def lacking(self, what: str) -> InputError:
        """For a target that is not there."""
        assert self.here is not None
        present = self.present()
        some = [f"{self.label(self.labels, one, 2)} ({percent(self.here[one])})" for one in present[:_LISTED]]
        more = f", and {len(present) - _LISTED} more" if present[_LISTED:] else ""
        return InputError(f"The model finds {what}. It finds: {', '.join(some)}{more}.", "target_absent")


def log_odds(chance: Any, rest: Any, library: Any) -> Any:
    """In NumPy or torch, and finite."""
    return library.log(chance + 1e-12) - library.log(rest + 1e-12)
