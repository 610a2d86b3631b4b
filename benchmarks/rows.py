"""Signals and tables. PARTS narrows it to some of: opening, shap, choose, planted, gauntlet or trust."""

import json
import os
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import semcont
from benchmarks.choose import command
from benchmarks.gauntlet import others, report
from benchmarks.gauntlet.trials import SAMPLING
from benchmarks.workloads import SHARED, timed
from semcont.core.task import Target
from semcont.engine.planning import plan
from semcont.explainers import KernelShap
from semcont.modalities.signal.modality import SIGNAL
from semcont.modalities.table.modality import TABLE

_REAL = SHARED / "real"
_PENGUINS = {"table.columns": "bill_length_mm,bill_depth_mm,flipper_length_mm,body_mass_g"}
_BUILT = 20


def opening() -> None:
    """From a file of a million rows to its last row as the model gets it."""
    with TemporaryDirectory() as scratch:
        table = pd.read_csv(_REAL / "penguins.csv").dropna().sample(1_000_000, replace=True, random_state=0)
        for name, how in (("plain", {}), ("as Excel saves it", {"sep": ";", "decimal": ",", "encoding": "cp1252"})):
            table.replace("Dream", "Dr\u00e9am" if how else "Dream").to_csv(path := f"{scratch}/{name}.csv", **how)
            given = {"model": _REAL / "penguins.onnx", "table": path, "row": len(table) - 1, "variation": "blend"}
            planned = plan(semcont.Experiment(**given, settings=_PENGUINS))
            seconds, _ = timed(lambda: planned.source.series(planned.load_model().form))  # noqa: B023
            print(f"A million rows, {name}, {os.path.getsize(path) / 1e6:.0f} MB: {seconds:.1f} s", flush=True)


def shap_at_equal_error() -> None:
    """On 30 columns. The error is from the mean of both tools at 60,000 samples, over the spread of that."""
    import shap

    rows, classes = load_breast_cancer(return_X_y=True)
    fitted = make_pipeline(StandardScaler(), MLPClassifier((32,), max_iter=600, random_state=0)).fit(rows, classes)
    planned = plan(
        semcont.Experiment(model=fitted, table=rows, variation="blend", settings={"table.background_rows": 20})
    )
    model, picked = planned.load_model(), rows[[13, 40, 86, 135, 255]]
    peer = shap.KernelExplainer(lambda some: fitted.predict_proba(some)[:, 1], model.form.background)

    def ours(samples: int) -> np.ndarray:
        explain = KernelShap(samples=samples).prepare(model, TABLE, 0)
        return np.array([explain(frame, [Target(1)])[0].map for frame in model.form.framed(picked)])

    def theirs(samples: int) -> np.ndarray:
        np.random.seed(0)
        return peer.shap_values(picked, nsamples=samples, l1_reg=False, silent=True)

    truth = (ours(60_000) + theirs(60_000)) / 2
    for name, tool in (("semcont", ours), ("shap", theirs)):
        for samples in (256, 512, 1024, 2048, 4096, 8192):
            seconds, values = timed(lambda: tool(samples))  # noqa: B023
            error = np.sqrt(np.mean((values - truth) ** 2)) / truth.std()
            print(f"| {name} | {samples} | {1000 * seconds / len(picked):.0f} ms a row | {error:.1%} |", flush=True)


def choose() -> None:
    real = {
        "coffee": ["--signals", _REAL / "coffee_test.csv"],
        "season": ["--signals", _REAL / "season.npy"],
        "penguins": ["--table", _REAL / "penguins.csv", *(f"--set={key}={one}" for key, one in _PENGUINS.items())],
    }
    for name, flags in real.items():
        with TemporaryDirectory() as scratch:
            words = ["choose", "--model", _REAL / f"{name}.onnx", *flags, "--out", f"{scratch}/out"]
            _, whole, _ = command(list(map(str, words)), Path(scratch, "home"))
            answer = json.loads(Path(scratch, "out/answer.json").read_bytes())
        print(f"{name}: {'firm' if answer['firm'] else 'not firm'} in {whole:.1f} s. {answer['sentence']}", flush=True)


def _learners(seed: int) -> Iterator[Callable[[], Any]]:
    yield lambda: RandomForestClassifier(20, min_samples_leaf=3, random_state=seed)
    yield lambda: make_pipeline(StandardScaler(), MLPClassifier((16,), alpha=3, max_iter=200, random_state=seed))
    yield lambda: GradientBoostingClassifier(n_estimators=20, random_state=seed)
    yield lambda: make_pipeline(StandardScaler(), LogisticRegression(C=0.02))


def _with_a_stretch(seed: int) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray]:
    """A model that has learnt a bump, among others that tell nothing. Then signals, their classes, and its place."""
    rng, channels = np.random.default_rng(seed), 1 + seed % 3
    along, classes = np.arange(120), np.arange(400) % 2
    waves = rng.normal(0, 0.15, (400, 120, channels))
    for _ in range(3):
        middles, heights = rng.uniform(0, 120, (400, 1, channels)), rng.normal(0, 0.5, (400, 1, channels))
        waves += heights * np.exp(-0.5 * ((along[:, None] - middles) / 2) ** 2)
    place = np.zeros((120, channels), bool)
    place[(start := rng.integers(5, 100)) : start + 15, rng.integers(channels)] = True
    waves[:, place] += np.outer(2 * classes - 1, 0.6 * np.hanning(15))
    fitted = list(_learners(seed))[seed % 4]().fit(waves[24:].reshape(376, -1), classes[24:])
    return lambda some: fitted.predict_proba(some.reshape(len(some), -1)), waves[:24], classes[:24], place


def _with_a_column(seed: int) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray]:
    """The same for one column, among others of any scale."""
    rng, width = np.random.default_rng(seed), (5, 12, 30)[seed % 3]
    rows, classes, place = rng.normal(size=(400, width)), np.arange(400) % 2, np.arange(width) == rng.integers(width)
    rows[:, place] = 0.5 * rows[:, place] + 2 * classes[:, None]
    rows *= 10 ** rng.uniform(-2, 3, width)
    return list(_learners(seed))[seed % 4]().fit(rows[24:], classes[24:]), rows[:24], classes[:24], place


def planted() -> None:
    """It chooses on twelve inputs. The winner has found it if its map peaks there on ten of twelve others."""
    for plural, build in (("signals", _with_a_stretch), ("table", _with_a_column)):
        found = 0
        for seed in range(_BUILT):
            model, inputs, _, place = build(seed)
            halves: list[dict[str, Any]] = [{plural: inputs[:12]}, {plural: inputs[12:]}]
            answer = semcont.choose(model=model, **halves[0])
            maps = semcont.explain(answer, **halves[1], check=False) if answer.use else []
            hits = sum(place.ravel()[one.map.argmax()] for one in maps)
            found += hits >= 10
            print(f"{plural} {seed}: {answer.use} peaks there on {hits} of 12", flush=True)
        print(f"{plural}: the winner finds it on {found} of {_BUILT} models", flush=True)


def gauntlet() -> None:
    def rows(modality: Any, source: Any, model: Any, step: int, settings: Any = None) -> list[Any]:
        return modality.rows_in(str(source), settings or {}, str(model))[::step][:8]

    hiding, mild = ("occlusion", *SAMPLING), ("noise", "shift", "amplitude", "drift", "warp")
    coffee, penguins = _REAL / "coffee.onnx", _REAL / "penguins.onnx"
    signals = [
        others.Arena(
            "signal", "heart", rows(SIGNAL, "heartbeats", "heart", 1), mild, ("integrated_gradients", *hiding), 2
        ),
        others.Arena("signal", str(coffee), rows(SIGNAL, _REAL / "coffee_test.csv", coffee, 3), mild, hiding, 2),
    ]
    ways, birds = ("blend", "column"), rows(TABLE, _REAL / "penguins.csv", penguins, 43)
    tables = [
        others.Arena("table", "wine", rows(TABLE, "wines", "wine", 22), ways, hiding, 2),
        others.Arena("table", str(penguins), birds, ways, hiding, 2, _PENGUINS),
    ]
    for arenas in (signals, tables):
        report([trial for arena in arenas for trial in others.all_trials(arena)])


def main() -> None:
    warnings.simplefilter("ignore")  # that a learner has not converged
    parts = {"opening": opening, "shap": shap_at_equal_error, "choose": choose, "planted": planted}
    words = os.environ.get("PARTS", "").replace("trust", "gauntlet").split()
    for name, part in (parts | {"gauntlet": gauntlet}).items():
        if name in words or not words:
            part()
