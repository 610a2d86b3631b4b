"""python -m semcont.ui.shipping [NAME ...]: make the examples that come finished again, small enough to bundle."""

import io
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import ZIP_LZMA, ZipFile, ZipInfo

import numpy as np

from semcont.core.trace import Trace
from semcont.engine.experiment import run
from semcont.engine.scoring import verdicts_of
from semcont.store import saved
from semcont.ui import examples
from semcont.verdict.findings import Findings

_LEVELS = 1024  # of a map. Four times as many as its colours
_LARGE, _SHADES = (
    2_000_000,
    51,
)  # bytes of frames. Photos above that keep every fifth shade, and an eighth of the levels


def _coarse(maps: np.ndarray, levels: int) -> np.ndarray:
    """Each by its own range, since a faint map is drawn and judged like any other."""
    steps = (np.ptp(one) / levels for one in maps)
    rounded = [np.round(one / step) * step if step else one for one, step in zip(maps, steps, strict=True)]
    return np.array(rounded, maps.dtype).reshape(maps.shape)


def _small(trace: Trace) -> Trace:
    is_a_photo = trace.frames.dtype == np.float32 and trace.frames.ndim == 4 and trace.frames.nbytes > _LARGE
    coarse = partial(_coarse, levels=_LEVELS // 8 if is_a_photo else _LEVELS)

    def shades(frames: np.ndarray) -> np.ndarray:
        return np.round(frames * _SHADES) / _SHADES if is_a_photo else frames

    def evidence(one: Findings) -> Findings:
        ways: dict[str, Any] = {"maps": coarse, "jackknife": partial(_coarse, levels=_LEVELS), "frames": shades}
        parts: dict[str, Any] = {key: ways[key](part) for key, part in one.arrays().items() if key in ways}
        return replace(one, **parts)

    maps, repeats = ({name: coarse(one) for name, one in part.items()} for part in (trace.maps, trace.repeats))
    findings = {name: evidence(one) for name, one in trace.findings.items()}
    return replace(trace, frames=shades(trace.frames), maps=maps, repeats=repeats, findings=findings)


def _verdicts(trace: Trace) -> list[tuple[str, bool | None]]:
    return [(one.label, one.trusted) for one in verdicts_of(trace).values()]


def ship(trace: Trace, folder: Path) -> None:
    whole, trace = trace, _small(trace)
    if _verdicts(whole) != _verdicts(trace):
        raise ValueError(f"Rounding changes a verdict of {folder.name}. Take an example that is less borderline.")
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
