"""Every task, with those of plug-ins, by the values of model.returns that choose it."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from semcont.core.errors import InputError
from semcont.core.locating import Locating
from semcont.core.plugins import Plugins, plugins
from semcont.core.task import Selection, Shapes, Task, unknown_layout
from semcont.tasks.boxes import Boxes
from semcont.tasks.classes import Classes, Labels
from semcont.tasks.embedding import Embedding
from semcont.tasks.masks import Masks
from semcont.tasks.transcript import Transcript
from semcont.tasks.values import Values

_STRUCTURED = (Boxes, Embedding, Masks)  # the first that knows a network's outputs takes them
_KINDS = (Classes, Labels, Values, Transcript, *_STRUCTURED)
_BUILT_IN = {name: kind for kind in _KINDS for name in (*kind.aliases, kind.name)}


@cache
def added_tasks() -> Plugins:
    return plugins("tasks", Task, _BUILT_IN)


def known_tasks() -> dict[str, type[Task]]:
    return _BUILT_IN | added_tasks().kinds


def task_of(settings: Mapping[str, Any]) -> Task:
    """Enough of it to score and to word saved work. To read a network's outputs, it must be `fitted`."""
    if (name := str(settings.get("model.returns", "auto"))) not in known_tasks():
        raise InputError(f"There is no task '{name}' here. Install its plug-in.", "unknown_task")
    return known_tasks()[name]()


def selection(
    returns: str, output: str | None, locates: bool, shapes: Shapes, plane: tuple[int, ...]
) -> Selection | None:
    """The task and its outputs, unless those are a row of scores. `returns` and `output` are the model's settings."""
    told = known_tasks()[returns]
    kinds = [kind for kind in _STRUCTURED if locates or not issubclass(kind, Locating)]
    if issubclass(told, Locating) and not locates:
        raise InputError(f"model.returns={returns} is for models of pictures.", "setting_misfit", "model.returns")
    is_a_detector = Boxes in kinds and len(Boxes.select(shapes, plane, False)) > 1
    if output and output in shapes and not is_a_detector:
        shapes = {output: shapes[output]}
    for kind in kinds if returns == "auto" else [told]:
        if names := kind.select(shapes, plane, kind is told):
            return Selection(kind.name, {name: shapes[name] for name in names}, issubclass(kind, Locating))
    if told in kinds:
        raise unknown_layout(shapes, f"That is not what model.returns={returns} needs.")
    if is_a_detector:
        words = f"The model is a detector, so model.returns cannot be {returns}. Leave it unset."
        raise InputError(words, "setting_misfit", "model.returns")
    return None
