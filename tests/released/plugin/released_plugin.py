"""A plug-in written against release 0.1.0. It stands for those that others have published, so never edit it."""

from typing import Literal

import numpy as np
from pydantic import Field

import semcont


class Bands(semcont.Explainer):
    """Greys out one horizontal band at a time."""

    name, title, random, signed = "bands", "Bands", False, True
    count: int = Field(8, ge=2, le=32, description="How many bands.")

    def explain(self, predict, frame, target, seed):
        band = np.arange(len(frame)) * self.count // len(frame)
        hidden = [np.where((band == n)[:, None, None], 0.5, frame) for n in range(self.count)]
        drops = predict([frame])[0, target] - predict(hidden)[:, target]
        return np.broadcast_to(drops[band, None], frame.shape[:2])


class Gamma(semcont.Variation):
    """Darken the mid-tones."""

    name, axis = "gamma", "Gamma less one"
    end: float = Field(2, gt=0, le=5, description="The last frame's gamma, less one.")

    def vary(self, image, theta):
        return image ** (1 + theta)


class Specks(semcont.Explainer):
    """Darkens random pixels. It takes every kind of setting, draws from its seed, and writes into its frame."""

    name, title, version = "specks", "Specks", 3
    tries: int = Field(8, ge=2, description="How many pictures.")
    share: float = Field(0.1, gt=0, lt=1, description="The share of pixels that each darkens.")
    pooling: Literal["mean", "max"] = "mean"
    flipped: bool = False
    channels: str = "0"

    def explain(self, predict, frame, target, seed):
        hidden = np.random.default_rng(seed).random((self.tries, *frame.shape[:2])) < self.share
        frame[..., [int(channel) for channel in self.channels.split(",")]] *= 0.9
        scores = predict(frame * ~hidden[..., None])[:, target]
        pooled = getattr(np, self.pooling)(hidden * np.log(scores)[:, None, None], axis=0)
        return -pooled if self.flipped else pooled


class Wipe(semcont.Variation):
    """Blacken the picture from the top. It has no `end` of its own."""

    name, axis, changes_class = "wipe", "Share wiped", True

    def vary(self, image, theta):
        wiped = image.copy()
        wiped[: round(theta * len(image) / 2)] = 0
        return wiped
