"""Giving a loaded model's outputs their names."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from semcont.core.errors import InputError, Note, count
from semcont.core.model import Model
from semcont.core.tables import LabelSettings
from semcont.models.labels.names import check_count, parse_labels, read_labels


def name_outputs(
    model: Model, given: str | Sequence[str] | None, own: list[str] | str | None, settings: LabelSettings
) -> None:
    """The user's labels go before the model's `own`."""
    if model.task.labels or model.task.compares:
        if given is not None:
            raise InputError(
                f"The model's {model.task.name} has no classes to name. Leave out the labels.",
                "setting_misfit",
            )
    elif given is not None:
        model.labels = _given_labels(model, given, settings)
    elif own:
        _take_own_labels(model, own, settings)


def _for_each(model: Model, read: Callable[[int], list[str]]) -> list[str]:
    """`read` takes how many names there must be. A detector's may leave out its class for no object."""
    try:
        return read(model.classes)
    except InputError:
        with suppress(InputError):
            if (place := model.task.background) is not None:
                names = read(model.classes - 1)
                return [*names[:place], "no object", *names[place:]]
        raise


def _given_labels(model: Model, labels: str | Sequence[str], settings: LabelSettings) -> list[str]:
    words = f"The model gives {count(model.classes, 'value')}. Give one label for each."
    one_for_each = InputError(words, "label_count")
    are_values = not model.task.terms.are_log_odds

    def read(classes: int) -> list[str]:
        if isinstance(labels, str):
            return read_labels(Path(labels), classes, settings)
        return check_count(list(labels), classes, "The list of labels")

    try:
        names = _for_each(model, read)
    except InputError as error:
        if are_values and error.note.code == "label_count":
            raise one_for_each from None
        raise
    # One name serves the two classes of a sigmoid, but not two values.
    if are_values and names == [f"not {names[-1]}", names[-1]]:
        raise one_for_each
    return names


def _take_own_labels(model: Model, labels: list[str] | str, settings: LabelSettings) -> None:
    where = "The model's own list of classes"

    def read(classes: int) -> list[str]:
        return (
            parse_labels(labels, classes, where, settings)
            if isinstance(labels, str)
            else check_count(labels, classes, where)
        )

    try:
        model.labels = _for_each(model, read)
    except InputError as error:
        model.notes = [*model.notes, Note(f"The classes go unnamed. {error}", "labels_unread", *error.note.settings)]
