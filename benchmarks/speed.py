"""Seconds per frame for each explainer, beside the floor: as many bare forward passes at the best batch size.

python benchmarks/speed.py [--device cuda] [--samples N]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
import torch
import torchvision

from semcont.classifiers.classifier import Classifier
from semcont.classifiers.onnx_runtime import OnnxRuntime
from semcont.experiment import Experiment
from semcont.explainers import EXPLAINERS, Explainer
from semcont.inputs import classifier_for, series_for
from semcont.training.export import export


def best_of(repeats: int, work: Callable[[], object]) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def floor(classifier: Classifier, frame: np.ndarray, samples: int) -> float:
    runtime = classifier.runtime
    forward = runtime.forward
    if isinstance(runtime, OnnxRuntime):  # onnxruntime as it comes, on all cores
        session = onnxruntime.InferenceSession(runtime.model.SerializeToString())

        def forward(batch: np.ndarray) -> np.ndarray:
            return session.run(None, {session.get_inputs()[0].name: batch})[0]

    def passes(size: int) -> float:
        batch = classifier.put_frames(np.repeat(frame[None], size, axis=0))
        count = samples // size
        return best_of(3, lambda: runtime.get([forward(batch) for _ in range(count)][-1]))

    sizes = (2, 5, 10, 20, 50) if runtime.device == "cpu" else (100, 200, 500, 1000)
    return min(passes(size) for size in sizes if samples % size == 0)


def explain_all(explainer: Explainer, classifier: Classifier, frames: np.ndarray) -> np.ndarray:
    explain = explainer.prepare(classifier, 0)
    return np.array([explain(frame, 1) for frame in frames])


def measure(title: str, model: object, image: str, steps: int, samples: int, device: str) -> None:
    settings = {"rise.masks": samples, "lime.samples": samples, "kernelshap.samples": samples}
    experiment = Experiment(model=model, image=image, variation="rotation", steps=steps, settings=settings)
    classifier = classifier_for(experiment, device)
    frames = series_for(experiment, classifier.canvas).frames
    least = floor(classifier, frames[0], samples)
    print(f"\n{title}, {samples} evaluations, on {classifier.runtime.device}\n  {'floor':12}{least:8.4f} s")
    for kind in EXPLAINERS.values():
        work = partial(explain_all, kind.parse(settings), classifier)
        seconds = best_of(2, partial(work, frames)) / len(frames)
        line = f"  {kind.title:12}{seconds:8.4f} s {seconds / least:6.2f} x floor"
        if classifier.runtime.device != "cpu":
            expected = explain_all(kind.parse(settings), classifier_for(experiment, "cpu"), frames[:1])
            error = np.abs(work(frames[:1]) - expected).max() / (np.ptp(expected) or 1)
            line += f", off the CPU's map by {error:.0e} of its range"
        print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--samples", type=int, default=200, help="for ResNet-18; a multiple of 100")
    args = parser.parse_args()
    measure("shapes, 64x64", "shapes", "triangle", 20, 1000, args.device)
    torch.manual_seed(0)
    resnet = torchvision.models.resnet18().eval()  # untrained weights take the same time
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "resnet18.onnx"
        export(resnet, torch.rand(2, 3, 224, 224), path, {})
        measure("ResNet-18 as ONNX, 224x224", path, "cat", 3, args.samples, args.device)
    measure("ResNet-18 as a torch module, 224x224", resnet, "cat", 3, args.samples, args.device)


if __name__ == "__main__":
    main()
