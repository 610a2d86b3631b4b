"""Every task, with those of plug-ins, by the values of model.returns that choose it."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from semcont.core.errors import InputError
from semcont.core.plugins import Plugins, plugins
from semcont.core.task import Task
from semcont.tasks.classes import Classes, Labels
from semcont.tasks.transcript import Transcript
from semcont.tasks.values import Values

_BUILT_IN = {name: kind for kind in (Classes, Labels, Values, Transcript) for name in (*kind.aliases, kind.name)}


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
