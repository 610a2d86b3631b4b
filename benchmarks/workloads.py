"""The models and series that are measured, and the stopwatch."""

import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, cast

import numpy as np
import onnxruntime

from semcont.core.model import Model
from semcont.core.paths import BUNDLE, MODELS, cache_dir
from semcont.core.task import Target
from semcont.engine.calls import CachedCalls, MapRequest
from semcont.engine.experiment import Experiment
from semcont.engine.planning import plan
from semcont.explainers import Explainer
from semcont.modalities.image.modality import PICTURES

TRAINED = "timm:resnet18.a1_in1k"
_FOLDER = tempfile.TemporaryDirectory()
SHARED = BUNDLE.parent / "shared"


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def best_of(repeats: int, work: Callable[[], object]) -> float:
    return min(timed(work)[0] for _ in range(repeats))


@dataclass(frozen=True)
class Workload:
    title: str
    model: Any
    image: str
    steps: int
    samples: int
    device: str = "cpu"
    precision: str = "float32"
    scale: str = "unit"

    @cached_property
    def experiment(self) -> Experiment:
        settings: dict[str, Any] = dict.fromkeys(("rise.masks", "lime.samples", "kernelshap.samples"), self.samples)
        settings |= {"model.precision": self.precision, "model.scale": self.scale, "rotation.end": 45}
        return Experiment(model=self.model, image=self.image, variation="rotation", steps=self.steps, settings=settings)

    @cached_property
    def classifier(self) -> Model:
        return cast(Model, plan(self.experiment).load_model(self.device))

    @cached_property
    def frames(self) -> np.ndarray:
        return plan(self.experiment).source.series(self.classifier.form).frames

    @cached_property
    def target(self) -> int:
        return int(self.classifier.scores(self.frames[:1]).argmax())

    @cached_property
    def session(self) -> onnxruntime.InferenceSession:
        """onnxruntime as it comes, on all cores."""
        return onnxruntime.InferenceSession(self.model)

    def forward(self, batch: np.ndarray) -> np.ndarray:
        return self.session.run(None, {self.session.get_inputs()[0].name: batch})[0]

    def scaled(self, batch: np.ndarray) -> np.ndarray:
        return batch if self.scale == "unit" else self.classifier.settings.scaled(batch)

    def explain(self, explainer: Explainer, frames: int | None = None, seed: int = 0) -> np.ndarray:
        """As a run does it, with no cache."""
        tasks = [MapRequest(frame, (Target(self.target),), seed) for frame in self.frames[:frames]]
        work = CachedCalls(self.classifier, PICTURES, fresh=False, cache=None)
        return np.array([estimate.map for (estimate,) in work.estimates(explainer, tasks)])


def shapes() -> Workload:
    """The paper's shapes model where it lies beside the checkout, else ours, which has the same layers."""
    theirs = SHARED / "paper/shapes_retrained.onnx"
    path = theirs if theirs.exists() else MODELS / "shapes.onnx"
    return Workload(f"A: {path.name}, 64x64", str(path), "triangle", 20, 1000)


@cache
def resnet_module() -> Any:
    import torch
    import torchvision

    torch.manual_seed(0)
    return torchvision.models.resnet18().eval()  # untrained weights take the same time


def trained_resnet() -> Workload:
    """In ONNX, for the floor and the peers."""
    path = cache_dir() / "gauntlet" / "resnet18.onnx"
    if not path.exists():
        import timm
        import torch

        from semcont.paper.training.export import export

        export(timm.create_model(TRAINED.partition(":")[2], pretrained=True), torch.rand(2, 3, 224, 224), path, {})
    return Workload("ResNet-18, 224x224", str(path), "cat", 1, 1000, scale="imagenet")


def resnet() -> Workload:
    import torch

    from semcont.paper.training.export import export

    path = Path(_FOLDER.name) / "resnet18.onnx"
    if not path.exists():
        export(resnet_module(), torch.rand(2, 3, 224, 224), path, {})
    return Workload("B: ResNet-18, 224x224", str(path), "cat", 1, 200)
