"""Time and peak memory of `semcont study` on 48 series and on 480, with a cheap budget."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from semcont.modalities.image.drawn import shapes
from semcont.questions.study import saved
from semcont.report.pictures import picture


def measure(count: int, steps: int) -> tuple[float, float, float]:
    """Seconds on the clock and on the processor, and peak MB, of a process of its own with an empty cache."""
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as home:
        images = Path(home, "images")
        images.mkdir()
        for index in range(count):
            cover = shapes.draw((64, 64), index % 2, rng.uniform(0, 120), rng.uniform(0.25, 0.42))
            picture(1 - cover[..., None]).save(images / f"{index}.png")
        command = [sys.executable, "-m", "semcont", "study", "--model", "shapes", "--images", str(images)]
        command += ["--variation", "contrast", "--steps", str(steps), "--explainers", "rise,gradcam"]
        command += ["--set", "rise.masks=100", "--set", "evidence.deletion=false", "--device", "cpu"]
        quiet = subprocess.DEVNULL
        began = time.perf_counter()
        with subprocess.Popen(
            [*command, "--out", f"{home}/out"], env=os.environ | {"SEMCONT_HOME": home}, stdout=quiet, stderr=quiet
        ) as process:
            usage = os.wait4(process.pid, 0)[2]
        seconds = time.perf_counter() - began
        assert len(saved.load(Path(home, "out")).finished) == count
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main(steps: int = 5) -> None:
    print(f"{'series':>8}{'clock s':>10}{'CPU s':>10}{'peak MB':>10}")
    found = {}
    for count in (1, 48, 480):
        found[count] = np.array(measure(count, steps))
        print(f"{count:8}" + "".join(f"{value:10.1f}" for value in found[count]), flush=True)
    print(f"{'480 / 48':8}" + "".join(f"{value:10.2f}" for value in found[480] / found[48]))
    net = (found[480] - found[1])[:2] / (found[48] - found[1])[:2]
    print(f"Without what one series takes, which is mostly start-up: {net[0]:.1f} and {net[1]:.1f} times as long.")
