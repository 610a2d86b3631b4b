"""Stand-ins for the files and the hub models that the manual's commands name."""

import shutil
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image

import semcont
from semcont.core.paths import ASSETS, MODELS
from semcont.engine.planning import plan
from semcont.modalities.image.drawn.faces import paper_references

from helpers import QUICK, classifier, scene, small_cnn, stating_its_scale, to_onnx
from locators import THREE, Detector, squares
from scans import clip, slices
from signals import line_cnn, wavy
from texts import tiny_bert

HUB = {
    "hf:distilbert/distilbert-base-uncased-finetuned-sst-2-english": "your_transformers_folder",
    "hf:facebook/detr-resnet-50 --image coffee": "detector.onnx --image scenes/0.png",
    "hf:facebook/dinov2-small": "crops.onnx",
}


def _faces(folder):
    folder.mkdir()
    for number, (name, *_) in enumerate(paper_references()[:6]):
        source = plan(semcont.Experiment(model="glasses", image=name, variation="glasses", steps=1)).source
        face = source.series(classifier("glasses").form).frames[number % 2]
        Image.fromarray((255 * face).round().astype(np.uint8)).save(folder / f"{number}.png")


def _scenes(folder):
    folder.mkdir()
    Image.fromarray((255 * squares(*THREE)).round().astype(np.uint8)).save(folder / "0.png")


def _net(classes=2, channels=3):
    return lambda path: to_onnx(small_cnn(classes, channels), path, (1, channels, 32, 32))


def _recordings(folder):
    folder.mkdir()
    for word in ("yes", "left"):
        shutil.copy(ASSETS / f"sounds/{word}.flac", folder)


def _checkpoint(path):
    import torch
    import torchvision

    torch.manual_seed(0)
    torch.save({"epoch": 3, "model": torchvision.models.resnet18(num_classes=3).state_dict()}, path)


MAKERS = {
    "your.onnx": lambda path: stating_its_scale(shutil.copy(MODELS / "glasses.onnx", path)),
    "retrained.onnx": lambda path: stating_its_scale(shutil.copy(MODELS / "glasses.onnx", path)),
    "photos": _faces,
    "spectra.csv": lambda path: np.savetxt(path, [wavy(40, 1, seed)[:, 0] for seed in range(3)], delimiter=","),
    "spectra.onnx": lambda path: to_onnx(line_cnn(1), path, (1, 1, 40)),
    "scenes": _scenes,
    "detector.onnx": lambda path: to_onnx(Detector("yolov8"), path, (1, 3, 64, 64)),
    "your.jpg": lambda path: Image.fromarray(scene()).save(path),
    "face.jpg": lambda path: Image.fromarray(scene()).save(path),
    "age.onnx": _net(classes=1),
    "crops.onnx": _net(),
    "birds.onnx": _net(),
    "lung.onnx": _net(channels=1),
    "tile.tif": lambda path: tifffile.imwrite(
        path, np.dstack([scene()] * 2), photometric="minisblack", planarconfig="contig"
    ),
    "ct_folder": slices,
    "clip.mov": lambda path: clip(path, stamps=range(0, 96, 12)),
    "your_transformers_folder": tiny_bert,
    "sentences.txt": lambda path: path.write_text("The plot was slow.\nA truly good film.\n"),
    "recordings": _recordings,
    "best.pt": _checkpoint,
    "leaves": _faces,
}


def provide(code):
    """The code with its hub models replaced. The files that it names are then in the working folder."""
    for name, stand_in in HUB.items():
        code = code.replace(name, stand_in)
    for name, make in MAKERS.items():
        if name in code and not Path(name).exists():
            make(Path(name))
    return code


def hurried(words, block):
    """A command's words, with few samples and little time unless it states its own."""
    if "model.weights=best.pt" in words:
        words = [*words, "--set=model.size=32"]
    if "leaves" in words:  # its weights are random, so that none will win
        return [*words, "--explainers", "gradcam"]
    if words[0] == "choose" and "semcont explain" in block:  # which needs a winner
        return [*words, "--explainers", "gradcam"]
    if words[0] == "choose" and not {"--seconds", "--require"} & set(words):
        return [*words, "--seconds", "1"]
    if words[0] in ("run", "study") and "--model" in words:
        return [words[0], *(f"--set={key}={value}" for key, value in QUICK.items()), *words[1:]]
    return words
