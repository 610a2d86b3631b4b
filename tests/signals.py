"""Small models of signals."""

import numpy as np
import torch
from torch import nn


def wavy(length=40, channels=2, seed=0):
    rng = np.random.default_rng(seed)
    along = np.linspace(0, 9, length)[:, None]
    return (np.sin(along * rng.uniform(0.7, 1.5, channels) + rng.uniform(0, 6, channels)) + 0.5).round(3)


def line_cnn(channels=2, classes=3):
    torch.manual_seed(1)
    net = nn.Sequential(
        *(nn.Conv1d(channels, 5, 5, padding=2), nn.ReLU(), nn.MaxPool1d(2), nn.Conv1d(5, 6, 3, padding=1), nn.ReLU()),
        *(nn.AdaptiveAvgPool1d(1), nn.Flatten(), nn.Linear(6, classes)),
    )
    for parameter in net.parameters():
        parameter.data *= 3 if parameter.ndim > 1 else 1
    return net.eval()


class Spy:
    """A function that goes by one stretch of the last channel, and keeps all that it is given."""

    def __init__(self, start=10, stop=16):
        self.stretch, self.seen = slice(start, stop), []

    def __call__(self, waves):
        self.seen.append(waves.copy())
        own = waves.reshape(len(waves), waves.shape[1], -1)[:, self.stretch, -1].mean(axis=1)
        return np.column_stack([-2 * own, 2 * own])
