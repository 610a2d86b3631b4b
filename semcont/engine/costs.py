"""How much work a plan is. Progress bars and every estimate of time count with these."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from semcont.core.errors import InputError
from semcont.core.explainer import Explainer
from semcont.core.model import Model
from semcont.engine.checks import MARKS
from semcont.engine.planning import Plan
from semcont.explainers.sampling import Sampling
from semcont.verdict.label import FEWEST_STEPS
from semcont.verdict.merit import PROBES

_OVERHEAD = 1.2  # masking and fitting, on top of the model's own time
_TO_START, _PER_MAP = 0.3, 0.008  # seconds to set up and to score, which outweigh a small model's own
_BISECTED = 0.4  # of the frames that bisection may add, as a rule
_MADE_AGAIN, _IN_FLOAT32 = 0.6, 2  # how often maps from 16 bits must be, and how many times as long that takes
_NEW_AFTER_AN_EDIT = 0.55  # of a frame's samples. Those that hide the edit were run for the frame before
ASSUMED_FRAMES = 10  # of a ready-made series that has not been read


def of_the_judge(plan: Plan) -> int:
    """Its passes, however many maps it marks."""
    return 2 * PROBES * MARKS if plan.evidence.deletion else 0


def _is_smooth(plan: Plan) -> bool:
    return bool(plan.source.variation and plan.source.variation.is_smooth)


def _pool(explainer: Explainer) -> Hashable:
    """Explainers with the same pool share their samples, and so their passes."""
    return explainer.pool if isinstance(explainer, Sampling) else explainer.name


def _thinning(model: Model, plan: Plan, explainers: Sequence[Explainer], frame: np.ndarray | None) -> dict[str, float]:
    """The share of each one's `cost` that reaches the model. A short sentence can be hidden in only so many ways."""
    if frame is None or not plan.modality.has_few_places:
        return {}
    found, new = {}, 1 if _is_smooth(plan) or plan.modality.inputs_are_files else _NEW_AFTER_AN_EDIT
    for one in explainers:
        with suppress(Exception):  # which the run itself will meet, and report
            found[one.name] = new * one.passes(model, plan.modality, frame) / max(1, one.cost)
    return found


@dataclass(frozen=True)
class Work:
    plan: Plan
    frames: int
    thinning: Mapping[str, float] = field(default_factory=dict)
    is_rounded: bool = False  # its samples run in 16 bits
    bisected: float = _BISECTED

    def maps(self, explainer: Explainer) -> int:
        """With the extra ones for its verdict."""
        evidence, bisects = self.plan.evidence, _is_smooth(self.plan) and self.frames > FEWEST_STEPS
        added = round(self.bisected * evidence.added_frames(explainer)[0]) if bisects else 0
        return self.frames + added + evidence.repeats(explainer)

    def cost(self, explainer: Explainer) -> int:
        return max(1, round(explainer.cost * self.thinning.get(explainer.name, 1)))

    def again(self, explainer: Explainer) -> int:
        """What to expect for making its maps again in float32, in quick passes."""
        if not (self.is_rounded and isinstance(explainer, Sampling)):
            return 0
        return round(_MADE_AGAIN * _IN_FLOAT32 * self.cost(explainer) * self.maps(explainer))

    def passes(self, explainers: Sequence[Explainer]) -> int:
        by_pool: dict[Hashable, int] = defaultdict(int)
        for one in explainers:
            by_pool[_pool(one)] = max(by_pool[_pool(one)], self.cost(one) * self.maps(one) + self.again(one))
        return sum(by_pool.values()) + of_the_judge(self.plan)


def work_of(model: Model, plan: Plan, explainers: Sequence[Explainer], frames: int, first: np.ndarray | None) -> Work:
    return Work(plan, frames, _thinning(model, plan, explainers, first), model.in_float32() is not None)


def total_passes(plan: Plan) -> int:
    """For a limit, so with all that bisection may add."""
    return Work(plan, frames_of(plan), bisected=1).passes(list(plan.explainers.values()))


def frames_of(plan: Plan) -> int:
    """A file of many pages counts as one until it is decoded."""
    with suppress(InputError):  # which reading the series will raise again
        if (frames := plan.source.most_frames()) > 1:
            return frames
    return ASSUMED_FRAMES


def seconds(passes: int, maps: int, seconds_per_pass: float) -> float:
    return _TO_START + _PER_MAP * maps + _OVERHEAD * seconds_per_pass * passes


class Meter:
    """How far a run has come. What is left grows if more samples are needed, but the share never falls."""

    def __init__(self, work: Work, explainers: Sequence[Explainer]) -> None:
        self.share, self._work = 0.0, work
        self._waiting = {one.name: one for one in explainers}  # each with the most samples that it is known to need
        self._exact: set[str] = set()  # those that are making their maps again in float32
        self._made: Counter[Hashable] = Counter()  # maps, by explainer, cost and precision
        self._paid: dict[Hashable, Counter[int]] = defaultdict(Counter)  # by pool and precision: each map's passes
        self._judge = of_the_judge(work.plan)  # until the first explainer has been marked

    def made_a_map(self, explainer: Explainer, is_exact: bool) -> None:
        name, cost = explainer.name, self._work.cost(explainer) * (_IN_FLOAT32 if is_exact else 1)
        self._waiting[name] = max(self._waiting[name], explainer, key=lambda one: one.cost)
        self._exact |= {name} if is_exact else set()
        paid, number = self._paid[_pool(explainer), is_exact], self._made[name, cost, is_exact]
        self._made[name, cost, is_exact] += 1
        if (new := cost - paid[number]) > 0:
            paid[number] = cost
            self._advance(new)

    def finished(self, name: str) -> None:
        del self._waiting[name]
        judged, self._judge = self._judge, 0
        self._advance(judged)

    def _advance(self, passes: float) -> None:
        self.share += (1 - self.share) * passes / (passes + max(self._left(), 2 * passes, 1))

    def _left(self) -> float:
        by_pool: dict[Hashable, float] = defaultdict(float)
        for one in self._waiting.values():
            is_exact, maps = one.name in self._exact, range(self._work.maps(one))
            cost, paid = self._work.cost(one) * (_IN_FLOAT32 if is_exact else 1), self._paid[_pool(one), is_exact]
            left = sum(max(0, cost - paid[number]) for number in maps) + (0 if is_exact else self._work.again(one))
            by_pool[_pool(one)] = max(by_pool[_pool(one)], left)
        return sum(by_pool.values()) + self._judge
