"""The circle-or-triangle classifier."""

import math
from pathlib import Path

import numpy as np
import torch
from torch import nn
from tqdm import trange

from semcont.modalities.image.drawn.shapes import SHAPES, draw
from semcont.paper.training.export import export, output

SIDE = 64
CLEAR_CONTRAST = 0.2
_TRAINING_CONTRAST = 0.1
_MEDIAN_LOG_ODDS = 3.0


def dataset(count: int, rng: np.random.Generator, least_contrast: float) -> tuple[np.ndarray, np.ndarray]:
    """Balanced (N, 1, 64, 64) shapes near the centre, at any angle and in any two greys, and their classes."""
    classes = np.arange(count) % 2
    images = np.empty((count, 1, SIDE, SIDE), np.float32)
    for index, shape in enumerate(classes):
        contrast = rng.uniform(least_contrast, 1)
        ink, paper = rng.permutation(rng.uniform(0, 1 - contrast) + np.array([0, contrast]))
        offset = rng.uniform(-0.06, 0.06), rng.uniform(-0.06, 0.06)
        cover = draw((SIDE, SIDE), int(shape), rng.uniform(0, 120), rng.uniform(0.2, 0.44), offset)
        images[index, 0] = paper + (ink - paper) * cover
    return images, classes


def network() -> nn.Module:
    return nn.Sequential(
        *(nn.Conv2d(1, 8, 5), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(8, 16, 5), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Linear(16 * 13 * 13, 32), nn.ReLU(), nn.Linear(32, len(SHAPES))),
    )


def train(folder: Path, seed: int = 0, epochs: int = 12, count: int = 12_000) -> float:
    """Write shapes.onnx and shapes.json into `folder`, and return the held-out accuracy."""
    output(folder / "shapes.onnx").check()
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    images, classes = map(torch.from_numpy, dataset(count, rng, _TRAINING_CONTRAST))
    module = network()
    batch = 64
    optimiser = torch.optim.Adam(module.parameters(), weight_decay=2e-3)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=epochs * math.ceil(count / batch))
    for _ in trange(epochs, desc="Training", unit="epoch"):
        for rows in torch.randperm(count).split(batch):
            optimiser.zero_grad()
            nn.functional.cross_entropy(module(images[rows] - 0.5), classes[rows]).backward()
            optimiser.step()
            schedule.step()

    held_out = count // 6
    with torch.no_grad():
        # Centred pixels train far better. The first bias absorbs the shift, so the model takes 0..1.
        first_weight, first_bias, *_, last_weight, last_bias = module.parameters()
        first_bias.sub_(0.5 * first_weight.sum(dim=(1, 2, 3)))
        # A saturated confidence shows nothing along a series. A temperature changes no prediction.
        temperature = module(images[:held_out]).diff().abs().median().item() / _MEDIAN_LOG_ODDS
        last_weight.div_(temperature)
        last_bias.div_(temperature)
        images, classes = map(torch.from_numpy, dataset(held_out, rng, CLEAR_CONTRAST))
        accuracy = (module(images).argmax(dim=1) == classes).double().mean().item()
    card = {
        "description": "Tells a circle from a triangle, on 64x64 grey images.",
        "modality": "image",
        "labels": SHAPES,
        "scale": "unit",
        "training": {
            "command": f"semcont train shapes --seed {seed}",
            "network": "two 5x5 convolutions (8 and 16 channels) with pooling, then two linear layers",
            "data": f"{count} drawn shapes near the centre, at any angle, of contrast {_TRAINING_CONTRAST} or more",
            "epochs": epochs,
            "temperature": f"logits divided by {temperature:.2f}, for a median confidence of 95% in training",
            "held_out": f"{held_out} further shapes of contrast {CLEAR_CONTRAST} or more",
            "accuracy": accuracy,
        },
    }
    export(module, images[:2], folder / "shapes.onnx", card)
    return accuracy
