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
from semcont.verdict.findings import Findings

_LEVELS = 1024  # of a stack of maps. Four times as many as its colours
_LARGE, _SHADES = 2_000_000, 85  # bytes of frames, above which they keep every third of a photo's 256 shades


def _coarse(maps: np.ndarray) -> np.ndarray:
    step = np.ptp(maps) / _LEVELS if maps.size else 0
    return np.round(maps / step) * step if step else maps


def ship(trace: Trace, folder: Path) -> None:
    """The verdicts are those of the maps as they are kept."""
    is_a_photo = trace.frames.dtype == np.float32 and trace.frames.nbytes > _LARGE and trace.frames.ndim == 4

    def shades(frames: np.ndarray) -> np.ndarray:
        return np.round(frames * _SHADES) / _SHADES if is_a_photo else frames

    def coarse(one: Findings) -> Findings:
        rounded = {"maps": _coarse, "jackknife": _coarse, "frames": shades}
        return replace(
            one, **{key: how(part) for key, how in rounded.items() if (part := getattr(one, key)) is not None}
        )

    trace, findings = (
        replace(trace, frames=shades(trace.frames)),
        {name: coarse(one) for name, one in trace.findings.items()},
    )
    maps, repeats = ({name: _coarse(one) for name, one in part.items()} for part in (trace.maps, trace.repeats))
    trace = replace(trace, maps=maps, repeats=repeats, findings=findings)
    saved.write_arrays(trace, arrays := io.BytesIO())
    folder.mkdir(parents=True, exist_ok=True)
    # Too slow for every run, but it finds what one frame shares with the next.
    with ZipFile(arrays) as quick, ZipFile(folder / "trace.npz", "w") as small:
        for name in quick.namelist():
            small.writestr(ZipInfo(name), quick.read(name), ZIP_LZMA)
    (folder / "run.json").write_bytes(saved.texts(trace, None)["run.json"])


if __name__ == "__main__":
    for title, request in examples.examples().items():
        if title in (sys.argv[1:] or [title]):
            ship(run(request, device="cpu", progress=True), examples.folder(title))
