"""Detectors, segmenters and encoders, on real models. PARTS narrows it, as in PARTS="libraries overhead faces"."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from benchmarks.choose import TO_START, command
from benchmarks.gauntlet import others, report
from benchmarks.gauntlet.trials import SAMPLING
from benchmarks.tasks import libraries
from benchmarks.tasks.subjects import NAMES, Subject, subject
from benchmarks.workloads import best_of
from semcont.core.model import Model
from semcont.core.task import Target
from semcont.explainers import Rise
from semcont.modalities.image.modality import PICTURES

_TURNS = 2
_ENCODER = "hf:sentence-transformers/all-MiniLM-L6-v2"


def same_as_its_library(name: str, real: Subject) -> None:
    overlaps, errors = zip(*getattr(libraries, name)(real), strict=True)
    print(f"{name}: the least overlap is {min(overlaps):.3f}, and the largest error {max(errors):.4f}", flush=True)


def _ready(real: Subject) -> tuple[Model, np.ndarray, float]:
    """And the seconds of a bare pass, in batches of the size that it is run at."""
    model, frame = libraries.loaded(real, real.pictures[0], like=real.pictures[1] if "dino" in real.model else None)
    batch = model.runtime.put(model.preprocessor.batch(model.put_frames(np.repeat(frame[None], model.batch_size, 0))))
    count = 2 * model.runtime.workers * (1 if "hf:" in real.model else 20)
    with ThreadPoolExecutor(model.runtime.workers) as pool:
        taken = best_of(3, lambda: list(pool.map(model.runtime.forward, [batch] * count)))
    return model, frame, taken / count / model.batch_size


def overhead(name: str, real: Subject) -> None:
    model, frame, each = _ready(real)
    own = Target(model.task.usual(model.scores(frame[None])[0]))
    is_slow = each > 0.02
    rise = Rise(masks=48 if is_slow else 384).resolved(model)
    taken = best_of(2 if is_slow else 5, lambda: rise.prepare(model, PICTURES, 0)(frame, [own])) / rise.count
    print(f"{name}: a bare pass takes {1000 * each:.1f} ms, and each of RISE's masks {taken / each:.2f} times that")


def choice(name: str, real: Subject) -> None:
    each = _ready(real)[2]
    with TemporaryDirectory() as scratch:
        (pictures := Path(scratch, "in")).mkdir()
        for number, picture in enumerate(real.pictures):
            Image.fromarray(picture).save(pictures / f"{number}.png")
        flags = ["--model", real.model, "--images", str(pictures), "--out", f"{scratch}/out"]
        flags += [f"--set={key}={value}" for key, value in real.settings.items()]
        whole = 0.0
        for _ in range(_TURNS):  # a choice stops after ten minutes, and the same command goes on with it
            _, taken, peak = command(["choose", *flags], Path(scratch, "home"))
            whole, answer = whole + taken, json.loads(Path(scratch, "out/answer.json").read_bytes())
            if answer["firm"]:
                break
    state, passes = "firm" if answer["firm"] else "not firm", max(0, whole - TO_START) / each
    print(f"{name}: {state} in {whole:.0f} s, {passes:,.0f} passes, {peak:.2f} GB. {answer['sentence']}", flush=True)


def gauntlet(name: str, real: Subject) -> None:
    """Of the embeddings a text encoder stands in, since a gauntlet takes some 100,000 passes."""
    honest, motions = ("occlusion", *SAMPLING), ("rotation", "shift", "zoom", "contrast")
    mild = {"rotation.end": 20, "shift.end": 0.1, "zoom.end": 0.2, "contrast.end": 0.5}
    if name == "dinov2":
        like = ["The movie was great.", "We had a bad meal.", "It is a cheap hotel.", "The staff were friendly."]
        arena = others.Arena("text", _ENCODER, others.SENTENCES, ("typos", "filler"), honest, 1, like=like)
    elif name != "detr":
        few = dict.fromkeys(("rise.masks", "lime.samples", "kernelshap.samples"), 200)
        settings = {**real.settings, **mild, **few}
        arena = others.Arena(
            "image", real.model, real.pictures[:8], motions, ("hirescam", *honest), 1, settings, steps=6
        )
    else:
        return
    report(list(others.all_trials(arena)))


def main() -> None:
    parts = {"libraries": same_as_its_library, "overhead": overhead, "choose": choice, "gauntlet trust": gauntlet}
    words = os.environ.get("PARTS", "").split()
    for part in [part for part in parts if set(part.split()) & set(words)] or parts:
        for name in [name for name in NAMES if name in words] or NAMES:
            parts[part](name, subject(name))
