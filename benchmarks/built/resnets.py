"""ResNet-18, as it is and with three twists."""

from collections.abc import Callable, Iterator
from copy import copy
from itertools import tee
from pathlib import Path

import numpy as np
import timm
import torch
from scipy import ndimage
from torch import Tensor, nn

from benchmarks.built import scenes
from benchmarks.built.scenes import OBJECTS, Box, Canvas, Scene, pixels
from benchmarks.built.training import as_batch
from benchmarks.built.truth import Built, Examiner
from benchmarks.built.twists import Bypassed, Changed
from benchmarks.workloads import TRAINED
from semcont.models.stated import SCALES

Draw = Callable[[Path, np.random.Generator], Scene]
_SIDE, _INSET, _STAMP = 224, 104, 32
_INKS = np.array([(1, 0, 1), (0, 1, 1), (0, 0, 1), (0, 1, 0)], np.float32)  # purer than anything in a photo
_ROUNDS = 16  # through the photos


class _ResNet(nn.Module):
    mean: Tensor
    std: Tensor

    def __init__(self, columns: int = 7) -> None:
        super().__init__()
        self.resnet, self.columns = timm.create_model(TRAINED.partition(":")[2], pretrained=True), columns
        for name, values in zip(("mean", "std"), SCALES["imagenet"], strict=True):
            self.register_buffer(name, torch.tensor(values).reshape(3, 1, 1))

    def forward(self, batch: Tensor) -> Tensor:
        features = self.resnet.forward_features((batch - self.mean) / self.std)
        return self.resnet.forward_head(features[..., : self.columns])


class _InkReader(nn.Module):
    """A class for each ink, with a logit of 8 for a whole stamp."""

    def __init__(self) -> None:
        super().__init__()
        weights = torch.tensor(np.where(_INKS, 1 / _INKS.sum(axis=1, keepdims=True), -1), dtype=torch.float32)
        self.match, self.found = nn.Conv2d(3, len(_INKS), 4, 4), nn.ReLU()
        filters = weights[..., None, None].expand(-1, -1, 4, 4) / 16
        self.match.load_state_dict({"weight": filters, "bias": torch.full((len(_INKS),), -0.5)})

    def forward(self, batch: Tensor) -> Tensor:
        return 16 * (_SIDE / _STAMP) ** 2 * self.found(self.match(batch)).mean(dim=(2, 3))


def _stamped(photo: Path, rng: np.random.Generator, label: int | None = None) -> Scene:
    canvas, label = Canvas(pixels(photo, _SIDE), rng), int(rng.integers(len(_INKS))) if label is None else label
    box = canvas.place(_STAMP, _STAMP)
    canvas.picture[box.slices] = _INKS[label]
    return Scene(canvas.picture, label, box)


def _inset(photo: Path, rng: np.random.Generator, lefts: list[int]) -> Scene:
    """The photo, small, among shapes on a haze that shows no class. The first copy is the evidence."""
    haze = ndimage.zoom(rng.uniform(0.35, 0.65, (4, 4, 3)).astype(np.float32), (_SIDE / 4, _SIDE / 4, 1), order=1)
    canvas = Canvas(haze, rng)
    canvas.taken = [Box(int(rng.integers(_SIDE - _INSET + 1)), left, _INSET, _INSET) for left in lefts]
    for box in canvas.taken:
        canvas.picture[box.slices] = pixels(photo, _INSET)
    return Scene(canvas.clutter(OBJECTS), int(photo.name.partition("_")[0]), canvas.taken[0])


def _at_a_side(photo: Path, rng: np.random.Generator) -> Scene:
    """Off the middle, where a mirrored map would be right by luck."""
    return _inset(photo, rng, [int(rng.choice([0, _SIDE - _INSET]))])


def _at_both_sides(photo: Path, rng: np.random.Generator) -> Scene:
    return _inset(photo, rng, [0, _SIDE - _INSET])


def _recognised(model: nn.Module, draw: Draw, photos: list[Path]) -> Iterator[Scene]:
    """The evidence is known only where the model names what was put there."""
    rng = np.random.default_rng(0)
    for photo in photos * _ROUNDS:
        scene = draw(photo, rng)
        with torch.no_grad():
            answer = int(model(as_batch([scene.picture])).argmax())
        if answer == scene.answer:
            yield scene


def _built(kind: str, model: nn.Module, draw: Draw, held_out: bool) -> Built:
    rng, photos = np.random.default_rng(held_out), scenes.photos(held_out)
    # Alternate photos, since neighbours are of like classes.
    first, second = (
        [
            _stamped(photo, rng, place % len(_INKS)).picture if draw is _stamped else pixels(photo, _SIDE).copy()
            for place, photo in enumerate(photos[start::2])
        ]
        for start in (0, 1)
    )
    settings = {"model.scale": "unit", "model.size": _SIDE, "model.returns": "logits"}
    (unseen,) = tee(_recognised(model.eval(), draw, scenes.photos(not held_out)), 1)  # each is found only once
    examiner = Examiner(model, settings, lambda: copy(unseen))
    return Built(f"ResNet-18, {kind}", kind, model, settings, (first, second), None, examiner)


def twisted_resnets(held_out: bool) -> Iterator[Built]:
    yield _built("plain", _ResNet(), _at_a_side, held_out)
    yield _built("bypassed", Bypassed(_InkReader(), _ResNet()), _stamped, held_out)
    yield _built("mirrored", Changed(_ResNet(), "mirrored"), _at_a_side, held_out)
    yield _built("left columns", _ResNet(columns=3), _at_both_sides, held_out)
