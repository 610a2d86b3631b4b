"""The bundled model of heartbeats: a small network that convolves along time."""

from pathlib import Path
from typing import Any

import torch
from torch import nn

from semcont.modalities.signal.heartbeats import CLASSES, drawn
from semcont.paper.training.export import export, output

_STEPS, _BATCH, _TESTED = 600, 64, 600


def _network() -> nn.Module:
    blocks = [
        (nn.Conv1d(takes, gives, 7, stride, 3), nn.ReLU())
        for takes, gives, stride in ((2, 12, 2), (12, 16, 2), (16, 16, 1))
    ]
    layers = [layer for block in blocks for layer in block]
    return nn.Sequential(*layers, nn.AdaptiveAvgPool1d(1), nn.Flatten(), nn.Linear(16, len(CLASSES)))


def _examples(count: int, seed: int) -> tuple[torch.Tensor, torch.Tensor]:
    waves, classes = drawn(count, seed)
    return torch.from_numpy(waves).transpose(1, 2).contiguous(), torch.from_numpy(classes)


def train(folder: Path, seed: int, steps: int = _STEPS) -> dict[str, Any]:
    output(path := folder / "heart.onnx").check([])
    torch.manual_seed(seed)
    network = _network()
    optimiser = torch.optim.AdamW(network.parameters(), 5e-3)
    for step in range(1, steps + 1):
        waves, classes = _examples(_BATCH, seed * _STEPS + step)
        noisy = waves * (0.6 + 0.8 * torch.rand(_BATCH, 1, 1)) + 0.04 * torch.rand(_BATCH, 1, 1) * torch.randn_like(
            waves
        )
        optimiser.zero_grad()
        nn.functional.cross_entropy(network(noisy), classes, label_smoothing=0.03).backward()
        optimiser.step()
    waves, classes = _examples(_TESTED, seed * _STEPS)
    card = {
        "description": "Tells a normal heartbeat from one with a raised ST segment or an inverted T wave. "
        "It has seen only drawn ones.",
        "modality": "signal",
        "labels": list(CLASSES),
        "training": {
            "command": f"semcont train heart --seed {seed}",
            "network": "three convolutions along time, and a linear layer",
            "steps": steps,
            "held_out": f"{_TESTED} further drawn beats",
            "accuracy": round(float((network(waves).argmax(1) == classes).float().mean()), 4),
        },
    }
    export(network, waves[:2], path, card, ("signal", "logits"))
    return card
