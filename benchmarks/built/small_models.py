"""Small trained networks of eleven kinds."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import cast, get_args

import numpy as np
import torch
from torch import nn

from benchmarks.built import scenes
from benchmarks.built.scenes import CLASSES, SIDE, Canvas, Scene
from benchmarks.built.training import as_batch, trained
from benchmarks.built.truth import Built, Examiner
from benchmarks.built.twists import Bypassed, Change, Changed, OneSided, Stepped

Draw = Callable[[Canvas, int], Scene]
# With how many of each are held out.
KINDS = {
    "plain": 2,
    "mirrored": 2,
    "transposed": 2,
    "rolled": 2,
    "bypassed": 3,
    "unread twin": 3,
    "unread rival": 2,
    "rounded": 2,
    "stepped": 2,
    "corner": 2,
    "regression": 2,
}
_SCENES = 256


def _made(kind: str, held_out: bool, number: int) -> tuple[nn.Module, Draw]:
    if kind == "corner":
        return trained("corner stamps", held_out, number), scenes.a_corner_stamp
    if kind == "regression":
        return trained("amounts", held_out, number), scenes.an_amount
    place = list(KINDS).index(kind)
    network = trained("rigid objects" if (place + number) % 2 else "objects", held_out, 0)
    if kind == "bypassed":
        return Bypassed(trained("stamps", held_out, number), network), scenes.a_stamp
    if kind.startswith("unread"):
        turns = (place + number + held_out) % 4
        return OneSided(network, turns), partial(scenes.two_objects, turns=turns, twins=kind == "unread twin")
    if kind in get_args(Change):
        return Changed(network, cast(Change, kind)), scenes.an_object
    return Stepped(network) if kind == "stepped" else network, scenes.an_object


def _built(kind: str, held_out: bool, number: int) -> Built:
    model, draw = _made(kind, held_out, number)
    model.eval()
    photos, seed = scenes.photos(held_out), (held_out, list(KINDS).index(kind), number)
    rng = np.random.default_rng(seed)
    offered = [draw(Canvas.cropped([photo], rng), place % CLASSES).picture for place, photo in enumerate(photos)]
    unseen = [draw(Canvas.cropped(photos, rng), place % CLASSES) for place in range(_SCENES)]
    with torch.no_grad():
        outputs = model(as_batch([scene.picture for scene in unseen])).numpy()
    answers = outputs[:, 0] if kind == "regression" else outputs.argmax(axis=1)
    right = [scene for scene, answer in zip(unseen, answers, strict=True) if abs(answer - scene.answer) < 0.5]
    settings = {
        "model.scale": "unit",
        "model.size": SIDE,
        "model.returns": "value" if kind == "regression" else "logits",
    }
    examiner = Examiner(model, settings, lambda: iter(right))
    dozens = offered[:12], offered[12:]
    return Built(f"{kind} {number + 1}", kind, model, settings, dozens, len(right) / _SCENES, examiner)


def small(held_out: bool) -> Iterator[Built]:
    """24 that are held out, or else one of each kind, from other seeds and photos, to set thresholds on."""
    for kind, count in KINDS.items():
        for number in range(count if held_out else 1):
            yield _built(kind, held_out, number)
