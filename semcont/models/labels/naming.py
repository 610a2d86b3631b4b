"""Giving a loaded model's outputs their names."""

from collections.abc import Sequence
from pathlib import Path

from semcont.core.errors import InputError, Note, count
from semcont.core.model import Model
from semcont.core.tables import LabelSettings
from semcont.models.labels.names import check_count, parse_labels, read_labels


def name_outputs(
    model: Model, given: str | Sequence[str] | None, own: list[str] | str | None, settings: LabelSettings
) -> None:
    """The user's labels go before the model's `own`."""
    if model.task.labels:
        if given is not None:
            raise InputError(f"A {model.task.name} has no classes to name. Leave out the labels.", "setting_misfit")
    elif given is not None:
        model.labels = _given_labels(model, given, settings)
    elif own:
        _take_own_labels(model, own, settings)


def _given_labels(model: Model, labels: str | Sequence[str], settings: LabelSettings) -> list[str]:
    words = f"The model gives {count(model.classes, 'value')}. Give one label for each."
    one_for_each = InputError(words, "label_count")
    try:
        if isinstance(labels, str):
            names = read_labels(Path(labels), model.classes, settings)
        else:
            names = check_count(list(labels), model.classes, "The list of labels")
    except InputError as error:
        if not model.task.has_classes and error.note.code == "label_count":
            raise one_for_each from None
        raise
    # One name serves the two classes of a sigmoid, but not two values.
    if not model.task.has_classes and names == [f"not {names[-1]}", names[-1]]:
        raise one_for_each
    return names


def _take_own_labels(model: Model, labels: list[str] | str, settings: LabelSettings) -> None:
    where = "The model's own list of classes"
    try:
        if isinstance(labels, str):
            model.labels = parse_labels(labels, model.classes, where, settings)
        else:
            model.labels = check_count(labels, model.classes, where)
    except InputError as error:
        model.notes = [*model.notes, Note(f"The classes go unnamed. {error}", "labels_unread", *error.note.settings)]
