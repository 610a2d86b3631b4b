"""The gauntlet's series, and running explainers on one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.optimize import brentq

from benchmarks.gauntlet.arena import Arena
from benchmarks.gauntlet.impostors import Function, clouds
from semcont.core.request import Request
from semcont.core.series import Series
from semcont.core.sources import Source
from semcont.core.trace import Trace
from semcont.engine.planning import plan
from semcont.engine.requests import request_of
from semcont.engine.running import Run
from semcont.verdict.distances import msd, normalise

VARIATIONS = {
    "shapes": ("rotation", "contrast", "transition", "shift", "blur", "zoom"),
    "glasses": ("glasses", "rotation", "brightness", "blur", "shift", "noise"),
    "leaf": ("rotation", "blur", "contrast", "zoom", "shift", "brightness"),
    "resnet18": ("rotation", "blur", "zoom", "hue", "shift", "contrast", "noise", "brightness"),
}
PER_PICTURE = {"shapes": 3, "glasses": 3, "leaf": 2, "resnet18": 2}
_RAMP = 0.04  # of the range: a fast change, which lies within one step of any of these series


class _Watched(Source):
    """Tells the theta of each frame that it makes, which a planted jump needs and an explainer is not given."""

    def __init__(self, source: Source, thetas: dict[bytes, float]) -> None:
        self.source, self.groups, self.thetas = source, source.groups, thetas

    def extent(self) -> tuple[int, int]:
        return self.source.extent()

    def series(self, form: Any) -> Series:
        series = self.source.series(form)
        for frame, theta in zip(series.frames, series.thetas, strict=True):
            self.thetas.setdefault(frame.tobytes(), theta)  # a triangle recurs

        def render(theta: float) -> np.ndarray:
            assert series.render
            frame = series.render(theta)
            self.thetas.setdefault(frame.tobytes(), theta)
            return frame

        return replace(series, render=render)


@dataclass(frozen=True)
class Case:
    arena: Arena
    picture: str
    variation: str
    number: int  # within its arena
    held_out: bool  # no threshold was chosen on it
    _thetas: dict[bytes, float] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.arena.name}, {self.picture}, {self.variation}"

    def request(self, explainers: Sequence[Any], steps: int, seed: int = 0, **settings: Any) -> Request:
        image = self.arena.pictures[self.picture]
        given = {"model": self.arena.name, "image": image, "variation": self.variation}
        return request_of(Request, **given, steps=steps, explainers=explainers, seed=seed, settings=settings)

    def run(self, request: Request, cache: bool = True) -> Trace:
        planned = plan(request)
        watched = replace(planned, source=_Watched(planned.source, self._thetas))
        *_, last = Run(watched, self.arena.model, cache).steps()
        return last.result

    @cached_property
    def plant(self) -> "Plant | None":
        """None where Grad-CAM's map is flat, and so has no way to take half of."""
        trace = self.run(self.request(["gradcam"], 24, **{"evidence.deletion": False, "evidence.bisection": False}))
        end = min(trace.thetas[-1], trace.request.settings["scoring.window"] or np.inf)
        inside = trace.thetas <= end
        rng = np.random.default_rng(self.number)
        plant = Plant(self, float(end * rng.uniform(0.1, 0.9)), _RAMP * end, clouds(self.number, trace.frames.shape[1]))
        maps, after = [normalise(one) for one in trace.maps["gradcam"][inside]], trace.thetas[inside] > plant.theta

        def share_less_half(size: float) -> float:
            moved = [normalise(one + size * plant.pattern * late) for one, late in zip(maps, after, strict=True)]
            jump = msd(maps[after.argmax()], moved[after.argmax()])
            return (jump / max(msd(moved[0], one) for one in moved)) ** 0.5 - 0.5

        if not (maps[0].any() and maps[after.argmax()].any()) or share_less_half(100) < 0:
            return None
        return replace(plant, pattern=brentq(share_less_half, 1e-9, 100, xtol=1e-5) * plant.pattern)


@dataclass(frozen=True)
class Plant:
    """Grad-CAM's map, moved by half of its whole way at one theta."""

    case: Case
    theta: float
    ramp: float
    pattern: np.ndarray

    def _map(self, frame: np.ndarray, target: int, share: float) -> np.ndarray:
        return normalise(self.case.arena.cam(frame, target)) + share * self.pattern

    def functions(self) -> list[Function]:
        def planted_jump(predict: Any, frame: np.ndarray, target: int) -> np.ndarray:
            return self._map(frame, target, float(self.case._thetas[frame.tobytes()] > self.theta))

        def fast_change(predict: Any, frame: np.ndarray, target: int) -> np.ndarray:
            along = np.clip((self.case._thetas[frame.tobytes()] - self.theta) / self.ramp + 0.5, 0, 1)
            return self._map(frame, target, along**2 * (3 - 2 * along))

        return [planted_jump, fast_change]


def cases(arena: Arena) -> Iterator[Case]:
    """Each picture takes the next few variations. Half of the pictures are held out."""
    variations, each = VARIATIONS[arena.name], PER_PICTURE[arena.name]
    for place, picture in enumerate(arena.pictures):
        for number in range(place * each, (place + 1) * each):
            # Shifted once the list is through, so that a variation falls in both halves.
            variation = variations[(number + each * (number // len(variations))) % len(variations)]
            if variation == "transition" and picture not in ("circle", "triangle"):
                variation = "occlusion"
            if variation == "hue" and picture == "camera":  # it is grey
                variation = "occlusion"
            yield Case(arena, picture, variation, number, held_out=place % 2 == 1)
