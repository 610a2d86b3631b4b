"""A loaded model's facts, for where the model itself is not at hand."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from semcont.core.errors import Note
from semcont.core.model import Model
from semcont.core.task import Task


class Outline(NamedTuple):
    """What a model says of itself, without the means to run it."""

    form: Any
    task: Task
    classes: int
    labels: list[str] | None
    notes: Sequence[Note]
    settings: Any
    identity: str
    device: str

    def label(self, index: int) -> str:
        return self.task.label(self.labels, index, self.classes)


def outline(model: Model) -> Outline:
    plain_task = type(model.task)()  # a fitted one may hold the network
    facts = (model.classes, model.labels, model.notes, model.settings, model.identity, model.runtime.device)
    return Outline(model.form, plain_task, *facts)
