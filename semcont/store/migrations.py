"""Bringing a stored request to today's settings. Its results open as they were saved; a repeat uses today's methods."""

from collections.abc import Mapping
from dataclasses import fields, replace
from math import isclose
from typing import Any, TypeVar

from semcont.core.errors import Note
from semcont.core.request import Request
from semcont.core.trace import Trace
from semcont.engine.requests import input_fields, request_of
from semcont.engine.scoring import verdicts_of

R = TypeVar("R", bound=Request)
# The parts of `Findings` that trace.npz knows by another name.
STORED_NAMES = {"jackknife": "wobble"}
_SAMPLING = ("rise", "lime", "kernelshap")


def with_modality(arguments: Mapping[str, Any], shape: type[Request] = Request) -> dict[str, Any]:
    """Those of pictures were stored without one, and every request had a field for an image."""
    optional = {one.name for one in fields(shape)} - {"modality"}
    given = {name: value for name, value in arguments.items() if value is not None or name in optional}
    named = (kind for kind, name in input_fields(shape).items() if given.get(name) is not None)
    return {"modality": next(named, "image")} | given


def stored_request(shape: type[R], arguments: Mapping[str, Any]) -> R:
    """The request to repeat, from stored arguments."""
    stored = request_of(shape, **with_modality(arguments, shape))
    settings = {key: value for key, value in stored.settings.items() if key != "rise.settle"}
    if settings.get("rise.estimator") == "centred":
        del settings["rise.estimator"]
    return replace(stored, settings=settings)


def with_order(run: Request) -> Request:
    """The frames of a run that names no order went by their names, however they were listed."""
    if run.series and run.modality == "image" and "series.order" not in run.settings:
        return run.adjusted({"series.order": "name"})
    return run


def study_entry(stored: Any) -> Any:
    """A series of study.json. `ends_positive` was named after the drawn faces."""
    is_earlier = isinstance(stored, dict) and "wears_glasses" in stored
    return {"ends_positive": stored["wears_glasses"], **stored} if is_earlier else stored


def is_retired(array: str) -> bool:
    """Whether an array of trace.npz is evidence for an earlier edition of the rules alone."""
    return array in ("probes", "by_edits") or array.startswith(("deletion_", "hiding.", "likeness."))


def has_the_jumps(trace: Trace, jumps: Mapping[str, float | None]) -> bool:
    """Whether a trace belongs to a record of the first release, which kept no digest of the maps.

    An explainer's largest step follows from all its maps and from no rule of a verdict, so it stands in for one.
    """

    def is_same(now: float | None, then: float | None) -> bool:
        return now == then if now is None or then is None else isclose(now, then, rel_tol=1e-5)

    verdicts = verdicts_of(trace)
    return verdicts.keys() == jumps.keys() and all(is_same(verdicts[name].jump, then) for name, then in jumps.items())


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
