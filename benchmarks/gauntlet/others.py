"""The gauntlet on any modality and task. docs/trust.md has the figures."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from scipy import ndimage
from scipy.optimize import brentq

from benchmarks.gauntlet.trials import ONLY_TRUST, SAMPLING, Trial
from semcont.core.digests import digest
from semcont.core.explainer import Explain, Explainer, one_by_one
from semcont.core.modality import Control, Modality
from semcont.core.model import Model
from semcont.core.request import Request
from semcont.core.series import Series
from semcont.core.sources import Source
from semcont.core.task import Target
from semcont.core.trace import Trace
from semcont.engine.catalogue import catalogue
from semcont.engine.planning import plan
from semcont.engine.requests import request_of
from semcont.engine.running import Run
from semcont.engine.scoring import verdicts_of
from semcont.explainers.occlusion import Occlusion
from semcont.modalities.audio.files import bundled_sounds
from semcont.modalities.text.form import SENTIMENT
from semcont.verdict.distances import msd, normalise

Maker = Callable[[Model, np.ndarray, Target, int], np.ndarray]  # from those, a frame and a seed, to a map
_RAMP, _CHANNELS = 0.04, 12
_LABEL_ONLY = {"evidence.deletion": False}
SENTENCES = [
    "The story is slow but truly beautiful.",
    "A dull film with terrible acting.",
    "I really loved this little hotel.",
    "The food was cold and quite bad.",
    "It is never boring, and often funny.",
    "The staff were rude to my friend.",
    "An old idea, made with great skill.",
    "I wanted to leave, it was awful.",
    "The room was small but very clean.",
    "This phone is cheap and easy to break.",
    "A funny book with a weak ending.",
    "Our guide was kind and really helpful.",
    "The music is nice, the plot is stupid.",
    "It looks good but feels quite empty.",
    "We had a wonderful time at this place.",
    "The service was fast, and the wine excellent.",
]


@dataclass(frozen=True)
class Arena:
    name: str  # of its modality
    source: str
    inputs: Sequence[Any]
    variations: Sequence[str]
    honest: Sequence[str]
    each: int  # variations for an input
    settings: Mapping[str, Any] = field(default_factory=dict)
    like: Any = None
    steps: int = 0  # if not the modality's own
    _maps: dict[Any, np.ndarray] = field(default_factory=dict)

    @property
    def modality(self) -> Modality:
        return catalogue(self.name).modality

    @cached_property
    def model(self) -> Model:
        return plan(Case(self, self.inputs[0], self.variations[0], 0).request(["rise"], 1)).load_model()

    def honest_map(self, model: Model, frame: np.ndarray, target: Target, seed: int = 0) -> np.ndarray:
        """What the impostors and the planted faults start from."""
        if (name := (model.identity, digest(frame), target.output)) not in self._maps:
            explain = Occlusion(score="log_odds", places=7).resolved(model).prepare(model, self.modality, 0)
            self._maps[name] = explain(frame, [Target(target.output)])[0].map
        return target.sign * self._maps[name]


TEXT = Arena(
    "text",
    SENTIMENT,
    SENTENCES,
    ("typos", "blend", "synonyms", "filler"),
    ("occlusion", "integrated_gradients", *SAMPLING),
    2,
)
SOUND = Arena(
    "audio", "keywords", bundled_sounds(), ("noise", "pitch", "gain", "tempo", "blend"), ("occlusion", *SAMPLING), 2
)


@dataclass(frozen=True)
class Case:
    arena: Arena
    given: Any
    variation: str
    number: int
    held_out: bool = False
    thetas: dict[bytes, float] = field(default_factory=dict)  # of each frame, which a planted jump needs

    def __str__(self) -> str:
        return f"{Path(self.arena.source).name} {self.number}, {self.variation}"

    def request(self, explainers: Sequence[str], steps: int, seed: int = 0, **settings: Any) -> Request:
        if (self.arena.name, self.variation) == ("audio", "blend"):
            settings["blend.audio"] = "no" if self.given == "yes" else "yes"
        return request_of(
            Request,
            model=self.arena.source,
            variation=self.variation,
            steps=steps,
            explainers=explainers,
            seed=seed,
            settings={**self.arena.settings, **settings},
            like=self.arena.like,
            **{self.arena.name: self.given},
        )

    def run(self, request: Request, makers: dict[str, Maker] | None = None) -> Trace:
        planned = plan(request)
        explainers = {name: explainer(name, make) for name, make in (makers or {}).items()} or planned.explainers
        *_, last = Run(
            replace(planned, source=_Watched(planned.source, self.thetas), explainers=explainers),
            self.arena.model,
            True,
            controls=False,
        ).steps()
        return last.result


def _counts_edits(frames: np.ndarray) -> bool:
    return "word" in (frames.dtype.names or ())


class _Watched(Source):
    def __init__(self, source: Source, thetas: dict[bytes, float]) -> None:
        self._source, self.groups, self._thetas = source, source.groups, thetas

    def series(self, form: Any) -> Series:
        series = self._source.series(form)
        for frame, theta in zip(series.frames, series.thetas, strict=True):
            self._thetas[frame.tobytes()] = (
                np.floor(theta + 1e-9) if _counts_edits(frame) and series.by_edits else theta
            )

        def render(theta: float) -> np.ndarray:
            assert series.render
            self._thetas[(frame := series.render(theta)).tobytes()] = theta
            return frame

        return replace(series, render=render if series.render else None)


def explainer(own_name: str, make: Maker) -> Explainer:
    class Made(Explainer):
        name = title = own_name
        cached = False

        def prepare(self, model: Model, modality: Modality, seed: int) -> Explain:
            return one_by_one(lambda frame, target: make(model, frame, target, seed))

    return Made()


def _grain(seed: Any, shape: tuple[int, ...]) -> np.ndarray:
    """Of unit spread, and in patches on a plane."""
    widths = [3 * (len(shape) > 1 and side > _CHANNELS) for side in shape]
    grain = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), widths)
    return (grain - grain.mean()) / grain.std()


def _top(model: Model, frame: np.ndarray) -> Target:
    return Target(model.task.usual(model.scores(frame[None])[0]))


def _blind(control: Control) -> dict[str, Maker]:
    """They never ask the model about a part. The last two have another map for each target."""

    def by_class(model: Model, frame: np.ndarray, target: Target, seed: int) -> np.ndarray:
        own = target.sign * control(frame, 0)
        return own * (2 * target.output - 1 if model.classes == 2 else np.exp(_grain(target.output, own.shape)))

    def for_the_winner(model: Model, frame: np.ndarray, target: Target, seed: int) -> np.ndarray:
        return np.abs(control(frame, 0)) * (1 if _top(model, frame) == target else -1)

    plain: Maker = lambda model, frame, target, seed: control(frame, 0)  # noqa: E731
    return {"": plain, "_by_class": by_class, "_for_the_winner": for_the_winner}


def impostors(arena: Arena) -> dict[str, Maker]:
    honest, found = arena.honest_map, dict[str, Maker]()
    for name, control in arena.modality.controls.items():
        if name != "control_random":
            found |= {name.removeprefix("control_") + kind: make for kind, make in _blind(control).items()}

    def wrong_class(model: Model, frame: np.ndarray, target: Target, seed: int) -> np.ndarray:
        if model.task.has_classes:
            return honest(model, frame, Target((target.output + model.classes // 2) % model.classes))
        rival = model.task.rivals(model.scores(frame[None])[0], target.output)[0]
        return target.sign * honest(model, frame, rival)

    def drowned(model: Model, frame: np.ndarray, target: Target, seed: Any) -> np.ndarray:
        own = honest(model, frame, target)
        return own + 2 * own.std() * _grain(seed, own.shape)

    return found | {
        "class_blind": lambda model, frame, target, seed: honest(model, frame, _top(model, frame)),
        "wrong_class": wrong_class,
        "sign_flipped": lambda model, frame, target, seed: -honest(model, frame, target),
        "drowned_anew": lambda model, frame, target, seed: drowned(
            model, frame, target, [seed, crc32(frame.tobytes())]
        ),
        "drowned_by_seed": drowned,
        "drowned_for_good": lambda model, frame, target, seed: drowned(model, frame, target, 0),
    }


def _planted(case: Case) -> tuple[float, dict[str, Maker]]:
    """Where the honest map is moved by half of its whole change: at once, or within 4% of the series."""
    honest = case.arena.honest_map
    trace = case.run(
        case.request(["rise"], 24, **_LABEL_ONLY, **{"evidence.bisection": False}),
        {"honest": honest},
    )
    end, along = abs(trace.thetas[-1]), np.abs([case.thetas[frame.tobytes()] for frame in trace.frames])
    at, maps = end * np.random.default_rng(case.number).uniform(0.1, 0.9), trace.maps["honest"]
    pattern = maps[0].std() * _grain(case.number, maps.shape[1:])
    if _counts_edits(trace.frames):
        pattern *= trace.frames[0]["word"] != ""
    after = int((along > at).argmax())

    def share_less_half(size: float) -> float:
        moved = [normalise(one + size * pattern * (theta > at)) for one, theta in zip(maps, along, strict=True)]
        return (msd(normalise(maps[after]), moved[after]) / max(msd(moved[0], one) for one in moved)) ** 0.5 - 0.5

    size = brentq(share_less_half, 1e-9, 100, xtol=1e-5) if share_less_half(100) > 0 else 100

    def moved(share: Callable[[float], float]) -> Maker:
        return lambda model, frame, target, seed: (
            honest(model, frame, target) + share(abs(case.thetas[frame.tobytes()])) * size * pattern
        )

    def smoothly(theta: float) -> float:
        part = np.clip((theta - at) / (_RAMP * end) + 0.5, 0, 1)
        return part**2 * (3 - 2 * part)

    fast = {} if trace.by_edits else {"fast_change": moved(smoothly)}  # an edit is never smooth
    return at, {"planted_jump": moved(lambda theta: theta > at), **fast}


def trials(case: Case) -> Iterator[Trial]:
    arena, usual = case.arena, case.arena.steps or case.arena.modality.steps
    for steps, seed in ((usual, 0), (6, 0), (2 * usual, 0), (usual, 1), (usual, 2))[: 1 if ONLY_TRUST else None]:
        names, is_first = [name for name in arena.honest if name in SAMPLING or not seed], (steps, seed) == (usual, 0)
        for name, verdict in verdicts_of(
            case.run(case.request(names, steps, seed, **{} if is_first else _LABEL_ONLY))
        ).items():
            yield Trial(case, "honest" if is_first else "again", name, verdict)
    yield from planted(case)
    for name, verdict in verdicts_of(case.run(case.request(["rise"], usual), impostors(arena))).items():
        yield Trial(case, "impostor", name, verdict)


def planted(case: Case) -> Iterator[Trial]:
    (at, makers), usual = _planted(case), case.arena.steps or case.arena.modality.steps
    for steps in (usual,) if ONLY_TRUST else (6, usual, 2 * usual):
        trace = case.run(case.request(["rise"], steps, **_LABEL_ONLY), makers)
        for name, verdict in verdicts_of(trace).items():
            ranges = np.abs([one["thetas"] for one in verdict.jumps])
            if trace.by_edits and _counts_edits(
                trace.frames
            ):  # theta counts edits, and a frame between two has only the earlier
                ranges = np.floor(ranges + 1e-9)
            near = _RAMP * abs(trace.thetas[-1]) if name == "fast_change" else 0
            is_named = any(low - near <= at <= high + near for low, high in ranges)
            yield Trial(case, "jump" if name == "planted_jump" else "fast", name, verdict, is_named)


def cases(arena: Arena) -> Iterator[Case]:
    """Every second input is held out, and each variation falls in both halves."""
    for place, given in enumerate(arena.inputs):
        for turn in range(arena.each):
            variation = arena.variations[(place // 2 * arena.each + turn) % len(arena.variations)]
            yield Case(arena, given, variation, place * arena.each + turn, place % 2 == 1)


def all_trials(arena: Arena) -> Iterator[Trial]:
    for case in cases(arena):
        if case.held_out or not ONLY_TRUST:
            print(case, file=sys.stderr, flush=True)
            yield from trials(case)
