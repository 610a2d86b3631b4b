"""python -m semcont.ui.shipping [NAME ...]: make the examples that come finished again, small enough to bundle."""

import io
import sys
from dataclasses import replace
from pathlib import Path
from zipfile import ZIP_LZMA, ZipFile, ZipInfo

import numpy as np

from semcont.core.trace import Trace
from semcont.engine.experiment import run
from semcont.store import saved
from semcont.ui import examples

_LEVELS = 1024  # of a stack of maps. Four times as many as its colours


def _coarse(maps: np.ndarray) -> np.ndarray:
    step = np.ptp(maps) / _LEVELS if maps.size else 0
    return np.round(maps / step) * step if step else maps


def ship(trace: Trace, folder: Path) -> None:
    """The verdicts are those of the maps as they are kept. The frames stay exact, so that a repeat has the same."""
    findings = {
        name: one if one.maps is None else replace(one, maps=_coarse(one.maps)) for name, one in trace.findings.items()
    }
    trace = replace(trace, maps={name: _coarse(maps) for name, maps in trace.maps.items()}, findings=findings)
    saved.write_arrays(trace, arrays := io.BytesIO())
    folder.mkdir(exist_ok=True)
    # Too slow for every run, but it finds what one frame shares with the next.
    with ZipFile(arrays) as quick, ZipFile(folder / "trace.npz", "w") as small:
        for name in quick.namelist():
            small.writestr(ZipInfo(name), quick.read(name), ZIP_LZMA)
    (folder / "run.json").write_bytes(saved.texts(trace, None)["run.json"])


if __name__ == "__main__":
    for title, request in examples.examples().items():
        if (home := examples.shipped(request)) and title in (sys.argv[1:] or [title]):
            ship(run(request, device="cpu", progress=True), home)
