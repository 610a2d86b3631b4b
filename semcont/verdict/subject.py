"""What a map should do when one thing in a scene changes and the rest stays, and whether it did."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy import ndimage
from scipy.special import log_expit

from semcont.verdict.merit import hottest
from semcont.verdict.terms import Terms

_MARGIN = 1 / 16  # of a side. A coarse map's heat spills this far
_ON = 0.4  # of the way from the share that chance puts on the subject, to all
_HALF = 0.5  # of what there was at first: a map's hold, its heat, the subject's way, or the model's confidence
_MOVED = 0.05  # of a side
_FILLS = 0.9  # of the frame, with its margin. Then any map lies on it
_PRESENT = 0.25  # of the class's highest probability


def is_present(log_odds: np.ndarray) -> np.ndarray:
    """For each frame: whether it has enough of a class for a map to point at."""
    chances = log_expit(log_odds)
    return chances >= chances.max() + np.log(_PRESENT)


class Story(NamedTuple):
    """What a variation does to the subject."""

    expects: Literal["stay", "follow", "leave"]  # of a map that lies on it
    meanwhile: str  # such as "while the background changed"
    depends_on: str  # what a model needs if it loses the class, such as "the background"


class Placement(NamedTuple):
    sentence: str
    as_it_should: bool | None  # None where the model gave it cause, or nothing can be expected of it


@dataclass(frozen=True)
class Scene:
    story: Story
    subject: str  # such as "the bird"
    places: np.ndarray  # (N, *map shape): where it is
    label: str  # of the target
    shown: np.ndarray  # (N,): its probability, or its value
    terms: Terms
    classes: int

    @cached_property
    def _near(self) -> np.ndarray:
        sizes = [1, *(2 * round(_MARGIN * side) + 1 for side in self.places.shape[1:])]
        return ndimage.maximum_filter(self.places, sizes)

    @property
    def model_lets_go(self) -> bool | None:
        """None for a value, which has no size at which it is gone."""
        guess = min(1 / self.classes, _HALF * self.shown[0])  # of two classes, a model that sees nothing gives a half
        return bool(self.shown.min() - guess < _HALF * (self.shown[0] - guess)) if self.terms.are_log_odds else None

    @property
    def finding(self) -> str:
        """About the model, where it goes by something else than the subject. No explainer is at fault for that."""
        first, least, last = (self.terms.text(one) for one in (self.shown[0], self.shown.min(), self.shown[-1]))
        if self.story.expects != "leave" and self.model_lets_go:
            found = f"it depends on {self.story.depends_on}, since {self.label} falls from {first} to {least}"
        elif self.story.expects == "leave" and self.model_lets_go is False and self.shown[0] >= _HALF:
            found = f"it needs little of {self.subject}, since {self.label} is still at {last} in the last frame"
        else:
            return ""
        return f"A finding about your model, and no fault of an explainer: {found}."

    def placement(self, maps: np.ndarray) -> Placement | None:
        """None where the subject is too large for a map to miss it."""
        if not 0 < self._near[0].mean() < _FILLS:
            return None
        holds = np.array([self._hold(*one) for one in zip(maps, self._near, strict=True)])
        if holds[0] < _ON:
            return self._elsewhere()
        if self.story.expects == "leave":
            heat = [np.sum((maps[at] - np.median(maps[at])).clip(0), where=self._near[0]) for at in (0, -1)]
            return self._on_leaving(holds[-1] < _HALF * holds[0] or heat[1] < _HALF * heat[0])
        return self._on_keeping(bool(holds.min() >= _HALF * holds[0]) and self._came_along(maps))

    @staticmethod
    def _hold(values: np.ndarray, near: np.ndarray) -> float:
        """1 if all its heat is on the subject, and 0 at chance."""
        chance = near.mean()
        return float((np.average(near, weights=hottest(values)) - chance) / (1 - chance)) if chance < 1 else 1

    def _came_along(self, maps: np.ndarray) -> bool:
        """A large subject can move and still lie under a map that has stood still."""
        if not self.places[-1].any():
            return False
        way, own = (
            np.subtract(ndimage.center_of_mass(last), ndimage.center_of_mass(first)) / first.shape
            for first, last in (self.places[[0, -1]], (hottest(maps[0]), hottest(maps[-1])))
        )
        return bool(np.linalg.norm(way) < _MOVED or own @ way >= _HALF * way @ way)

    def _elsewhere(self) -> Placement:
        words = f"The map lay mostly off {self.subject} from the start"
        return Placement(f"{words}, and the model too goes by more than that." if self.finding else f"{words}.", None)

    def _on_keeping(self, has_kept: bool) -> Placement:
        kept, lost = ("followed", "did not follow") if self.story.expects == "follow" else ("stayed on", "left")
        words = f"The map {kept if has_kept else lost} {self.subject} {self.story.meanwhile}"
        if self.model_lets_go is None:
            return Placement(f"{words}.", has_kept or None)
        if self.model_lets_go:
            ending = "though the model grew unsure" if has_kept else "as the model's answer changed"
            return Placement(f"{words}, {ending}.", None)
        return Placement(
            f"{words}, {'and so did the model' if has_kept else 'though the model did not change its mind'}.", has_kept
        )

    def _on_leaving(self, has_left: bool) -> Placement:
        did = f"let go of {self.subject}" if has_left else f"stayed where {self.subject} had been"
        words = f"The map {did} {self.story.meanwhile}"
        if not self.model_lets_go:
            return Placement(f"{words}.", None)
        return Placement(
            f"{words}, {'and so did the model' if has_left else 'though the model let go'}.", bool(has_left)
        )


def moves_the_model(changes_class: bool, scene: Scene | None) -> bool:
    """Whether a map may go by the model's confidence, and not by theta."""
    return changes_class or bool(scene and scene.model_lets_go)
