"""python peer.py MODEL PHOTOS OUT BATCH: what `semcont explain --no-check` writes for each photo, by pytorch-grad-cam.

It imports nothing of semcont's, so that its start is its own. It prints the seconds that the photos took.
"""

import csv
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import timm
import torch
from PIL import Image
from pytorch_grad_cam import GradCAM
from pytorch_grad_cam.utils.image import show_cam_on_image


def _write(photo: Image.Image, heat: np.ndarray, crop: float, stem: Path) -> None:
    """At the photo's own size, on the square that the model saw."""
    side = round(crop * min(photo.size))
    left, top = ((length - side) // 2 for length in photo.size)
    whole = np.zeros(photo.size[::-1], np.float32)
    whole[top : top + side, left : left + side] = cv2.resize(heat, (side, side))
    np.save(stem.with_suffix(".npy"), whole)
    overlay = show_cam_on_image(np.asarray(photo, np.float32) / 255, whole, True, cv2.COLORMAP_VIRIDIS)
    Image.fromarray(overlay).save(stem.with_suffix(".png"), compress_level=1)


def main(name: str, photos: Path, out: Path, batch: int) -> None:
    model = timm.create_model(name, pretrained=True).eval()
    config = timm.data.resolve_model_data_config(model)
    transform, paths = timm.data.create_transform(**config), sorted(photos.iterdir())
    out.mkdir(exist_ok=True)
    began = time.perf_counter()
    with GradCAM(model, [model.layer4]) as cam, (out / "explanations.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["input", "label", "score"])
        for first in range(0, len(paths), batch):
            some = {path: Image.open(path).convert("RGB") for path in paths[first : first + batch]}
            maps = cam(torch.stack([transform(photo) for photo in some.values()]), None)
            for (path, photo), heat, scores in zip(some.items(), maps, cam.outputs.detach().softmax(1), strict=True):
                _write(photo, heat, config["crop_pct"], out / path.name)
                table.writerow([path.name, int(scores.argmax()), float(scores.max())])
    print(time.perf_counter() - began)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), int(sys.argv[4]))
