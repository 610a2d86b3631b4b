"""What is run on each series, and what is kept of it."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from benchmarks.gauntlet.impostors import impostors
from benchmarks.gauntlet.series import PER_PICTURE, Case
from semcont.engine.scoring import verdicts_of
from semcont.verdict.verdict import Verdict

SMALL = ("shapes", "glasses")
SAMPLING = ("rise", "lime", "kernelshap")
REPEATS = ((6, 0), (24, 0), (12, 1), (12, 2))  # steps and seed, besides 12 and 0
# The held-out half, at one step count and seed. It takes a tenth of the time.
ONLY_TRUST = "trust" in os.environ.get("PARTS", "")
_LABEL_ONLY = {"evidence.deletion": False}


@dataclass(frozen=True)
class Trial:
    case: Any  # a Case, of pictures or of others.py
    kind: Literal["honest", "again", "advised", "impostor", "jump", "fast"]
    name: str
    verdict: Verdict
    at_plant: bool = False  # it names a jump where one was planted, or a fast change


def _honest_explainers(case: Case) -> list[str]:
    """A sampled map of a large model takes many seconds, so the leaf has those on two series only."""
    if case.arena.name in SMALL:
        return ["gradcam", "occlusion", "integrated_gradients", *SAMPLING]
    if case.arena.name == "leaf" and case.number in (1, 2):
        return ["gradcam", "occlusion", *SAMPLING]
    return ["gradcam", "occlusion"] if case.number in (0, 3) else ["gradcam"]


def honest(case: Case) -> Iterator[Trial]:
    names = _honest_explainers(case)
    for name, verdict in verdicts_of(case.run(case.request(names, 12))).items():
        yield Trial(case, "honest", name, verdict)
        if verdict.label == "cannot tell" and (advice := re.fullmatch(r"Set (\S+)=(\S+)\.", verdict.remedy or "")):
            followed = case.request([name], 12, 0, **_LABEL_ONLY | {advice[1]: advice[2]})
            yield Trial(case, "advised", name, verdicts_of(case.run(followed))[name])
    for steps, seed in () if ONLY_TRUST else REPEATS:
        if wanted := [name for name in names if name in SAMPLING or not seed]:
            for name, verdict in verdicts_of(case.run(case.request(wanted, steps, seed, **_LABEL_ONLY))).items():
                yield Trial(case, "again", name, verdict)


def planted(case: Case) -> Iterator[Trial]:
    if (plant := case.plant) is None:
        return
    for steps in (12,) if ONLY_TRUST else (6, 12, 24):
        tested = steps == 12 and _faces_impostors(case)
        found = verdicts_of(case.run(case.request(plant.functions(), steps, **{"evidence.deletion": tested})))
        jump, fast = found["planted_jump"], found["fast_change"]
        around = any(min(one["thetas"]) <= plant.theta <= max(one["thetas"]) for one in jump.jumps)
        near = any(abs(one["thetas"][0] - plant.theta) < plant.ramp for one in fast.jumps)
        yield Trial(case, "jump", "planted_jump", jump, around)
        yield Trial(case, "fast", "fast_change", fast, near)
        if tested:
            yield Trial(case, "impostor", "planted_jump", jump)


def _faces_impostors(case: Case) -> bool:
    """On ResNet-18, one series a picture."""
    return case.arena.name != "resnet18" or case.number % PER_PICTURE["resnet18"] == case.number // 4 % 2


def impostor(case: Case) -> Iterator[Trial]:
    if _faces_impostors(case):
        for name, verdict in verdicts_of(case.run(case.request(impostors(case.arena), 12))).items():
            yield Trial(case, "impostor", name, verdict)
