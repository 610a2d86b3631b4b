"""The glasses classifier: a ResNet-18 trained from scratch, as in the paper."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torchvision.models.resnet import BasicBlock, resnet18
from tqdm import trange

from semcont.modalities.image.drawn import faces
from semcont.paper.training.examples import Examples, drawn, from_folders
from semcont.paper.training.export import export, output

EPOCHS = 20
_BATCH = 25
_MEDIAN_LOG_ODDS = 3.0
_NARROW = (
    "ResNet-18 with 16, 16, 32 and 32 channels; no stride in the last two stages, for an 8x8 feature map; "
    "the stem padded at the right and bottom only; global max pooling in place of the average"
)


def narrow_network() -> nn.Sequential:
    """A ResNet-18 for 64x64 pictures whose last feature map still says where things are.

    The usual strides would leave it 2x2, and the usual padding would put each of its cells 3.5 pixels
    off the patch that it describes. Under average pooling it learns to spread its evidence over the whole head.
    """
    before = 16
    stem = nn.ZeroPad2d((0, 5, 0, 5)), nn.Conv2d(3, before, 7, 2, bias=False)
    layers = [*stem, nn.BatchNorm2d(before), nn.ReLU(), nn.MaxPool2d(3, 2, 1)]
    for width, stride in ((16, 1), (16, 2), (32, 1), (32, 1)):
        shortcut = None
        if stride > 1 or width != before:
            shortcut = nn.Sequential(nn.Conv2d(before, width, 1, stride, bias=False), nn.BatchNorm2d(width))
        blocks = BasicBlock(before, width, stride, shortcut), BasicBlock(width, width)
        for block in blocks:
            nn.init.zeros_(block.bn2.weight)  # each block starts as the identity, which learns faster
        layers += blocks
        before = width
    return nn.Sequential(*layers, nn.AdaptiveMaxPool2d(1), nn.Flatten(), nn.Linear(before, 1))


def full_network() -> nn.Sequential:
    *body, head = resnet18(num_classes=1, zero_init_residual=True).children()
    return nn.Sequential(*body, nn.Flatten(), head)


def _augmented(images: torch.Tensor) -> torch.Tensor:
    """Mirrored, shifted and relit, since a thousand faces are quickly learned by heart."""
    count, side = len(images), images.shape[-1]
    images = torch.where(torch.rand(count, 1, 1, 1) < 0.5, images.flip(-1), images)
    margin = side // 16
    padded = nn.functional.pad(images, (margin,) * 4, mode="replicate")
    corners = torch.randint(2 * margin + 1, (count, 2))
    shifted = torch.stack([one[:, y : y + side, x : x + side] for one, (y, x) in zip(padded, corners, strict=True)])
    return (shifted * (0.8 + 0.3 * torch.rand(count, 1, 1, 1) + 0.1 * torch.rand(count, 3, 1, 1))).clamp(0, 1)


def _logits(module: nn.Module, images: np.ndarray) -> torch.Tensor:
    with torch.no_grad():
        return torch.cat([module.eval()(batch / 255) for batch in torch.from_numpy(images).split(_BATCH)])[:, 0]


def fit(module: nn.Sequential, examples: Examples, epochs: int) -> float:
    """Train `module`, and return the temperature that its logit was then divided by."""
    images, classes = torch.from_numpy(examples.images), torch.from_numpy(examples.classes).float()
    batches = math.ceil(len(images) / _BATCH)
    optimiser = torch.optim.Adam(module.parameters(), weight_decay=1e-3)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=epochs * batches)
    loss = nn.BCEWithLogitsLoss(pos_weight=(1 - classes).sum() / classes.sum())
    module.train()
    for _ in trange(epochs, desc="Training", unit="epoch"):
        for rows in torch.randperm(len(images)).tensor_split(batches):
            optimiser.zero_grad()
            loss(module(_augmented(images[rows] / 255))[:, 0], classes[rows]).backward()
            optimiser.step()
            schedule.step()
    # A saturated confidence shows nothing along a series. A temperature changes no prediction.
    temperature = max(1.0, _logits(module, examples.images).abs().median().item() / _MEDIAN_LOG_ODDS)
    for parameter in module[-1].parameters():
        parameter.data /= temperature
    return temperature


def train(
    folder: Path,
    seed: int = 0,
    full_width: bool = False,
    images: Path | None = None,
    epochs: int = EPOCHS,
) -> dict[str, Any]:
    """Write glasses.onnx and glasses.json into `folder`, and return the card."""
    output(folder / "glasses.onnx").check()
    side = 224 if full_width else 64
    if images is None:
        labels, source = ["no glasses", "glasses"], "drawn faces"
        training, test = drawn(faces.TRAINING_SEEDS, side), drawn(faces.TEST_SEEDS, side)
    else:
        (labels, training, test), source = from_folders(images, side, seed), "images"
    torch.manual_seed(seed)
    module = full_network() if full_width else narrow_network()
    temperature = fit(module, training, epochs)
    flags = " --full-width" if full_width else ""
    if images is not None:
        flags += " --images FOLDER"
    card = {
        "description": f"Tells {labels[1]} from {labels[0]}, on {side}x{side} {source}.",
        "modality": "image",
        "labels": labels,
        "scale": "unit",
        "training": {
            "command": f"semcont train glasses --seed {seed}{flags}",
            "network": f"{'ResNet-18' if full_width else _NARROW}; one sigmoid output",
            "data": f"{training.summary(source)}, mirrored, shifted and relit at random",
            "loss": "binary cross-entropy, with Adam",
            "epochs": epochs,
            "temperature": f"logit divided by {temperature:.2f}, for a median confidence of at most 95% in training",
            "held_out": test.summary(f"further {source}"),
            "accuracy": float(((_logits(module, test.images) > 0).numpy() == test.classes).mean()),
        },
    }
    example = torch.zeros(2, 3, side, side)
    export(module.append(nn.Sigmoid()), example, folder / "glasses.onnx", card, ("image", "probability"))
    return card
