"""Frames and maps, small enough to keep with every trial."""

import base64
import io

import numpy as np
from PIL import Image

from semcont.core.drawing import Drawing, Picture, Sentence
from semcont.core.trace import Trace
from semcont.questions.choose.record import Panel
from semcont.verdict.distances import is_flat

_SIDE = 160


def _packed(shares: np.ndarray, kind: str) -> str:
    image = Image.fromarray((shares.clip(0, 1) * 255).round().astype(np.uint8))
    image.thumbnail((_SIDE, _SIDE))
    file = io.BytesIO()
    image.save(file, kind, quality=90)
    return base64.b64encode(file.getvalue()).decode()


def _unpacked(text: str) -> np.ndarray:
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(text)), formats=["JPEG", "PNG"])) / 255


def panel(trace: Trace, caption: str, frame: np.ndarray, values: np.ndarray) -> Panel:
    low, seen = float(values.min()), trace.drawing(frame, values)
    high = low if is_flat(values) else float(values.max())
    assert seen.values is not None
    if isinstance(seen, Sentence):
        return Panel(caption=caption, words=seen.words, values=seen.values.tolist(), low=low, high=high)
    colour = np.broadcast_to(seen.pixels, (*seen.values.shape, 3))
    shares = (seen.values - low) / (high - low or np.inf)
    return Panel(caption=caption, frame=_packed(colour, "JPEG"), map=_packed(shares, "PNG"), low=low, high=high)


def drawing(one: Panel) -> Drawing:
    if one.words:
        return Sentence(one.words, np.array(one.values))
    return Picture(_unpacked(one.frame), one.low + (one.high - one.low) * _unpacked(one.map))
