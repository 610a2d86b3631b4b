"""The models of the gauntlet, each with its pictures, and with a twin whose weights are shuffled."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper
from PIL import Image

from benchmarks.workloads import SHARED, trained_resnet
from semcont.core.model import Model
from semcont.core.paths import MODELS
from semcont.core.task import Target
from semcont.explainers import GradCam
from semcont.modalities.image.modality import PICTURES
from semcont.modalities.image.model.beside import OnnxModel
from semcont.models.choice import ModelChoice
from semcont.models.stated import Stated

Cam = Callable[[np.ndarray, int], np.ndarray]


@dataclass(frozen=True)
class Arena:
    name: str
    path: Path
    pictures: dict[str, Any]
    settings: dict[str, Any] = field(default_factory=dict)

    def _load(self, source: Any, many_passes: bool = False) -> Model:
        choice = ModelChoice(source, PICTURES, PICTURES.loader.parsed(self.settings))
        return choice.load(lambda: (224, 224), many_passes=many_passes)

    @cached_property
    def model(self) -> Model:
        return self._load(self.name if self.path.parent == MODELS else str(self.path), many_passes=True)

    @cached_property
    def cam(self) -> Cam:
        return _remembered_cam(self.model)

    @cached_property
    def randomised_cam(self) -> Cam:
        network, rng = onnx.load(self.path), np.random.default_rng(0)
        for tensor in network.graph.initializer:
            weights = numpy_helper.to_array(tensor)
            if weights.ndim > 1 and weights.dtype == np.float32:
                shuffled = rng.permutation(weights.ravel() - weights.mean()).reshape(weights.shape)
                tensor.CopyFrom(numpy_helper.from_array(shuffled, tensor.name))
        return _remembered_cam(self._load(OnnxModel(network, Stated())))


def _remembered_cam(model: Model) -> Cam:
    """Many impostors start from the same honest map."""
    explain = GradCam().prepare(model, PICTURES, 0)

    @lru_cache(maxsize=512)
    def remembered(content: bytes, target: int) -> np.ndarray:
        return explain(np.frombuffer(content, np.float32).reshape(model.form.frame_shape), [Target(target)])[0].map

    return lambda frame, target: remembered(frame.tobytes(), target)


def _photos() -> dict[str, Any]:
    from matplotlib.cbook import get_sample_data
    from skimage import data
    from sklearn.datasets import load_sample_image

    officer = np.asarray(Image.open(str(get_sample_data("grace_hopper.jpg", asfileobj=False))))
    more = {"officer": officer, "pagoda": load_sample_image("china.jpg"), "flower": load_sample_image("flower.jpg")}
    return {name: name for name in ("cat", "coffee", "rocket", "astronaut")} | more | {"camera": data.camera()}


def arenas() -> Iterator[Arena]:
    from semcont.modalities.image.drawn import shapes

    small = {
        f"small {name}": 1 - shapes.draw((64, 64), morph, 25, 0.27, (0.06, -0.05))
        for morph, name in enumerate(shapes.SHAPES)
    }
    yield Arena("shapes", MODELS / "shapes.onnx", {"triangle": "triangle", "circle": "circle"} | small)
    yield Arena("glasses", MODELS / "glasses.onnx", {name: name for name in ("face", "face:3", "face:8", "portrait")})
    if (SHARED / "leaf").exists():
        leaf = np.asarray(Image.open(SHARED / "leaf/acer_rubrum.jpg"))
        margin = len(leaf) // 20
        views = {
            "leaf": leaf,
            "mirrored": leaf[:, ::-1],
            "upturned": leaf[::-1],
            "nearer": leaf[margin:-margin, margin:-margin],
        }
        yield Arena("leaf", SHARED / "leaf/leaf.onnx", views, {"model.scale": "unit"})
    yield Arena("resnet18", Path(trained_resnet().model), _photos(), {"model.scale": "imagenet"})
