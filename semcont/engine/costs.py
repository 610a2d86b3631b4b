"""How much work a plan is. Progress bars and every estimate of time count with these."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from contextlib import suppress

import numpy as np

from semcont.core.errors import InputError
from semcont.core.explainer import Explainer
from semcont.engine.checks import MARKS
from semcont.engine.planning import Plan
from semcont.explainers.sampling import Sampling
from semcont.verdict.label import FEWEST_STEPS
from semcont.verdict.merit import PROBES

_OVERHEAD = 1.3  # masking and fitting, on top of the model's own time
_TO_START, _PER_MAP = 0.5, 0.02  # seconds to set up and to score, which outweigh a small model's own
ASSUMED_FRAMES = 10  # of a ready-made series that has not been read


def of_the_judge(plan: Plan) -> int:
    """Its passes, however many maps it marks."""
    return 2 * PROBES * MARKS if plan.evidence.deletion else 0


def _maps(plan: Plan, explainer: Explainer, frames: int) -> int:
    """How many it makes, with the extra ones for its verdict. Bisection may need fewer."""
    added = plan.evidence.added_frames(explainer)[0] if (plan.request.steps or 0) >= FEWEST_STEPS else 0
    return frames + added + plan.evidence.repeats(explainer)


def _pool(explainer: Explainer) -> Hashable:
    """Explainers with the same pool share their samples, and so their passes."""
    return explainer.pool if isinstance(explainer, Sampling) else explainer.name


def passes(plan: Plan, explainers: Sequence[Explainer], frames: int) -> int:
    by_pool: dict[Hashable, int] = defaultdict(int)
    for one in explainers:
        by_pool[_pool(one)] = max(by_pool[_pool(one)], max(1, one.cost) * _maps(plan, one, frames))
    return sum(by_pool.values()) + of_the_judge(plan)


def total_passes(plan: Plan) -> int:
    return passes(plan, list(plan.explainers.values()), frames_of(plan))


def frames_of(plan: Plan) -> int:
    """A file of many pages counts as one until it is decoded."""
    with suppress(InputError):  # which reading the series will raise again
        if (frames := plan.source.most_frames()) > 1:
            return frames
    return ASSUMED_FRAMES


def seconds(plan: Plan, seconds_per_pass: float) -> float:
    frames = frames_of(plan)
    explainers = list(plan.explainers.values())
    besides = _TO_START + _PER_MAP * sum(_maps(plan, one, frames) for one in explainers)
    return besides + _OVERHEAD * seconds_per_pass * passes(plan, explainers, frames)


class Meter:
    """How far a run has come. What is left grows if more samples are needed, but the share never falls."""

    def __init__(self, plan: Plan, explainers: Sequence[Explainer], frames: int) -> None:
        self.share = 0.0
        self._plan, self._frames = plan, frames
        self._waiting = {one.name: one for one in explainers}  # each with the most samples that it is known to need
        self._made: Counter[tuple[str, int]] = Counter()  # maps, by explainer and cost
        self._paid: dict[Hashable, np.ndarray] = {}  # by pool: the passes so far for each map

    def made_a_map(self, explainer: Explainer) -> None:
        name, cost = explainer.name, max(1, explainer.cost)
        self._waiting[name] = max(self._waiting[name], explainer, key=lambda one: one.cost)
        paid = self._paid.setdefault(_pool(explainer), np.zeros(_maps(self._plan, self._waiting[name], self._frames)))
        number = self._made[name, cost]
        self._made[name, cost] += 1
        if number < len(paid) and (new := cost - paid[number]) > 0:
            self.share += (1 - self.share) * new / max(self._left(), 2 * new)
            paid[number] = cost

    def _left(self) -> float:
        waiting = list(self._waiting.values())
        paid = sum(self._paid[pool].sum() for pool in set(map(_pool, waiting)) if pool in self._paid)
        return passes(self._plan, waiting, self._frames) - paid + 1

    def finished(self, name: str) -> None:
        del self._waiting[name]
