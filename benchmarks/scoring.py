"""What follows the last map, on a series that is long and on one that is large."""

import tempfile
from functools import partial
from pathlib import Path

import torch
from torch import nn

import semcont
from benchmarks.workloads import timed
from semcont.core.files import MB
from semcont.paper.training.export import export


def _small_model(side: int, path: Path) -> str:
    """So quick that scoring has no slow explaining to hide behind."""
    torch.manual_seed(0)
    body = [nn.Conv2d(3, 16, 5, 4), nn.ReLU(), nn.Conv2d(16, 32, 3, 2), nn.ReLU()]
    network = nn.Sequential(*body, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(32, 5))
    export(network, torch.rand(2, 3, side, side), path, {})
    return str(path)


def main() -> None:
    print("| Frames | Side | Explaining | Scoring and saving | Times | trace.npz |")
    for steps, side in ((1000, 224), (20, 2048)):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            job = {"image": "cat", "variation": "rotation", "steps": steps, "explainers": ["gradcam"]}
            job["settings"] = {"model.scale": "unit"}
            experiment = semcont.Experiment(model=_small_model(side, folder / "model.onnx"), **job)
            explaining, trace = timed(partial(semcont.run, experiment, device="cpu", cache=False))
            saving, _ = timed(partial(semcont.save, trace, folder / "run"))
            size = (folder / "run/trace.npz").stat().st_size / MB
        times = f"{explaining:.1f} s | {saving:.1f} s | {saving / explaining:.1f}"
        print(f"| {steps + 1} | {side} | {times} | {size:.0f} MB |")
