"""Small models that are trained to read a planted shortcut, so that the right place to point at is known."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import nn

from benchmarks.gauntlet.impostors import clouds

SIDE = 48
KINDS = ("corner mark", "stripe", "tint")


@dataclass(frozen=True)
class Planted:
    model: nn.Module
    region: np.ndarray  # (H, W) booleans
    pictures: list[np.ndarray]  # to choose by
    unseen: list[np.ndarray]
    accuracy: float


def _region(kind: str, rng: np.random.Generator) -> np.ndarray:
    region = np.zeros((SIDE, SIDE), bool)
    if kind == "corner mark":
        region[5:13, 5:13] = True
    elif kind == "stripe":
        region[(top := rng.integers(6, 16)) : top + 4] = True
    else:
        region[8:24, 8:24] = True
    return np.rot90(region, int(rng.integers(4)))


def _picture(kind: str, region: np.ndarray, label: int, rng: np.random.Generator) -> np.ndarray:
    """Clouds, and a disc that draws the eye and says nothing of the class."""
    picture = 0.5 + 0.06 * np.stack([clouds(rng, SIDE) for _ in range(3)], axis=-1)
    y, x = np.indices((SIDE, SIDE)) - rng.uniform(16, 32, (2, 1, 1))
    picture[np.hypot(y, x) < rng.uniform(5, 9)] = rng.choice([0.25, 0.75])
    colour = np.eye(3)[label]
    picture[region] = picture[region] + 0.3 * (colour - 0.33) if kind == "tint" else 0.1 + 0.8 * colour
    return picture.clip(0, 1).astype(np.float32)


def _network() -> nn.Module:
    layers: list[Any] = []
    for before, after in ((3, 12), (12, 24), (24, 24)):
        layers += [nn.Conv2d(before, after, 3, 2 if before < 24 else 1, 1), nn.BatchNorm2d(after), nn.ReLU()]
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(24, 3))


def planted(kind: str, seed: int) -> Planted:
    """Three classes, told apart by nothing but the colour in one region."""
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    torch.manual_seed(seed)
    region, labels = _region(kind, rng), np.arange(636) % 3
    pictures = np.array([_picture(kind, region, int(label), rng) for label in labels])
    inputs, wanted = torch.tensor(pictures).permute(0, 3, 1, 2), torch.tensor(labels)
    network = _network()
    optimiser = torch.optim.Adam(network.parameters(), 0.01)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 400)
    for _ in range(400):
        rows = torch.randint(600, (32,))
        optimiser.zero_grad()
        nn.functional.cross_entropy(network(inputs[rows]), wanted[rows], label_smoothing=0.05).backward()
        optimiser.step()
        schedule.step()
    accuracy = (network.eval()(inputs[600:]).argmax(dim=1) == wanted[600:]).float().mean().item()
    return Planted(network, region, list(pictures[600:612]), list(pictures[612:]), accuracy)
