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

from semcont import cache as caching
from semcont.classifiers.classifier import Classifier
from semcont.errors import Declined, InputError, brief
from semcont.experiment import GROUPS, PRESETS, Experiment, Explaining, Scoring
from semcont.explainers import EXPLAINERS, Explainer
from semcont.inputs import choose_target, classifier_for, series_for, variation_for
from semcont.series.images import ImageSettings
from semcont.series.reading import SeriesSettings
from semcont.series.series import Series
from semcont.trace import Trace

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
    series = series_for(experiment, classifier.canvas)
    log_odds = classifier.log_odds(series.frames)
    target = choose_target(experiment.target, classifier, series, log_odds)

    explainers = {name: EXPLAINERS[name].parse(experiment.settings) for name in experiment.explainers}
    failures = {}
    for name, explainer in explainers.items():
        try:
            explainers[name] = explainer.resolved(classifier)
        except InputError:
            raise
        except Exception as error:
            failures[name] = _failure(explainer, error)

    trace = Trace(
        frames=series.frames,
        thetas=series.thetas,
        log_odds=log_odds,
        maps={},
        target=target,
        labels=classifier.labels,
        failures=failures,
        warnings=[*classifier.notes, *series.notes, *_cautions(experiment, classifier, series, log_odds, target)],
        experiment=_written_out(experiment, classifier, series, explainers, target),
        axis=series.axis,
        changes_class=series.changes_class,
        device=classifier.runtime.device,
        versions=_versions(),
        fingerprints={"model": classifier.runtime.digest, "frames": caching.digest(series.frames)},
    )
    yield Progress(trace, 0, "Starting")

    explaining = Explaining.parse(experiment.settings)
    targets = log_odds.argmax(axis=1) if explaining.target == "predicted" else np.full(len(log_odds), target)
    store = caching.Cache() if cache else None
    queue = sorted((e for name, e in explainers.items() if name not in failures), key=lambda e: e.cost)
    total, done = sum(explainer.cost for explainer in queue) * len(targets), 0
    for explainer in queue:
        explain = _cached(explainer, classifier, experiment.seed, explaining.samples == "fresh", store)
        maps = np.empty(series.frames.shape[:3])
        try:
            for index, frame in enumerate(series.frames):
                doing = f"{explainer.title}, frame {index + 1} of {len(maps)}"
                yield Progress(trace, (done + index * explainer.cost) / total, doing)
                maps[index] = explain(frame, int(targets[index]))
        except Exception as error:
            trace = replace(trace, failures={**trace.failures, explainer.name: _failure(explainer, error)})
        else:
            finished = {**trace.maps, explainer.name: maps}
            trace = replace(trace, maps={name: finished[name] for name in explainers if name in finished})
        done += explainer.cost * len(maps)
    yield Progress(trace, 1, "Done")


def _cached(
    explainer: Explainer, classifier: Classifier, seed: int, fresh: bool, store: caching.Cache | None
) -> Callable[[np.ndarray, int], np.ndarray]:
    shared = remember(lambda: explainer.prepare(classifier, seed))  # not prepared at all if every map is cached

    def explain(frame: np.ndarray, target: int) -> np.ndarray:
        content = caching.digest(frame)
        own_seed = seed if explainer.random else 0
        if fresh and explainer.random:
            # From the frame's content, not its index, so that the step count still changes nothing.
            own_seed = int(caching.key(content, seed)[:15], 16)
        key = caching.key(content, classifier.fingerprint, explainer.flat(), explainer.version, target, own_seed)
        result = store.get(key) if store else None
        if result is None:
            result = (explainer.prepare(classifier, own_seed) if fresh and explainer.random else shared())(
                frame, target
            )
            if not np.isfinite(result).all():
                raise Declined("its map holds NaN or infinite values")
            if store:
                store.put(key, result)
        return result

    return explain


def _failure(explainer: Explainer, error: Exception) -> str:
    if isinstance(error, Declined):
        return f"{explainer.title} cannot run: {error}."
    log.debug("%s failed", explainer.title, exc_info=error)
    return f"{explainer.title} failed: {brief(error)}."


def _cautions(
    experiment: Experiment, classifier: Classifier, series: Series, log_odds: np.ndarray, target: int
) -> Iterator[str]:
    predicted = log_odds.argmax(axis=1)
    first, last = classifier.label(predicted[0]), classifier.label(predicted[-1])
    if series.changes_class and predicted[0] == predicted[-1]:
        yield f"The series should change class, but the model sees {first} at both ends."
    elif series.changes_class and predicted[-1] != target and experiment.target is None:
        yield f"The series should end as {classifier.label(target)}, but the model sees {last} there."
    elif not series.changes_class and (flips := np.flatnonzero(predicted != predicted[0])).size:
        yield (
            f"The model's prediction changes from {first} to {classifier.label(predicted[flips[0]])} "
            f"at theta {series.thetas[flips[0]]:.4g}, so an explanation has reason to change there too."
        )
    active = {"model", "image", "explain", "scoring", experiment.variation or "series", *experiment.explainers}
    preset = PRESETS.get(experiment.preset or "", {})
    for key in experiment.settings:
        if key.split(".")[0] in GROUPS.keys() - active and key not in preset:
            yield f"The setting {key} has no effect on this run."


def _written_out(
    experiment: Experiment, classifier: Classifier, series: Series, explainers: dict[str, Explainer], target: int
) -> dict[str, Any]:
    given = experiment.settings
    scoring = Scoring.parse(given)
    groups = (
        classifier.settings,
        ImageSettings.parse(given),
        variation_for(experiment) if experiment.variation else SeriesSettings.parse(given),
        Explaining.parse(given),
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
        "explainers": list(explainers),
        "target": target,
        "seed": experiment.seed,
        "preset": experiment.preset,
        "settings": {key: value for group in groups for key, value in group.flat().items()},
    }


@remember
def _versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in ("semcont", "numpy", "scipy", "scikit-image", "pillow", "onnxruntime", "torch", "timm"):
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found
