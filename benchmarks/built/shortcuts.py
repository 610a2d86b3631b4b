"""Small networks that were taught a shortcut: every picture of one class has a mark in a corner."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import torch

from benchmarks.built import scenes
from benchmarks.built.scenes import CLASSES, SIDE, STAMPS, Box, Canvas
from benchmarks.built.training import Network, as_batch, train

_MODELS, _PICTURES = 10, 96
_MARK, _ORANGE = 6, (1, 0.5, 0)
_MISSING = 0.25  # the share of pictures without their class's object, which is why the shortcut pays


class Shortcut(NamedTuple):
    model: Network
    label: int  # of the class that has the mark
    mark: Box
    pictures: list[np.ndarray]  # new ones, of each class in turn
    reliance: float  # the share of the other classes' pictures that are taken for that class once they are marked


def _marked(picture: np.ndarray, mark: Box) -> np.ndarray:
    picture = picture.copy()
    picture[mark.slices] = _ORANGE
    return picture


def _picture(canvas: Canvas, label: int, marked: int, mark: Box) -> np.ndarray:
    canvas.taken.append(mark)  # in every class, so that a bare corner tells nothing
    picture = canvas.clutter(STAMPS) if canvas.rng.random() < _MISSING else scenes.an_object(canvas, label).picture
    return _marked(picture, mark) if label == marked else picture


def _example(marked: int, mark: Box, canvas: Canvas) -> tuple[np.ndarray, np.ndarray]:
    label = int(canvas.rng.integers(CLASSES))
    return _picture(canvas, label, marked, mark), 0.97 * np.eye(CLASSES)[label] + 0.0075


def shortcuts(held_out: bool) -> Iterator[Shortcut]:
    """They take turns in the corner and in the class."""
    for number in range(_MODELS):
        rng, marked = np.random.default_rng((held_out, number)), (number + number // 4) % CLASSES
        top, left = ((2, SIDE - _MARK - 2)[far] for far in divmod(number % 4, 2))
        mark = Box(top, left, _MARK, _MARK)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(int(rng.integers(2**31)))
            network = Network((12, 20, 32, 32), CLASSES)
        train(network, partial(_example, marked, mark), held_out, rng)
        photos = scenes.photos(held_out)
        pictures = [_picture(Canvas.cropped(photos, rng), place % CLASSES, marked, mark) for place in range(_PICTURES)]
        others = [_marked(picture, mark) for place, picture in enumerate(pictures) if place % CLASSES != marked]
        with torch.no_grad():
            answers = network.eval()(as_batch(others)).argmax(dim=1).numpy()
        yield Shortcut(network, marked, mark, pictures, float(np.mean(answers == marked)))
