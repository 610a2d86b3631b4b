"""A modality and a task from outside the package. A string of beads is a row of numbers in a text file."""

import numpy as np

import semcont
from semcont.core.drawing import Picture
from semcont.core.features import Features
from semcont.core.variation import BaseVariation
from semcont.models.loading import Loader
from semcont.verdict.terms import Terms


class Fade(BaseVariation):
    """Dim the first half of the beads."""

    name, doing = "fade", "Fading {}"

    def vary(self, frame, theta):
        return frame * np.where(np.arange(len(frame)) < len(frame) / 2, 1 - 0.9 * theta, 1)


class Triples(Features):
    """Beads are hidden three at a time."""

    def __init__(self, model, frame, cut):
        self.frame, self.size = frame, 1 if cut.kind == "points" else 3
        super().__init__(model, len(frame) // self.size)

    def showing(self, shown):
        return np.repeat(shown, self.size, axis=1) * self.frame

    def to_map(self, values):
        return np.repeat(values, self.size)


class Beads(semcont.Modality):
    name, plural, noun, suffixes = "bead", "beads", "bead string", (".row",)
    loader, variations = Loader(), {"fade": Fade}
    read, features = staticmethod(np.loadtxt), Triples

    def drawing(self, frame, values, first, settings):
        return Picture(
            np.tile(frame.clip(0, 1), (8, 1))[..., None], None if values is None else np.tile(values, (8, 1))
        )


class Reach(semcont.Task):
    """The score is the length of the vector of outputs."""

    name, terms = "reach", Terms("reach", "reach", "reach", "what shortens the reach")

    def scores(self, raw):
        return np.linalg.norm(raw.astype(float), axis=1, keepdims=True)
