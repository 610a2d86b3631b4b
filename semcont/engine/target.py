"""An experiment's model, frames and class, made ready. The check before a run needs just these."""

import difflib
from collections.abc import Callable

import numpy as np
from scipy.special import expit

from semcont.core.canvas import Canvas
from semcont.core.errors import InputError
from semcont.core.series import Series
from semcont.core.tables import LabelSettings, quoted
from semcont.engine.planning import Experiment
from semcont.modalities.image.images import ImageSettings
from semcont.modalities.image.ready.reading import SeriesSettings, find, read_series
from semcont.modalities.image.reference import Reference, read_picture
from semcont.modalities.image.variation import Variation
from semcont.modalities.image.variations import VARIATIONS
from semcont.models.classifier import Classifier
from semcont.models.labels.names import ClassNames
from semcont.models.loading import load_classifier
from semcont.models.settings import SCALES, ModelSettings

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
    reading = LabelSettings.parse(experiment.settings)
    return load_classifier(
        experiment.model, settings, experiment.labels, device, picture_size, downloading, label_settings=reading
    )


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
    classes = ClassNames(classifier.labels, classifier.classes)
    if wanted is not None:
        return _asked_class(wanted, classes)
    if series.destination is not None:
        named, index = _readings(series.destination, classes)
        if named:
            return named[0]
        if index is not None:
            return index
    return int(log_odds[-1 if series.changes_class else 0].argmax())


def _readings(text: str, classes: ClassNames) -> tuple[list[int], int | None]:
    """The classes of this name, and the class of this index. A prefix leaves only one of the two."""
    text = text.strip()
    prefix, _, rest = text.partition(":")
    if prefix.lower() == "index" and not classes.named(text):
        return [], classes.indexed(rest)
    if prefix.lower() == "name" and not classes.named(text):
        return classes.named(rest.strip()), None
    return classes.named(text), classes.indexed(text)


def _asked_class(wanted: int | str, classes: ClassNames) -> int:
    """An int, as in a saved run, is always an index. Typed text may be an index or a name."""
    text = str(wanted).strip()
    named, index = _readings(text if isinstance(wanted, str) else f"index:{text}", classes)
    if index is not None:
        if named and index not in named:
            raise InputError(
                f"The target {quoted(text)} may be the class of that name, or the index of the class "
                f"{quoted(classes.labels[index])}. Give it as name:{text} or as index:{text}.",
                "target_ambiguous",
            )
        return index
    if len(named) > 1:
        indices = " or ".join(f"index:{index}" for index in named[:10])
        raise InputError(f"Several classes are called {quoted(text)}. Give {indices}.", "target_ambiguous")
    if not named:
        near = difflib.get_close_matches(text[:100], classes.labels, cutoff=0.3)
        advice = classes.choices(near) if classes.labels else f"{classes.choices()}, or give labels to use names"
        raise InputError(f"The model has no class {quoted(text)}. Give {advice}.", "no_such_class")
    return named[0]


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
