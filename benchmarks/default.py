"""A default run on a real model, beside the old floor: the 63,000 bare passes that 1,000 samples a frame would take."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.reference import CentredRise
from benchmarks.workloads import TRAINED, Workload, best_of, trained_resnet
from semcont.api.saved import save
from semcont.core.request import Request
from semcont.engine.planning import plan
from semcont.engine.requests import request_of
from semcont.engine.running import Run
from semcont.engine.scoring import verdicts_of
from semcont.explainers import KernelShap, Lime, Rise
from semcont.modalities.image.modality import PICTURES

_OLD_PASSES = 63_000
_CONVERGED = 6000
_SEEDS = (1, 2, 3)


def _run(precision: str) -> dict[str, Any]:
    """In a process of its own, with an empty cache."""
    began = time.perf_counter()
    settings = {"model.precision": precision}
    planned = plan(request_of(Request, model=TRAINED, image="cat", variation="rotation", steps=20, settings=settings))
    model = planned.load_model()
    loaded, first = time.perf_counter(), None
    for step in Run(planned, model, cache=True).steps(first_look=True):
        if first is None and step.preview and len(step.preview.maps) == len(PICTURES.explainers):
            verdicts_of(step.preview)
            first = time.perf_counter() - loaded
    save(step.result, Path(os.environ["SEMCONT_HOME"], "run"))
    return {
        "whole": time.perf_counter() - began,
        "first": first,
        "peak": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10),
        "settings": step.result.request.settings,
        "labels": {name: (one.label, one.trusted) for name, one in verdicts_of(step.result).items()},
    }


def _old_floor(work: Workload) -> float:
    batches = (np.repeat(np.moveaxis(work.frames[:1], -1, 1), size, axis=0) for size in (1, 4, 20))
    each = (best_of(3, lambda one=one: [work.forward(one) for _ in range(100 // len(one))]) / 100 for one in batches)  # type: ignore[misc]
    return _OLD_PASSES * min(each)


def _cold(precision: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as home:
        line = [sys.executable, "-m", "benchmarks.default", precision]
        return json.loads(subprocess.check_output(line, env=os.environ | {"SEMCONT_HOME": home}))


def _closeness(work: Workload, settings: dict[str, Any]) -> None:
    """The converged maps come from the literal formulas and another seed, so they favour neither side."""
    from benchmarks import accuracy, peers

    quick = replace(work, precision="auto")
    for kind, plain in (
        (Rise, CentredRise()),
        (Lime, Lime(estimator="plain")),
        (KernelShap, KernelShap(estimator="plain")),
    ):
        converged, chosen = quick.explain(plain.with_count(_CONVERGED), 1, 99), kind.parse(settings)
        then, now = (
            np.mean([np.corrcoef(quick.explain(one, 1, seed).ravel(), converged.ravel())[0, 1] for seed in _SEEDS])
            for one in (plain, chosen)
        )
        print(f"{kind.title}: {then:.3f} with {plain.count} plain samples, {now:.3f} with {chosen.count}", flush=True)
        if kind is Rise:
            accuracy.race(work, peers.dianna_rise, 1000, lambda count: Rise(masks=count), converged)


def main() -> None:
    work = trained_resnet()
    print("| Precision | Old floor | The run | Times the floor | First look | Times the floor | Peak MB |")
    before = _old_floor(work)
    for precision in ("auto", "float32"):
        run = _cold(precision)
        after = _old_floor(work)
        floor, before = (before + after) / 2, after
        times = " | ".join(f"{run[part]:.0f} s | {run[part] / floor:.3f}" for part in ("whole", "first"))
        print(f"| {run['settings']['model.precision']} | {floor:.0f} s | {times} | {run['peak']:.0f} |")
        print(
            f"  {run['labels']}",
            [run["settings"][key] for key in ("rise.masks", "lime.samples", "kernelshap.samples")],
            flush=True,
        )
    _closeness(work, run["settings"])


if __name__ == "__main__":
    print(json.dumps(_run(sys.argv[1])))
