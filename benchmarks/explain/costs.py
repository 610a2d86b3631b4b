"""The time and the memory of the whole command, with an empty cache."""

import csv
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import timm
import torch
from PIL import Image

from benchmarks.built import scenes
from benchmarks.choose import TO_START, command, pass_of
from benchmarks.workloads import timed
from semcont.verdict.merit import correlation

_NETWORK = "resnet50.a1_in1k"
_MODEL = f"timm:{_NETWORK}"
_SIZE = (500, 375)  # the commonest in ImageNet
_BATCHES = (1, 2, 4, 8, 16, 32)


@contextmanager
def _photos(count: int) -> Iterator[Path]:
    """A folder of crops that all differ. There is room for results beside it."""
    rng, sources = np.random.default_rng(0), scenes.photos(False) + scenes.photos(True)
    with TemporaryDirectory() as scratch:
        (folder := Path(scratch, "photos")).mkdir()
        for number in range(count):
            with Image.open(sources[number % len(sources)]) as photo:
                size = rng.uniform(0.7, 1) * min(photo.size) * np.divide(_SIZE, max(_SIZE))
                corner = rng.random(2) * (photo.size - size)
                crop = photo.convert("RGB").resize(_SIZE, Image.Resampling.BICUBIC, (*corner, *(corner + size)))
            crop.save(folder / f"{number:05}.jpg", quality=90)
        yield folder


def _explain(photos: Path, model: str, *flags: str) -> tuple[float, float, list[dict[str, str]]]:
    """Its seconds, its peak memory in GB, and the rows of its table."""
    out = photos.with_name("ours")
    words = ["explain", "--model", model, "--explainers", "gradcam", "--images", str(photos), "--out", str(out)]
    _, seconds, peak = command([*words, *flags], photos.with_name("home"))
    with (out / "explanations.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == len(list(photos.iterdir())), "some photos were left out"
    return seconds, peak, rows


def _peer(photos: Path, batch: int) -> tuple[float, float]:
    """Its seconds in all, and those after its start."""
    script, out = Path(__file__).with_name("peer.py"), photos.with_name("theirs")
    line = [sys.executable, "-P", str(script), _NETWORK, str(photos), str(out), str(batch)]
    whole, said = timed(lambda: subprocess.check_output(line))
    return whole, float(said)


def _a_pass() -> float:
    return pass_of(timm.create_model(_NETWORK, pretrained=True).eval(), x=torch.rand(8, 3, 224, 224))


def against_the_peer(count: int) -> None:
    with _photos(min(count, max(_BATCHES))) as few:  # which also brings the weights to disk
        batch = min((size for size in _BATCHES if size <= count), key=lambda size: _peer(few, size)[1])
    with _photos(count) as photos:
        theirs, _ = _peer(photos, batch)
        ours, _, rows = _explain(photos, _MODEL, "--no-check")
        alike = [
            correlation(
                np.load(photos.with_name("ours") / row["map"]),
                np.load((photos.with_name("theirs") / row["input"]).with_suffix(".npy")),
            )
            for row in rows
        ]
    print(
        f"{count} photos, unchecked: {ours:.1f} s. pytorch-grad-cam, in batches of {batch}: {theirs:.1f} s. The maps "
        f"correlate by {np.median(alike):.4f} in the median, and by under 0.99 for {sum(one < 0.99 for one in alike)}.",
        flush=True,
    )


def passes(count: int) -> None:
    each = _a_pass()
    with _photos(count) as photos:
        seconds, _, rows = _explain(photos, _MODEL)
    print(
        f"{count} photos, checked: {seconds:.0f} s, where a pass takes {1000 * each:.1f} ms. That is "
        f"{max(0, seconds - TO_START) / each / count:.1f} passes a photo after the first {TO_START} s, and "
        f"{seconds / each / count:.1f} with them. {sum(row['trusted'].lower() == 'false' for row in rows)} are marked.",
        flush=True,
    )


def memory(count: int) -> None:
    """Checking thousands of photos would take ResNet-50 an hour, so a small model stands in for that."""
    timm.create_model(_NETWORK, pretrained=True)  # a download would count
    for title, words in {"ResNet-50, unchecked": (_MODEL, "--no-check"), "glasses, checked": ("glasses",)}.items():
        peaks = []
        for number in (count, 10 * count):
            with _photos(number) as photos:
                peaks.append(_explain(photos, *words)[1])
        print(
            f"{title}: {peaks[0]:.3f} GB at {count:,} photos, and {peaks[1]:.3f} GB at {10 * count:,}: "
            f"{peaks[1] / peaks[0] - 1:+.1%}.",
            flush=True,
        )
