"""A run in a sentence or two."""

from pathlib import PureWindowsPath
from typing import Any

from semcont.core.request import Request
from semcont.core.trace import Trace
from semcont.report.style import percent


def short_name(source: Any) -> str:
    """A model or an image as run.json records it, without its folder."""
    if isinstance(source, dict):
        return source["in_memory"]
    if isinstance(source, list):
        return short_name(source[0]) + (f" and {len(source) - 1} more" if source[1:] else "")
    return PureWindowsPath(source).name  # it splits at either slash


def headline(request: Request) -> str:
    if request.series:
        return f"The series {short_name(request.series)}, model {short_name(request.model)}"
    variation = str(request.variation).capitalize()
    return f"{variation} of {short_name(request.image)}, model {short_name(request.model)}"


def prediction(trace: Trace) -> str:
    def name(index: int) -> str:
        return f"{trace.label(index)} (class {index})" if trace.labels else trace.label(index)

    top = int(trace.log_odds[0].argmax())
    text = f"The model sees {name(top)} in the reference, at {percent(trace.probabilities[0, top])}."
    if trace.request.settings["explain.target"] == "predicted":
        return f"{text} Each frame's own prediction is explained; the confidence is that of {name(trace.target)}."
    return f"{text} The maps explain {'that class' if top == trace.target else name(trace.target)}."
