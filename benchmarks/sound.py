"""Sound: the time over bare passes on wav2vec2, and the gauntlet on the keyword model."""

import os
import time
from typing import Any

import numpy as np
import soxr
import torch

from benchmarks.gauntlet import others, report
from benchmarks.workloads import best_of
from semcont.core.request import Request
from semcont.core.task import Target
from semcont.engine.planning import plan
from semcont.engine.requests import request_of
from semcont.modalities.audio import files

_SAMPLES = 64


def speed() -> None:
    wave = soxr.resample(np.concatenate([files.read(word).wave for word in ("yes", "left")]), 8000, 16000)
    settings = dict.fromkeys(("rise.masks", "lime.samples", "kernelshap.samples"), _SAMPLES) | {"occluder.places": 8}
    planned = plan(
        request_of(
            Request, model="hf:facebook/wav2vec2-base-960h", audio=wave, variation="gain", steps=1, settings=settings
        )
    )
    model: Any = planned.load_model()
    frame = planned.source.series(model.form).frames[0]

    def bare(size: int) -> float:
        batch = torch.from_numpy(wave).repeat(size, 1)
        with torch.inference_mode():
            return best_of(2, lambda: model.runtime.module(batch)) / size

    floor = min(map(bare, (1, 2, 4, 8)))
    print(f"A bare pass over two seconds of speech takes {1000 * floor:.0f} ms. Times that, for each sample:")
    for name, explainer in planned.explainers.items():
        began = time.perf_counter()
        explainer.resolved(model).prepare(model, planned.modality, 0)(frame, [Target(0)])
        print(f"| {name} | {(time.perf_counter() - began) / explainer.cost / floor:.2f} |", flush=True)


def main() -> None:
    parts = os.environ.get("PARTS", "speed gauntlet")
    if "speed" in parts:
        speed()
    if "gauntlet" in parts or "trust" in parts:
        report(list(others.all_trials(others.SOUND)))
