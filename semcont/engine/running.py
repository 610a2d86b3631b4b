"""Running an experiment: the one place where explainers meet a model."""

import logging
import platform
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache as remember
from importlib import metadata
from typing import Any

import numpy as np
from tqdm import tqdm

from semcont.core.digests import digest
from semcont.core.errors import Declined, InputError, Note, brief
from semcont.core.series import Series
from semcont.core.tables import LabelSettings
from semcont.core.trace import Trace
from semcont.engine import cache as caching
from semcont.engine.deletion import Evidence
from semcont.engine.planning import GROUPS, PRESETS, Experiment, Explaining, Scoring
from semcont.engine.target import choose_target, classifier_for, series_for, variation_for
from semcont.engine.work import Work, check_room
from semcont.explainers import EXPLAINERS, Explainer
from semcont.explainers.function import from_function, named_maps
from semcont.metrics.distances import is_flat
from semcont.modalities.image.controls import CONTROLS
from semcont.modalities.image.images import ImageSettings
from semcont.modalities.image.ready.reading import SeriesSettings
from semcont.models.classifier import Classifier

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Progress:
    trace: Trace  # with the explainers that have finished
    share: float  # of the model evaluations
    doing: str


def run(experiment: Experiment, *, device: str = "auto", cache: bool = True, progress: bool = False) -> Trace:
    """Explain every frame. An explainer that fails is listed in `Trace.failures`, and the others go on."""
    updates = stream(experiment, device, cache)
    update = next(updates)  # mistakes surface here, before a bar is drawn
    layout = "{desc:<28}{percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    pace = 0.1 if sys.stderr.isatty() else 2
    with tqdm(total=1000, disable=not progress, bar_format=layout, mininterval=pace, smoothing=0.1) as bar:
        for update in updates:
            bar.set_description_str(update.doing, refresh=False)
            bar.update(round(update.share * 1000) - bar.n)
    return update.trace


def stream(
    experiment: Experiment, device: str, cache: bool = True, downloading: Callable[[float], object] | None = None
) -> Iterator[Progress]:
    """`run`, a frame at a time, cheapest explainer first. Stop iterating to cancel."""
    yield from stream_with(classifier_for(experiment, device, downloading), experiment, cache)


def stream_with(classifier: Classifier, experiment: Experiment, cache: bool = True) -> Iterator[Progress]:
    """`stream`, with the experiment's model already loaded."""
    check_room(experiment, classifier.canvas)
    series = series_for(experiment, classifier.canvas)
    check_room(experiment, classifier.canvas, len(series.frames))
    log_odds = classifier.log_odds(series.frames)
    target = choose_target(experiment.target, classifier, series, log_odds)

    explainers, failures = _explainers(experiment, classifier)
    given, renamed = named_maps(series.maps, explainers)
    if not (explainers or given):
        raise InputError(
            f"The series brings no maps. Give series.maps, or explainers: {', '.join(EXPLAINERS)}.",
            "no_maps",
            "series.maps",
        )

    cautions = [Note(one.caution, "explainer_caution") for one in explainers.values() if one.caution]
    trace = Trace(
        frames=series.frames,
        thetas=series.thetas,
        log_odds=log_odds,
        maps=given,
        target=target,
        labels=classifier.labels,
        failures=failures,
        warnings=[
            *classifier.notes,
            *series.notes,
            *renamed,
            *_cautions(experiment, classifier, series, log_odds, target),
            *cautions,
        ],
        experiment=_written_out(experiment, classifier, series, explainers, target),
        axis=series.axis,
        changes_class=series.changes_class,
        device=classifier.runtime.device,
        versions=library_versions(),
        fingerprints={"model": classifier.runtime.digest, "frames": digest(series.frames)},
    )
    yield Progress(trace, 0, "Starting")

    explaining, evidence = Explaining.parse(experiment.settings), Evidence.parse(experiment.settings)
    targets = log_odds.argmax(axis=1) if explaining.target == "predicted" else np.full(len(log_odds), target)
    work = Work(classifier, explaining.samples == "fresh", caching.Cache() if cache else None)
    count, checked = len(targets), trace.deletion_frame

    def check_deletion(name: str, values: np.ndarray) -> dict[str, np.ndarray]:
        if evidence.deletion and not is_flat(values):
            with suppress(InputError):  # a model may give NaN on a blank picture, and the maps are still good
                return trace.deletion | {name: work.deletion(series.frames[checked], values, int(targets[checked]))}
        return trace.deletion

    queue = sorted((e for name, e in explainers.items() if name not in failures), key=lambda e: e.cost)
    checking = evidence.deletion_cost
    costs = {e.name: evidence.cost(e, count) for e in queue}
    total, done = sum(costs.values()) + checking * (len(given) + len(CONTROLS)) + 1, 0
    for explainer in queue:
        # The series under the run's seed, then the reference under others.
        tasks = [(frame, int(wanted), experiment.seed) for frame, wanted in zip(series.frames, targets, strict=True)]
        tasks += [(*tasks[0][:2], experiment.seed + 1 + n) for n in range(evidence.repeats(explainer))]
        name, results = explainer.name, work.maps(explainer, tasks)
        maps = np.empty((len(tasks), *classifier.canvas.size))
        try:
            for place in range(len(tasks)):
                doing = f"frame {place + 1} of {count}" if place < count else "noise floor"
                yield Progress(trace, (done + place * explainer.cost) / total, f"{explainer.title}, {doing}")
                maps[place] = next(results)
        except Exception as error:
            trace = replace(trace, failures={**trace.failures, name: _failure(explainer, error)})
        else:
            finished = {**trace.maps, name: maps[:count]}
            trace = replace(
                trace,
                maps={name: finished[name] for name in (*explainers, *given) if name in finished},
                repeats=trace.repeats | ({name: maps[count:]} if len(maps) > count else {}),
                deletion=check_deletion(name, maps[checked]),
            )
        done += costs[name]
    unchecked = {name: maps[checked] for name, maps in given.items()}
    unchecked |= {name: make(series.frames[checked], checked) for name, make in CONTROLS.items()}
    for name, values in unchecked.items():
        yield Progress(trace, done / total, "Deletion checks")
        trace = replace(trace, deletion=check_deletion(name, values))
        done += checking
    yield Progress(trace, 1, "Done")


def _explainers(experiment: Experiment, classifier: Classifier) -> tuple[dict[str, Explainer], dict[str, str]]:
    """Each explainer by name, and why any of them cannot serve this model."""
    explainers: dict[str, Explainer] = {}
    failures: dict[str, str] = {}
    for one in experiment.explainers:
        explainer = from_function(one, explainers) if callable(one) else EXPLAINERS[one].parse(experiment.settings)
        try:
            if reason := explainer.missing():
                raise Declined(reason)
            explainer = explainer.resolved(classifier)
        except InputError:
            raise
        except Exception as error:
            failures[explainer.name] = _failure(explainer, error)
        explainers[explainer.name] = explainer
    return explainers, failures


def _failure(explainer: Explainer, error: Exception) -> Note:
    if isinstance(error, Declined):
        return Note(f"{explainer.title} cannot run: {error}.", "explainer_declined")
    log.debug("%s failed", explainer.title, exc_info=error)
    code = "out_of_memory" if isinstance(error, MemoryError) else "explainer_failed"
    return Note(f"{explainer.title} failed: {brief(error)}.", code)


def _cautions(
    experiment: Experiment, classifier: Classifier, series: Series, log_odds: np.ndarray, target: int
) -> Iterator[Note]:
    predicted = log_odds.argmax(axis=1)
    first, last = classifier.label(predicted[0]), classifier.label(predicted[-1])
    if series.changes_class and predicted[0] == predicted[-1]:
        yield Note(f"The series should change class, but the model sees {first} at both ends.", "class_unchanged")
    elif series.changes_class and predicted[-1] != target and experiment.target is None:
        yield Note(
            f"The series should end as {classifier.label(target)}, but the model sees {last} there.",
            "other_destination",
        )
    elif not series.changes_class and (flips := np.flatnonzero(predicted != predicted[0])).size:
        yield Note(
            f"The model's prediction changes from {first} to {classifier.label(predicted[flips[0]])} "
            f"at theta {series.thetas[flips[0]]:.4g}, so an explanation has reason to change there too.",
            "prediction_flips",
        )
    if (precision := classifier.settings.precision) != "float32":
        rough = classifier.stream(lambda rows: classifier.put_frames(series.frames[rows]), len(log_odds), target)
        error = np.abs(rough - log_odds[:, target]).max()
        yield Note(
            f"Altered pictures run in {precision}. On these frames it moves the log-odds by up to {error:.2g}.",
            "reduced_precision",
        )
    active = {"model", "image", "explain", "evidence", "scoring", experiment.variation or "series"}
    active |= {EXPLAINERS[one].prefix() for one in experiment.explainers if not callable(one)}
    if isinstance(experiment.labels, str):
        active.add("labels")
    preset = PRESETS.get(experiment.preset or "", {})
    for key in experiment.settings:
        if key.split(".")[0] in GROUPS.keys() - active and key not in preset:
            yield Note(f"The setting {key} has no effect on this run.", "unused_setting", key)


def _written_out(
    experiment: Experiment, classifier: Classifier, series: Series, explainers: dict[str, Explainer], target: int
) -> dict[str, Any]:
    given = experiment.settings
    scoring = Scoring.parse(given)
    groups = (
        classifier.settings,
        *([LabelSettings.parse(given)] if isinstance(experiment.labels, str) else []),
        ImageSettings.parse(given),
        variation_for(experiment) if experiment.variation else SeriesSettings.parse(given),
        Explaining.parse(given),
        Evidence.parse(given),
        *explainers.values(),
        scoring.model_copy(update={"window": scoring.window or series.window}),
    )

    def source(value: Any) -> Any:
        """A module or an array cannot be written down, so only its type is."""
        if isinstance(value, tuple):
            return list(value)
        return value if isinstance(value, str | None) else {"in_memory": type(value).__name__}

    return {
        **{name: source(getattr(experiment, name)) for name in ("model", "image", "series", "labels")},
        "variation": experiment.variation,
        "steps": experiment.steps,
        "explainers": [name if name in EXPLAINERS else {"in_memory": name} for name in explainers],
        "target": target,
        "seed": experiment.seed,
        "preset": experiment.preset,
        "settings": {key: value for group in groups for key, value in group.flat().items()},
    }


@remember
def library_versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in ("semcont", "numpy", "scipy", "scikit-image", "pillow", "onnxruntime", "torch", "timm"):
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found
