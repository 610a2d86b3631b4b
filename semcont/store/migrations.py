"""Bringing a stored request to today's settings. Its results open as they were saved; a repeat uses today's methods."""

from dataclasses import replace
from typing import TypeVar

from semcont.core.errors import Note
from semcont.core.request import Request

R = TypeVar("R", bound=Request)
# The parts of `Findings` that trace.npz knows by another name.
STORED_NAMES = {"jackknife": "wobble"}
_SAMPLING = ("rise", "lime", "kernelshap")


def migrated(stored: R) -> R:
    settings = {key: value for key, value in stored.settings.items() if key != "rise.settle"}
    if settings.get("rise.estimator") == "centred":
        del settings["rise.estimator"]
    return replace(stored, settings=settings)


def migrated_run(stored: Request) -> Request:
    """The frames of a run that names no order went by their names, however they were listed."""
    if stored.series and stored.kind == "image" and "series.order" not in stored.settings:
        stored = stored.adjusted({"series.order": "name"})
    return migrated(stored)


def differences(saved: Request) -> list[Note]:
    """Where a repeat departs from a saved run, which has every setting of its time written out."""
    settings = saved.settings
    changed = [
        name
        for name in _SAMPLING
        if name in saved.explainers and settings.get(f"{name}.estimator") in (None, "centred") and not saved.preset
    ]
    if settings.get("rise.settle") and "rise" not in changed:
        changed.insert(0, "rise")
    words = (
        f"The saved run estimated its maps of {' and '.join(changed)} in a way that semcont no longer does. "
        "These tend to the same maps, but their sampling noise is another."
    )
    return [Note(words, "other_estimator")] if changed else []
