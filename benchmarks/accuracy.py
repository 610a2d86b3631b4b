"""Time to equal accuracy: how long semcont takes to come as close to a converged map as a peer does."""

from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks import peers
from benchmarks.reference import CentredRise
from benchmarks.workloads import SHARED, Workload, shapes, timed
from semcont.core.paths import MODELS
from semcont.explainers import Explainer, KernelShap, Rise

_SEEDS = range(1, 4)
_CONVERGED = 20_000
_LADDER = np.unique((np.geomspace(16, 20_000, 42) / 2).round().astype(int) * 2)


def _trial(make: Callable[[int], np.ndarray], converged: np.ndarray) -> tuple[float, float]:
    """The quickest time over the seeds, and the mean correlation with the converged map."""
    runs = [timed(partial(make, seed)) for seed in _SEEDS]
    return min(run[0] for run in runs), float(
        np.mean([np.corrcoef(run[1].ravel(), converged.ravel())[0, 1] for run in runs])
    )


def _ours(work: Workload, explainer: Explainer, converged: np.ndarray) -> tuple[float, float]:
    return _trial(partial(work.explain, explainer, 1), converged)


def race(
    work: Workload,
    peer: Callable[..., np.ndarray],
    samples: int,
    kind: Callable[[int], Explainer],
    converged: np.ndarray,
) -> None:
    seconds, goal = _trial(partial(peer, work, work.frames[0], samples, 20), converged)
    for count in map(int, _LADDER[80 * (kind(10).name == "kernelshap") < _LADDER]):
        own, reached = _ours(work, kind(count), converged)
        if reached >= goal:
            break
    print(
        f"| {work.title} | {kind(count).title} | {goal:.3f} | {samples} in {seconds:.3g} s | "
        f"{count} in {own:.3g} s ({reached:.3f}) | {seconds / own:.1f} |",
        flush=True,
    )


def main() -> None:
    works = [shapes(), Workload("glasses, 64x64", str(MODELS / "glasses.onnx"), "face", 1, 1000)]
    if (leaf := SHARED / "leaf/leaf.onnx").exists():
        works.append(Workload("leaf, 128x128", str(leaf), str(leaf.with_name("acer_rubrum.jpg")), 1, 1000))
    print("| Model | Explainer | Correlation with the converged map | The peer's samples | Ours | Times faster |")
    for work in works:
        converged = work.explain(CentredRise(masks=_CONVERGED), 1)
        race(
            work, peers.dianna_rise, 10_000 if work.frames.shape[1] <= 64 else 2000, lambda n: Rise(masks=n), converged
        )
        shapley = work.explain(KernelShap(samples=_CONVERGED, estimator="plain"), 1)
        race(work, peers.captum_kernelshap, 1000, lambda n: KernelShap(samples=n), shapley)
