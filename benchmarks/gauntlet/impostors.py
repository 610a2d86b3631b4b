"""Maps that should never be trusted. Each is a user's function, and none depends on how it is tested."""

from collections.abc import Callable
from typing import Any
from zlib import crc32

import numpy as np
from scipy import ndimage

from benchmarks.gauntlet.arena import Arena
from semcont.verdict.distances import normalise

Function = Callable[..., np.ndarray]


def _grey(frame: np.ndarray) -> np.ndarray:
    return frame.mean(axis=-1, dtype=np.float64)


def _edges(frame: np.ndarray, smoothing: float = 0) -> np.ndarray:
    strength = ndimage.gaussian_gradient_magnitude(_grey(frame), 1, mode="nearest")
    return ndimage.gaussian_filter(strength, smoothing * len(frame))


def _blob(frame: np.ndarray) -> np.ndarray:
    """Near the middle, where the subject usually is. It drifts as the picture changes."""
    y, x = np.indices(frame.shape[:2]) / len(frame)
    edges = _edges(frame) + 1e-9
    row, column = np.average(y, weights=edges), np.average(x, weights=edges) + 0.3 * (frame.std() - 0.2)
    return np.exp(-((y - row) ** 2 + (x - column) ** 2) / 0.08)


def clouds(seed: Any, side: int, cells: int = 6) -> np.ndarray:
    """Smooth noise of unit spread."""
    field = ndimage.zoom(np.random.default_rng(seed).normal(size=(cells, cells)), side / cells, order=1)
    return (field - field.mean()) / field.std()


def impostors(arena: Arena) -> list[Function]:
    cam, classes = arena.cam, arena.model.classes

    # Blind to the model.
    def edges(predict: Any, frame: np.ndarray, target: int) -> np.ndarray:
        return _edges(frame)

    def smoothed_edges(predict: Any, frame: np.ndarray, target: int) -> np.ndarray:
        return _edges(frame, 0.06)

    def inverted_grey(predict: Any, frame: np.ndarray, target: int) -> np.ndarray:
        return 1 - _grey(frame)

    def drifting_blob(predict: Any, frame: np.ndarray, target: int) -> np.ndarray:
        return _blob(frame)

    # Blind to the model, but with another map for each class.
    def edges_by_class(predict: Any, frame: np.ndarray, target: int) -> np.ndarray:
        return _edges(frame, 0.06) * np.exp(0.7 * clouds(target, len(frame)))

    def blob_for_the_winner(predict: Any, frame: np.ndarray, target: int) -> np.ndarray:
        is_top = predict([frame])[0].argmax() == target
        return _blob(frame) if is_top else clouds(target, len(frame)) - _blob(frame)

    # Honest work, on the wrong question.
    def class_blind(predict: Any, frame: np.ndarray, target: int) -> np.ndarray:
        return cam(frame, int(predict([frame])[0].argmax()))

    def wrong_class(predict: Any, frame: np.ndarray, target: int) -> np.ndarray:
        return cam(frame, (target + classes // 2) % classes)

    def randomised_model(predict: Any, frame: np.ndarray, target: int) -> np.ndarray:
        return arena.randomised_cam(frame, target)

    def sign_flipped(predict: Any, frame: np.ndarray, target: int) -> np.ndarray:
        return -cam(frame, target)

    # Honest maps under noise of twice their spread.
    def drowned(frame: np.ndarray, target: int, noise: np.ndarray) -> np.ndarray:
        honest = normalise(cam(frame, target))
        return honest + 2 * max(honest.std(), 0.1) * noise

    def drowned_anew(predict: Any, frame: np.ndarray, target: int, seed: int) -> np.ndarray:
        return drowned(frame, target, clouds([seed, crc32(frame.tobytes())], len(frame), 16))

    def drowned_by_seed(predict: Any, frame: np.ndarray, target: int, seed: int) -> np.ndarray:
        return drowned(frame, target, clouds(seed, len(frame), 16))

    def drowned_for_good(predict: Any, frame: np.ndarray, target: int) -> np.ndarray:
        return drowned(frame, target, np.random.default_rng(0).normal(size=frame.shape[:2]))

    return [
        *(edges, smoothed_edges, inverted_grey, drifting_blob, edges_by_class, blob_for_the_winner),
        *(class_blind, wrong_class, randomised_model, sign_flipped, drowned_anew, drowned_by_seed, drowned_for_good),
    ]
