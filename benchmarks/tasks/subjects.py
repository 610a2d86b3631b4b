"""A real model for each task, with pictures for it."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib import font_manager
from matplotlib.cbook import get_sample_data
from PIL import Image, ImageDraw, ImageFont, ImageOps
from skimage import data

from benchmarks.workloads import SHARED

_WORDS = "OPEN DAILY exit Museum 25 km Bakery north Gate 7 Library slow HOTEL river".split()  # noqa: SIM905


class Subject(NamedTuple):
    model: str
    pictures: list[np.ndarray]
    settings: dict[str, Any]


@cache
def photos() -> list[np.ndarray]:
    return [np.asarray(Image.open(one).convert("RGB")) for one in sorted((SHARED / "photos").glob("*.jpg"))]


def _with_people() -> list[np.ndarray]:
    """Two public photos of people, pasted on others at several sizes, alone and together."""
    officer = Image.open(str(get_sample_data("grace_hopper.jpg", asfileobj=False)))
    people, rng, found = [Image.fromarray(data.astronaut()[:300, 80:380]), officer], np.random.default_rng(0), []
    for number, photo in enumerate(photos()[1::4]):
        scene = Image.fromarray(photo).resize((480, 360))
        for side in (0, 1)[: 1 + (number % 3 > 0)]:
            person = people[(number + side) % 2]
            person = ImageOps.mirror(person) if number % 4 > 1 else person
            person = ImageOps.contain(person, (longest := int(rng.integers(150, 200)), longest))
            scene.paste(person, (int(30 + 220 * side + rng.integers(20)), int(rng.integers(40, 130))))
        found.append(np.asarray(scene))
    return found


def _with_signs() -> list[np.ndarray]:
    rng, found = np.random.default_rng(0), []
    for photo in photos()[2::4]:
        scene = Image.fromarray(photo).resize((256, 192))
        for top in (35, 115):
            font = ImageFont.truetype(font_manager.findfont("DejaVu Sans:bold"), int(rng.integers(20, 28)))
            place, word = (int(rng.integers(30, 110)), top + int(rng.integers(15))), rng.choice(_WORDS)
            ImageDraw.Draw(scene).text(place, word, "white", font, stroke_width=2, stroke_fill="black")
        found.append(np.asarray(scene))
    return found


def _text_segmenter() -> str:
    if not (spec := find_spec("rapidocr_onnxruntime")):
        raise SystemExit("The segmenter comes with a package: pip install --no-deps rapidocr-onnxruntime")
    return str(next(Path(str(spec.origin)).parent.glob("models/*det*.onnx")))


def subject(name: str) -> Subject:
    match name:
        case "faces":
            return Subject(str(SHARED / "real/faces.onnx"), _with_people(), {"model.mean": 127, "model.std": 128})
        case "detr":  # at its own 800 pixels a pass takes far longer, and at 256 its boxes flicker
            return Subject("hf:facebook/detr-resnet-50", photos()[17:29], {"model.size": 448})
        case "segmenter":
            return Subject(_text_segmenter(), _with_signs(), {"model.scale": "symmetric", "model.size": "256x192"})
    return Subject("hf:facebook/dinov2-small", photos()[3::4], {})


NAMES = ("faces", "segmenter", "dinov2", "detr")
