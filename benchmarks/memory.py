"""Peak memory with many masks, and how time grows with frames and samples."""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context

import semcont
from benchmarks.workloads import Workload, best_of, resnet, shapes
from semcont.core.files import MB
from semcont.explainers import Rise


def _peak() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / MB


def _growth(work: Workload) -> tuple[float, float]:
    work.classifier.scores(work.frames)
    loaded = _peak()
    work.explain(Rise(masks=10_000), 1)
    return loaded, _peak()


def _run(work: Workload) -> None:
    semcont.score(semcont.run(work.experiment, device="cpu", cache=False))


def main() -> None:
    # A fork of a fresh process, whose peak is not this one's.
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        pool.submit(int).result()
        loaded, peak = pool.submit(_growth, resnet()).result()
    print(f"10,000 masks on B: a peak of {peak:.0f} MB, against {loaded:.0f} MB once the model is loaded")
    base = replace(shapes(), steps=9, samples=500)
    times = [best_of(2, partial(_run, one)) for one in (base, replace(base, steps=99), replace(base, samples=5000))]
    print(f"A, run and scored: {times[0]:.2f} s; ten times the frames {times[1] / times[0]:.1f} times that, ", end="")
    print(f"ten times the samples {times[2] / times[0]:.1f}")
