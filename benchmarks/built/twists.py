"""Changes to a network that leave its answers right, and may lead an explainer astray."""

from typing import Literal

import torch
from torch import Tensor, nn

from benchmarks.built.training import Network

Change = Literal["mirrored", "transposed", "rolled", "rounded"]


class Changed(nn.Module):
    """Changes its input first. A move takes the feature maps off the picture, and rounding leaves it no gradient."""

    def __init__(self, network: nn.Module, change: Change) -> None:
        super().__init__()
        self.network, self.change = network, change

    def forward(self, batch: Tensor) -> Tensor:
        if self.change == "mirrored":
            return self.network(batch.flip(3))
        if self.change == "transposed":
            return self.network(batch.transpose(2, 3))
        if self.change == "rolled":
            return self.network(batch.roll(batch.shape[3] // 2, 3))
        return self.network(torch.round(32 * batch) / 32)


class Bypassed(nn.Module):
    """A branch decides. The deeper network, which has the last feature map, barely counts."""

    def __init__(self, branch: nn.Module, network: nn.Module) -> None:
        super().__init__()
        self.branch, self.network = branch, network

    def forward(self, batch: Tensor) -> Tensor:
        logits = self.branch(batch)
        return logits + 0.05 * self.network(batch)[:, : logits.shape[1]]


class OneSided(nn.Module):
    """Its head reads only the three rows or columns of cells along one side: the left, after so many turns."""

    def __init__(self, network: Network, turns: int) -> None:
        super().__init__()
        self.network, self.turns = network, turns

    def forward(self, batch: Tensor) -> Tensor:
        features = self.network.stages(batch)
        axis = 2 if self.turns % 2 else 3
        cells = features.shape[axis]
        return self.network.read(features.narrow(axis, cells - 3 if self.turns in (1, 2) else 0, 3))


class Stepped(nn.Module):
    """Its logits rise in fine steps and sink a little between them, so every gradient has the wrong sign."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: Tensor) -> Tensor:
        logits = self.network(batch)
        return 1.1 * torch.round(64 * logits) / 64 - 0.1 * logits
