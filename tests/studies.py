"""Small studies, for the tests that need one."""

import csv

import numpy as np
from PIL import Image

from semcont.cli import main
from semcont.modalities.image.drawn import shapes

CHEAP = ["--explainers", "rise,gradcam", "--set", "rise.masks=40", "--set", "evidence.deletion=false"]
CHEAP += ["--set", "evidence.bisection=false"]


def draw_images(folder, count):
    """Circles at even numbers, triangles at odd ones."""
    folder.mkdir(parents=True, exist_ok=True)
    for index in range(count):
        cover = shapes.draw((64, 64), index % 2, 17 * index, 0.26 + 0.13 * index / count, (0.01, 0.02))
        Image.fromarray((255 - 255 * cover).astype(np.uint8)).save(folder / f"shape{index}.png")
    return folder


def arguments(images, out, *more, model="shapes", variation="contrast"):
    words = ["study", "--model", model, "--images", images, "--variation", variation, "--steps", 5, "--out", out]
    return [str(word) for word in (*words, *CHEAP, *more)]


def study(*args, **options):
    return main(arguments(*args, **options))


def rows(path, **wanted):
    with path.open(encoding="utf-8", newline="") as file:
        return [row for row in csv.DictReader(file) if wanted.items() <= row.items()]


def finished_files(out):
    """Each finished series, and the file it was written to."""
    return {path.name: path.stat().st_ino for path in out.glob("finished/*.json")}
