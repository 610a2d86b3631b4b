"""An experiment's model, frames and class, made ready. The check before a run needs just these."""

import difflib
from collections.abc import Callable

import numpy as np
from scipy.special import expit

from semcont.classifiers.catalogue import load_classifier
from semcont.classifiers.classifier import Classifier
from semcont.classifiers.settings import SCALES, ModelSettings
from semcont.errors import InputError
from semcont.experiment import Experiment
from semcont.series.fitting import Canvas
from semcont.series.images import ImageSettings
from semcont.series.reading import SeriesSettings, find, read_series
from semcont.series.reference import Reference, read_picture
from semcont.series.series import Series
from semcont.series.variation import Variation
from semcont.series.variations import VARIATIONS

_USUAL_SIDE = 224


def classifier_for(
    experiment: Experiment, device: str = "cpu", downloading: Callable[[float], object] | None = None
) -> Classifier:
    def picture_size() -> tuple[int, int]:
        if experiment.series is None:
            shape = read_picture(experiment.image, ImageSettings.parse(experiment.settings))[0].shape
        else:
            shape = next(find(experiment.series).pages())[1].pixels.shape
        return (shape[0], shape[1]) if max(shape[:2]) <= _USUAL_SIDE and min(shape[:2]) >= 8 else (_USUAL_SIDE,) * 2

    settings = ModelSettings.parse(experiment.settings)
    return load_classifier(experiment.model, settings, experiment.labels, device, picture_size, downloading)


def variation_for(experiment: Experiment) -> Variation:
    name = experiment.image if isinstance(experiment.image, str) else None
    return VARIATIONS[str(experiment.variation)].parse(experiment.settings).suited_to(name)


def series_for(experiment: Experiment, canvas: Canvas) -> Series:
    image = ImageSettings.parse(experiment.settings)
    if experiment.series is not None:
        return read_series(find(experiment.series), canvas, image, SeriesSettings.parse(experiment.settings))
    assert experiment.steps is not None
    return variation_for(experiment).series(Reference.load(experiment.image, canvas, image), experiment.steps)


def choose_target(wanted: int | str | None, classifier: Classifier, series: Series, log_odds: np.ndarray) -> int:
    """The class that was asked for, else where a class-changing series ends, else the reference's prediction."""
    names = [name.casefold() for name in classifier.labels or ()]
    if wanted is None:
        destination = str(series.destination).strip().casefold()
        if series.destination is not None and destination in names:
            return names.index(destination)
        if destination.isdecimal() and len(destination) < 10 and int(destination) < classifier.classes:
            return int(destination)
        return int(log_odds[-1 if series.changes_class else 0].argmax())
    text = str(wanted).strip().casefold()
    if text.isdecimal() and len(text) < 10 and int(text) < classifier.classes:
        return int(text)
    found = [index for index, name in enumerate(names) if name == text and isinstance(wanted, str)]
    if len(found) > 1:
        raise InputError(f"Several classes are called '{wanted}'. Give an index: {' or '.join(map(str, found))}.")
    if not found:
        near = ", ".join(difflib.get_close_matches(text, names, cutoff=0.3))
        raise InputError(
            f"The model has no class '{wanted}'. Give an index from 0 to {classifier.classes - 1}"
            + (f", or a label such as: {near or names[0]}." if names else ", or give labels to use names.")
        )
    return found[0]


def top_classes(classifier: Classifier, frame: np.ndarray) -> dict[str, list[tuple[str, float]]]:
    """The three likeliest classes under each scaling, so that the user can tell which is the model's."""
    own = classifier.settings
    options = {scale: own.model_copy(update={"scale": scale, "mean": None, "std": None}) for scale in SCALES}
    result: dict[str, list[tuple[str, float]]] = {}
    for scale, settings in (options | {own.scale: own}).items():
        try:
            log_odds = classifier.rescaled(settings).log_odds(frame[None])[0]
        except InputError:  # NaN under a scaling that is not the model's
            result[scale] = []
        else:
            result[scale] = [(classifier.label(i), expit(log_odds[i])) for i in np.argsort(-log_odds)[:3]]
    return result
