"""Which class is explained."""

import difflib

import numpy as np

from semcont.core.errors import InputError
from semcont.core.locating import Locating
from semcont.core.model import Model
from semcont.core.series import Series
from semcont.core.tables import quoted
from semcont.models.labels.names import ClassNames


def choose_target(wanted: int | str | None, model: Model, series: Series, log_odds: np.ndarray) -> int:
    """The class that was asked for, else where a class-changing series ends, else the reference's prediction."""
    if wanted is not None or not model.task.has_classes:
        return target_on(model, wanted, log_odds[0])
    if series.destination is not None:
        named, index = _readings(series.destination, ClassNames(model.labels, model.classes))
        if named:
            return named[0]
        if index is not None:
            return index
    return int(model.task.predicted(log_odds)[-1 if series.changes_class else 0])


def target_on(model: Model, wanted: int | str | None, scores: np.ndarray) -> int:
    """The output to explain on one input, which the model is `about`."""
    task = model.task
    if wanted is None:
        return task.usual(scores)
    is_settled = isinstance(wanted, int) and 0 <= wanted < model.classes  # looking up a name takes milliseconds
    own = int(wanted) if is_settled else asked_class(wanted, model)
    if isinstance(task, Locating) and own not in task.present():
        raise task.lacking(f"no {model.label(own)} in this picture")
    return own


def settled_target(wanted: int | str | None, model: Model) -> int | str | None:
    """For many inputs: an index, unless each has its own targets."""
    return wanted if wanted is None or model.task.has_own_targets else asked_class(wanted, model)


def _readings(text: str, classes: ClassNames) -> tuple[list[int], int | None]:
    """The classes of this name, and the class of this index. A prefix leaves only one of the two."""
    text = text.strip()
    prefix, _, rest = text.partition(":")
    if prefix.lower() == "index" and not classes.named(text):
        return [], classes.indexed(rest)
    if prefix.lower() == "name" and not classes.named(text):
        return classes.named(rest.strip()), None
    return classes.named(text), classes.indexed(text)


def asked_class(wanted: int | str, model: Model) -> int:
    """An int, as in a saved run, is always an index. Typed text may be an index or a name."""
    text, classes = str(wanted).strip(), ClassNames(model.labels, model.classes)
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
    if not named and isinstance(model.task, Locating) and model.task.has_own_targets:
        raise model.task.lacking(f"no {quoted(text)} in this picture")
    if not named:
        near = difflib.get_close_matches(text[:100], classes.labels, cutoff=0.3)
        advice = classes.choices(near) if classes.labels else f"{classes.choices()}, or give labels to use names"
        raise InputError(f"The model has no {model.task.terms.subject} {quoted(text)}. Give {advice}.", "no_such_class")
    return named[0]
