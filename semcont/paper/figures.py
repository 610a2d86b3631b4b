"""A run cut down to what one of the paper's figures shows, small enough to ship."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from semcont.core.trace import Trace
from semcont.engine.scoring import score
from semcont.metrics.continuity import Correlation
from semcont.metrics.distances import normalise
from semcont.paper.published import FACES, ROWS, SHAPES, Published
from semcont.report import summary
from semcont.report.strips import spread, strips

FILE = "figures.npz"
SETTINGS = {"paper": "Paper preset", "defaults": "Our defaults"}
_SHOWN = 11


@dataclass(frozen=True)
class Figure:
    name: str  # in published.SHAPES or FACES
    setting: str  # in SETTINGS
    request: dict[str, Any]  # the arguments of its Experiment
    prediction: str
    notes: list[str]
    values: dict[str, list[Correlation]]  # by explainer, in the order of ROWS
    plot: str | None  # Plotly's JSON, if Plotly was there
    labels: list[str] | None
    target: int
    arrays: dict[str, np.ndarray]  # for the strips: the shown frames and maps only, in 8 bits

    @property
    def published(self) -> Published:
        return (SHAPES | FACES)[self.name]

    def strips(self) -> str:
        arrays, count = self.arrays, len(self.arrays["thetas"])

        def among_blanks(shown: np.ndarray) -> np.ndarray:
            whole = np.zeros((count, *shown.shape[1:]))
            whole[spread(count, _SHOWN)] = shown
            return whole

        def maps(name: str) -> np.ndarray:
            low, high = arrays[f"range_{name}"][..., None, None]
            return among_blanks(low + (high - low) * (arrays[f"map_{name}"] / 255))

        unused: dict[str, Any] = {"failures": {}, "warnings": [], "experiment": {}, "versions": {}, "fingerprints": {}}
        trace = Trace(
            frames=among_blanks(arrays["frames"] / 255),
            thetas=arrays["thetas"],
            log_odds=arrays["log_odds"],
            maps={name: maps(name) for name in self.values},
            target=self.target,
            labels=self.labels,
            axis="",
            changes_class=False,
            device="",
            **unused,
        )
        return strips(trace, most=_SHOWN)


def _bytes(shares: Any) -> np.ndarray:
    return (np.asarray(shares) * 255).round().astype(np.uint8)


def figure_of(name: str, setting: str, request: dict[str, Any], trace: Trace) -> Figure:
    scores, driver = score(trace), (SHAPES | FACES)[name].driver
    shown = spread(len(trace.frames), _SHOWN)
    arrays = {"thetas": trace.thetas, "log_odds": trace.log_odds, "frames": _bytes(trace.frames[shown])}
    for explainer, maps in trace.maps.items():
        arrays[f"map_{explainer}"] = _bytes([normalise(maps[index]) for index in shown])
        arrays[f"range_{explainer}"] = np.stack([maps[shown].min(axis=(1, 2)), maps[shown].max(axis=(1, 2))])
    plot = None
    if find_spec("plotly"):
        from semcont.report.plot import relational_plot

        # The distance that the paper plots. The template is left to whoever shows it.
        drawn = relational_plot(trace, scores, "msd" if name in SHAPES else "wasserstein")
        plot = drawn.update_layout(template=None).to_json()
    values = {one: [scores.correlation(one, *row, driver) for row in ROWS] for one in trace.maps}
    notes = [*trace.failures.values(), *trace.warnings]
    return Figure(
        name, setting, request, summary.prediction(trace), notes, values, plot, trace.labels, trace.target, arrays
    )


def save(folder: Path, figures: Sequence[Figure], command: str) -> None:
    arrays: dict[str, Any] = {f"{i}.{key}": array for i, one in enumerate(figures) for key, array in one.arrays.items()}
    record = {"command": command, "figures": [asdict(one) | {"arrays": list(one.arrays)} for one in figures]}
    with (folder / FILE).open("wb") as file:
        np.savez_compressed(file, record=np.frombuffer(json.dumps(record).encode(), np.uint8), **arrays)


def load(folder: Path) -> tuple[list[Figure], str]:
    """The figures, and the command that made them."""
    with np.load(folder / FILE, allow_pickle=False) as stored:
        record = json.loads(stored["record"].tobytes())
        for index, one in enumerate(record["figures"]):
            one["arrays"] = {key: stored[f"{index}.{key}"] for key in one["arrays"]}
            one["values"] = {name: [Correlation(**row) for row in rows] for name, rows in one["values"].items()}
    return [Figure(**one) for one in record["figures"]], record["command"]
