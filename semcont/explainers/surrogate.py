"""What LIME and KernelSHAP share: hide segments, score the result, and fit a value to each segment."""

from functools import lru_cache, partial
from typing import Literal

import numpy as np
from pydantic import Field

from semcont.core.errors import Declined
from semcont.core.explainer import Explain, Perturbing, fill_colour, one_blas_thread
from semcont.models.classifier import Classifier, Native

MAX_SEGMENTS = 1000


class Surrogate(Perturbing):
    signed = True
    samples: int = Field(1000, ge=10, le=100_000, description="Pictures with hidden segments, per frame.")
    segments: int = Field(36, ge=2, le=500, description="About how many segments; quickshift finds its own number.")
    segmentation: Literal["slic", "quickshift", "grid"] = Field(
        "slic", description="How a frame is cut up. The fixed grid shows how much of a jump is the segments moving."
    )
    fill: Literal["mean", "border", "black", "segment_mean"] = Field(
        "mean", description="The colour of a hidden segment. Its own mean does not hide a flat one."
    )

    @property
    def cost(self) -> int:
        return self.samples

    def coalitions(self, count: int, seed: int) -> np.ndarray:
        """(samples, count) booleans: which segments each sample shows."""
        raise NotImplementedError

    def fit(self, coalitions: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """A value per segment."""
        raise NotImplementedError

    def segment(self, frame: np.ndarray) -> np.ndarray:
        """(H, W) segment numbers from 0, without gaps."""
        from skimage.segmentation import quickshift, slic

        height, width, _ = frame.shape
        colour = np.broadcast_to(frame, (height, width, 3)).astype(np.float64)  # so grey is cut as colour is
        if self.segmentation == "slic":
            # Below this compactness, fine texture shatters SLIC's clusters and they merge into a few.
            labels = slic(colour, self.segments, compactness=20, sigma=0.5, start_label=0)
        elif self.segmentation == "quickshift":
            labels = quickshift(colour, kernel_size=4, max_dist=200, ratio=0.2, rng=0)  # as the lime package
        else:
            rows = int(np.clip(round((self.segments * height / width) ** 0.5), 1, self.segments))
            columns = round(self.segments / rows)
            labels = (np.arange(height) * rows // height)[:, None] * columns + np.arange(width) * columns // width
        return np.unique(labels, return_inverse=True)[1].reshape(height, width)

    def hidden(self, frame: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """The frame with every segment hidden."""
        if self.fill != "segment_mean":
            return np.broadcast_to(fill_colour(frame, self.fill), frame.shape)
        sums = np.zeros((labels.max() + 1, frame.shape[-1]))
        np.add.at(sums, labels, frame)
        return (sums / np.bincount(labels.ravel())[:, None]).astype(np.float32)[labels]

    def prepare(self, classifier: Classifier, seed: int) -> Explain:
        draw = lru_cache(maxsize=8)(partial(self.coalitions, seed=seed))
        put = classifier.runtime.put

        def explain(frame: np.ndarray, target: int) -> np.ndarray:
            labels = self.segment(frame)
            count = int(labels.max()) + 1
            if count > min(MAX_SEGMENTS, self.samples - 1) and 2**count > self.samples:
                raise Declined(
                    f"{self.samples} samples cannot weigh {count} segments; use more samples or fewer segments"
                )
            coalitions = draw(count)
            hidden = self.hidden(frame, labels)
            # A segment that looks like its fill changes no picture, so samples that differ only there run once.
            matters = np.bincount(labels.ravel(), (frame != hidden).any(axis=-1).ravel()) > 0
            keys = np.packbits(coalitions & matters, axis=1)
            _, first, repeats = np.unique(
                keys.view(f"V{keys.shape[1]}").ravel(), return_index=True, return_inverse=True
            )
            shown, pixels = put(coalitions[first].astype(np.float32)), put(labels)
            change, base = classifier.put_frames(frame - hidden), classifier.put_frames(hidden)

            def pictures(rows: slice) -> Native:
                batch = classifier.runtime.take(shown[rows], pixels)[:, None] * change
                batch += base
                return batch

            scores = self.scores(classifier, pictures, len(first), target)[repeats]
            with one_blas_thread():
                return self.fit(coalitions, scores)[labels]

        return explain


def uniforms(seed: int, samples: int, count: int) -> np.ndarray:
    """(samples, count) in 0..1. A segment keeps its column when another frame has more segments or fewer."""
    return np.ascontiguousarray(np.random.default_rng(seed).random((count, samples), np.float32).T)
