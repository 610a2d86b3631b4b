"""The small networks that the twists start from. Each trains in seconds, and is kept."""

import os
from collections.abc import Callable
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn

from benchmarks.built import scenes
from benchmarks.built.scenes import CLASSES, OBJECTS, STAMPS, Canvas
from semcont.core.digests import key
from semcont.core.paths import cache_dir

# Rigid objects lose their class when they are squeezed. The others keep it.
Subject = Literal["objects", "rigid objects", "corner stamps", "stamps", "amounts"]
Example = Callable[[Canvas], tuple[np.ndarray, np.ndarray]]  # gives a picture and the outputs that are wanted
_EXAMPLES, _STEPS, _BATCH = 2400, 450, 24


class Network(nn.Module):
    def __init__(self, widths: tuple[int, ...], outputs: int) -> None:
        super().__init__()
        stages = []
        for number, (before, after) in enumerate(pairwise((3, *widths))):
            # An even kernel keeps each cell centred on its pixels, so that no CAM is off by half a cell.
            conv = nn.Conv2d(before, after, 4, 2, 1) if number < 3 else nn.Conv2d(before, after, 3, 1, 1)
            stages.append(nn.Sequential(conv, nn.BatchNorm2d(after), nn.ReLU()))
        self.stages, self.head = nn.Sequential(*stages), nn.Linear(widths[-1], outputs)

    def forward(self, batch: Tensor) -> Tensor:
        return self.read(self.stages(batch))

    def read(self, features: Tensor) -> Tensor:
        # A mark fills few cells, so a plain mean would need more training to give firm logits.
        return self.head(features.sum(dim=(2, 3)) / 8)


def as_batch(pictures: list[np.ndarray]) -> Tensor:
    return torch.from_numpy(np.array(pictures)).permute(0, 3, 1, 2)


def _squeezed_pair(canvas: Canvas) -> np.ndarray:
    rng, axis = canvas.rng, int(canvas.rng.integers(2))
    pair = [scenes.an_object(Canvas(canvas.picture, rng), label).picture for label in rng.integers(CLASSES, size=2)]
    both = np.concatenate(pair, axis).swapaxes(0, axis)
    return ((both[::2] + both[1::2]) / 2).swapaxes(0, axis)


def _example(subject: Subject, canvas: Canvas) -> tuple[np.ndarray, np.ndarray]:
    """Some have no evidence and so no class. Else the network could know one class by the lack of the others."""
    rng, outputs = canvas.rng, 1 if subject == "amounts" else CLASSES
    label, side = int(rng.integers(CLASSES)), int(rng.integers(12, 20))
    nothing = np.full(outputs, 0 if subject == "amounts" else 1 / CLASSES)
    if rng.random() < 0.15:
        return canvas.clutter(OBJECTS if "stamps" in subject else STAMPS), nothing
    if subject == "amounts":
        scene = scenes.an_amount(canvas, label)
        return scene.picture, np.array([scene.answer])
    squeezed = rng.random() < 0.35
    if squeezed and subject == "rigid objects":
        return _squeezed_pair(canvas), nothing
    height, width = rng.permutation([side, side // 2 if squeezed else side]).tolist()
    if subject == "corner stamps":
        scene = scenes.a_corner_stamp(canvas, label)
    elif subject == "stamps":
        scene = scenes.a_stamp(canvas, label, (height // 2 + 1, width // 2 + 1))
    else:
        scene = scenes.an_object(canvas, label, (height, width))
    return scene.picture, 0.97 * np.eye(CLASSES)[label] + 0.0075


def train(network: Network, example: Example, held_out: bool, rng: np.random.Generator) -> None:
    photos = scenes.photos(held_out)
    pictures, answers = zip(*(example(Canvas.cropped(photos, rng)) for _ in range(_EXAMPLES)), strict=True)
    inputs, wanted = as_batch(list(pictures)), torch.tensor(np.array(answers), dtype=torch.float32)
    loss = nn.functional.smooth_l1_loss if wanted.shape[1] == 1 else nn.functional.cross_entropy
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=_STEPS, pct_start=0.15)
    for rows in torch.from_numpy(rng.integers(_EXAMPLES, size=(_STEPS, _BATCH))):
        optimiser.zero_grad()
        loss(network(inputs[rows]), wanted[rows]).backward()
        optimiser.step()
        schedule.step()


@cache
def trained(subject: Subject, held_out: bool, number: int) -> Network:
    # The code is in the name, so that a changed recipe never finds old weights.
    name = key(subject, held_out, number, [Path(file).read_text("utf-8") for file in (__file__, scenes.__file__)])
    seed, path = int(key(subject, held_out, number)[:8], 16), cache_dir() / "built" / f"{name}.pt"
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = Network(
            (12, 20, 24) if subject == "stamps" else (12, 20, 32, 32), 1 if subject == "amounts" else CLASSES
        )
    if path.exists():
        network.load_state_dict(torch.load(path, weights_only=True))
    else:
        train(network, partial(_example, subject), held_out, np.random.default_rng(seed))
        path.parent.mkdir(parents=True, exist_ok=True)
        torch.save(network.state_dict(), draft := path.with_suffix(f".{os.getpid()}"))
        draft.replace(path)
    return network.eval()
