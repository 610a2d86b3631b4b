"""How well `choose` keeps its time, holds its answer, refuses impostors and finds a shortcut. It takes hours.

CHOOSE narrows it, as in CHOOSE="holds shapes seeds=3". Its words are parts, models, and a number of seeds.
"""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy import ndimage

import semcont
from benchmarks import shortcuts
from benchmarks.gauntlet.arena import Arena, arenas
from benchmarks.gauntlet.impostors import impostors
from benchmarks.workloads import timed
from semcont.engine.progress import Progress
from semcont.engine.requests import request_of
from semcont.engine.settings import Choosing
from semcont.modalities.image.drawn import shapes
from semcont.modalities.image.modality import PICTURES
from semcont.questions.choose.choosing import Choice
from semcont.questions.choose.question import ChoiceRequest, question
from semcont.questions.choose.record import Answer
from semcont.verdict.shares import clearly_more

_LONGER = 20
_NEAR = 2  # pixels. A map's peak may lie this far from the shortcut
_RIVALS = (*PICTURES.explainers, "occlusion", "gradcam_plus_plus", "integrated_gradients", "smoothgrad")


def _pictures(arena: Arena) -> Any:
    if arena.name == "shapes":
        rng = np.random.default_rng(0)
        looks = [(rng.uniform(0, 120), rng.uniform(0.25, 0.38), tuple(rng.uniform(-0.06, 0.06, 2))) for _ in range(24)]
        return [1 - shapes.draw((64, 64), number % 2, *look) for number, look in enumerate(looks)]
    if arena.name == "leaf":  # there is one photo
        return [np.rot90(arena.pictures[view], turns) for view in ("leaf", "mirrored") for turns in range(4)]
    return "faces" if arena.name == "glasses" else arena.pictures


def _request(arena: Arena, **more: Any) -> ChoiceRequest:
    model = arena.name if arena.name in ("shapes", "glasses") else str(arena.path)
    return request_of(ChoiceRequest, model=model, images=_pictures(arena), settings=arena.settings, **more)


def _answers(request: ChoiceRequest) -> Iterator[Progress[Answer]]:
    """With nothing cached or kept."""
    with TemporaryDirectory() as folder:
        yield from Choice(question(request), Path(folder), "cpu", cache=False).steps()


def _watch(request: ChoiceRequest, until: Callable[[Answer], bool]) -> tuple[Answer, Answer | None, float | None]:
    """The last answer, the first firm one, and when the first trial was in."""
    firm = first = None
    for step in _answers(request):
        first = first or (step.result.seconds if step.result.trials else None)
        firm = firm or (step.result if step.result.firm else None)
        if until(step.result):
            break
    return step.result, firm, first


def _is_firm(answer: Answer) -> bool:
    return answer.firm


def _cannot_change(answer: Answer) -> bool:
    """The winner has had every series, and failed too few for another to do clearly better. No time would alter it."""
    if not (answer.firm and answer.use):
        return answer.firm
    winner, images = answer.explainers[answer.use], answer.request.input
    every = Choosing.parse({}).pictures if images == "faces" else len(images or ()) - len(answer.left_out)
    return winner.tried == every and not clearly_more(winner.tried - winner.passed, 0)


def _budget(arena: Arena) -> int:
    return 300 if arena.name == "resnet18" else 60


def keeps_time(arena: Arena) -> None:
    for seconds in (10, 60):
        steps = _answers(_request(arena, seconds=seconds))
        start = next(steps).result  # the model is loaded, and the clock has begun
        taken, last = timed(lambda: [*steps][-1].result)  # noqa: B023
        with TemporaryDirectory() as folder:
            taken += timed(lambda: semcont.save(last, folder))[0]  # noqa: B023
        assert start
        print(f"{arena.name}: {start.seconds + taken:.1f} s of {seconds}", flush=True)


def holds(arena: Arena, seeds: int) -> None:
    """Each seed stops at its first firm answer, the hardest case. The long run has a seed of its own."""
    long, _, _ = _watch(_request(arena, seconds=_LONGER * _budget(arena), seed=100), _cannot_change)
    print(f"{arena.name}, given {_LONGER} times the budget, took {long.seconds:.0f} s:\n{long}", flush=True)
    found = []
    for seed in range(seeds):
        last, firm, first = _watch(_request(arena, seconds=5 * 60, seed=seed), _is_firm)
        when = f"firm after {firm.seconds:.0f} s" if firm else "not firm"
        print(f"  seed {seed}: {last.use} {last.settings}, {when}; first trial after {first:.1f} s", flush=True)
        found += [firm] if firm else []
    same = sum(one.use in (long.use, *long.ties) for one in found)
    in_time = sum(one.seconds <= _budget(arena) for one in found)
    print(f"{arena.name}: {same} of {len(found)} firm answers hold; {in_time} of {seeds} in {_budget(arena)} s")


def stays(arena: Arena, seeds: int) -> None:
    """Each seed's first firm answer, against the end of the same run."""
    same, in_time = 0, 0
    for seed in range(seeds):
        last, firm, first = _watch(_request(arena, seconds=_LONGER * _budget(arena), seed=seed), _cannot_change)
        when = f"{firm.use} firm after {firm.seconds:.0f} s" if firm else "never firm"
        print(f"  seed {seed}: {when}, {last.use} after {last.seconds:.0f} s; first trial {first:.1f} s", flush=True)
        same += bool(firm and firm.use in (last.use, *last.ties))
        in_time += bool(firm and firm.seconds <= _budget(arena))
    print(f"{arena.name}: {same} of {seeds} firm answers stay; {in_time} in {_budget(arena)} s")


def refuses(arena: Arena) -> None:
    answer, _, _ = _watch(_request(arena, explainers=impostors(arena), seconds=_LONGER * 60), _is_firm)
    trusted = [name for name, one in answer.explainers.items() if one.trusted]
    unknown = [name for name, one in answer.explainers.items() if one.trusted is None]
    passed = sum(one.passed for one in answer.explainers.values())
    print(
        f"{arena.name}: chosen {answer.use}, trusted {trusted}, unknown {unknown}; "
        f"{passed} of {answer.trials} trials passed, in {answer.seconds:.0f} s",
        flush=True,
    )


def _aim(planted: shortcuts.Planted, name: str, settings: dict[str, Any]) -> tuple[bool, float]:
    """Whether the map's peak is in the shortcut on most unseen pictures, and how much of its top area is."""
    job = semcont.Experiment(
        model=planted.model,
        series=np.array(planted.unseen[:9]),
        explainers=[name],
        settings=settings | {"explain.target": "predicted", "evidence.deletion": False, "evidence.seeds": 0},
    )
    near = ndimage.binary_dilation(planted.region, iterations=_NEAR)
    maps = semcont.run(job).maps[name]
    peaks = [near[one == one.max()].mean() >= 0.5 for one in maps]
    tops = [near[one >= np.quantile(one, 1 - planted.region.mean())].mean() for one in maps]
    return bool(np.mean(peaks) > 0.5), float(np.mean(tops))


def _best_by_tau(planted: shortcuts.Planted) -> str:
    """The paper's measure alone, on three pictures."""
    taus: dict[str, list[float]] = {name: [] for name in _RIVALS}
    for picture in planted.pictures[:3]:
        job = semcont.Experiment(
            model=planted.model,
            image=picture,
            variation="rotation",
            steps=10,
            explainers=_RIVALS,
            settings={"evidence.deletion": False, "evidence.bisection": False},
        )
        for name, verdict in semcont.score(semcont.run(job)).verdicts.items():
            taus[name].append(verdict.tau or 0)
    return max(taus, key=lambda name: np.mean(taus[name]))


def finds_shortcuts(count: int) -> None:
    rows: dict[str, list[Any]] = {"chosen": [], "at random": [], "by tau": []}
    for seed in range(count):
        planted = shortcuts.planted(kind := shortcuts.KINDS[seed % 3], seed)
        request = request_of(ChoiceRequest, model=planted.model, images=planted.pictures, explainers=_RIVALS, seed=seed)
        answer, _, _ = _watch(request, _is_firm)
        aims = {name: _aim(planted, name, {}) for name in _RIVALS}
        rows["chosen"].append(_aim(planted, answer.use, answer.settings) if answer.use else (False, 0))
        rows["at random"].append(np.mean(list(aims.values()), axis=0))
        rows["by tau"].append(aims[best := _best_by_tau(planted)])
        print(
            f"  {kind}, accuracy {planted.accuracy:.0%}: {answer.use} {rows['chosen'][-1]}; by tau {best}", flush=True
        )
    for how, found in rows.items():
        peaks, tops = np.mean(found, axis=0)
        print(f"{how}: points at the shortcut on {peaks * count:.1f} of {count}, with {tops:.0%} of its top area there")


def main() -> None:
    words = os.environ.get("CHOOSE", "").split()
    seeds = next((int(word.removeprefix("seeds=")) for word in words if word.startswith("seeds=")), 10)
    every = ("time", "stays", "holds", "impostors", "shortcuts")
    parts = [part for part in every if part in words] or every
    found = list(arenas()) if set(parts) != {"shortcuts"} else []
    for arena in [one for one in found if one.name in words] or found:
        if "time" in parts:
            keeps_time(arena)
        if "stays" in parts:
            stays(arena, seeds)
        if "holds" in parts:
            holds(arena, seeds)
        if "impostors" in parts:
            refuses(arena)
    if "shortcuts" in parts:
        finds_shortcuts(seeds)
