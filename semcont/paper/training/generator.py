"""The bundled face generator: the decoder of a variational autoencoder, trained on drawn faces."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from tqdm import tqdm, trange

from semcont.modalities.image.drawn import faces
from semcont.modalities.image.drawn.looks import Looks
from semcont.paper.training.examples import as_bytes
from semcont.paper.training.export import export, output

SIDE = 64
LATENT = 32
_BATCH = 32
_PRIOR_WEIGHT = 4.0


def aligned_pairs(seeds: range) -> np.ndarray:
    """Each face bare and in glasses, as uint8. All have one pose, as the photos that face GANs learn from do."""
    images = []
    for seed in tqdm(seeds, desc="Drawing", unit="face"):
        looks = Looks.of(seed)
        looks = replace(looks, centre=-0.025j, unit=0.28, turn=0.0, eye_gap=0.41)
        face = faces.draw(looks, (SIDE, SIDE))
        images += [as_bytes(face), as_bytes(faces.with_glasses(face, looks))]
    return np.stack(images)


def _encoder() -> nn.Sequential:
    layers: list[nn.Module] = []
    for before, after in ((3, 16), (16, 32), (32, 64), (64, 96)):
        layers += [nn.Conv2d(before, after, 4, 2, 1, bias=False), nn.BatchNorm2d(after), nn.LeakyReLU(0.2)]
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(96 * 16, 2 * LATENT))


def _decoder() -> nn.Sequential:
    layers = [nn.Linear(LATENT, 128), nn.LeakyReLU(0.2), nn.Linear(128, 128 * 16), nn.Unflatten(1, (128, 4, 4))]
    for before, after in ((128, 96), (96, 48), (48, 32)):
        layers += [nn.LeakyReLU(0.2), nn.ConvTranspose2d(before, after, 4, 2, 1, bias=False), nn.BatchNorm2d(after)]
    return nn.Sequential(*layers, nn.LeakyReLU(0.2), nn.Conv2d(32, 12, 3, padding=1), nn.PixelShuffle(2), nn.Sigmoid())


def _error(made: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
    """Per picture. Edges and the middle of the face count more, or thin rims would be blurred away."""
    y, x = torch.meshgrid(*[torch.linspace(-1, 1, SIDE)] * 2, indexing="ij")
    miss = (made - wanted) * (0.4 + 1.6 * torch.exp(-((x / 0.55) ** 4) - ((y - 0.1) / 0.45) ** 4))
    return (miss.abs().sum() + miss.diff(dim=2).abs().sum() + miss.diff(dim=3).abs().sum()) / len(made)


def train(folder: Path, seed: int = 0, epochs: int = 24, count: int = 2500) -> dict[str, Any]:
    """Write faces.onnx and faces.json into `folder`, and return the card."""
    output(folder / "faces.onnx").check()
    first = faces.TRAINING_SEEDS.start
    images = torch.from_numpy(aligned_pairs(range(first, first + count)))
    torch.manual_seed(seed)
    encoder, decoder = _encoder(), _decoder()
    both = nn.ModuleList([encoder, decoder]).to(memory_format=torch.channels_last)
    batches = math.ceil(len(images) / _BATCH)
    optimiser = torch.optim.Adam(both.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=epochs * batches, pct_start=0.1)
    for _ in trange(epochs, desc="Training", unit="epoch"):
        for rows in torch.randperm(len(images)).tensor_split(batches):
            batch = images[rows] / 255
            batch = torch.where(torch.rand(len(rows), 1, 1, 1) < 0.5, batch.flip(-1), batch)
            mean, log_variance = encoder(batch).chunk(2, dim=1)
            made = decoder(mean + torch.randn_like(mean) * (log_variance / 2).exp())
            divergence = (mean**2 + log_variance.exp() - log_variance - 1).sum(dim=1).mean() / 2
            optimiser.zero_grad()
            (_error(made, batch) + _PRIOR_WEIGHT * divergence).backward()
            optimiser.step()
            schedule.step()

    both.eval().to(memory_format=torch.contiguous_format)
    with torch.no_grad():
        codes = torch.cat([encoder(batch / 255)[:, :LATENT] for batch in images.split(250)])
        # The first layer absorbs the codes' mean and spread, so that standard normal latents give typical faces.
        weight, bias = decoder[0].parameters()
        bias.add_(weight @ codes.mean(dim=0))
        weight.copy_(weight @ torch.linalg.cholesky(codes.T.cov() + 1e-4 * torch.eye(LATENT)))
    card = {
        "description": f"Makes a {SIDE}x{SIDE} face in 0..1 from {LATENT} standard normal numbers.",
        "training": {
            "command": f"semcont train generator --seed {seed}",
            "network": "the decoder of a convolutional variational autoencoder",
            "data": f"{count} drawn faces in one pose, each with and without glasses, and no labels",
            "epochs": epochs,
        },
    }
    export(decoder, torch.zeros(2, LATENT), folder / "faces.onnx", card, ("latent", "image"))
    return card
