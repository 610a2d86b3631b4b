"""A run in a sentence or two."""

from collections.abc import Mapping, Sequence
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from semcont.core.errors import count
from semcont.core.locating import Locating
from semcont.core.model import Model
from semcont.core.request import Request
from semcont.core.trace import Trace
from semcont.engine.catalogue import catalogue
from semcont.store import uploads
from semcont.verdict.terms import percent


def short_name(source: Any) -> str:
    """A model or an input as run.json records it, without its folder."""
    if isinstance(source, dict):
        return source["in_memory"]
    if isinstance(source, list):
        return short_name(source[0]) + (f" and {len(source) - 1} more" if source[1:] else "")
    return uploads.called(PureWindowsPath(source).name)  # it splits at either slash


def with_model(model: Any) -> str:
    return f"with the model \u201c{short_name(model)}\u201d"


def with_weights(settings: Mapping[str, Any], joint: str = "with") -> str:
    """Empty, unless the user's own weights take the place of those that a model's name stands for."""
    weights = settings.get("model.weights")
    return f" {joint} the weights {short_name(weights)}" if isinstance(weights, str) and weights else ""


def doing(variations: Sequence[str], what: str, modality: str) -> str:
    """Such as "Rotating the triangle"."""
    kind = catalogue(modality).variations.get(variations[0])
    if len(variations) == 1 and kind and kind.doing:
        return kind.doing.format(what)
    return f"Varying {what} by {', '.join(variations)}"


def inputs(request: Request, number: int) -> str:
    """Such as "12 pictures"."""
    return count(number, catalogue(request.modality).modality.noun)


def headline(request: Request) -> str:
    modality = catalogue(request.modality).modality
    model = with_model(request.model) + with_weights(request.settings, "and")
    if request.series:
        is_listed = not modality.inputs_are_files and len(request.series) > 1
        what = inputs(request, len(request.series)) if is_listed else f"the series {short_name(request.series)}"
        return f"Following {what}, {model}"
    reference = modality.called(short_name(request.input) if modality.inputs_are_files else request.input)
    if (row := request.settings.get(f"{modality.name}.row")) is not None:
        reference = f"row {row} of {reference}"
    changing = doing([str(request.variation)], reference, request.modality)
    return f"{changing} in {count(request.steps or 0, 'step')}, {model}"


def prediction(trace: Trace) -> str:
    def name(index: int) -> str:
        return f"{trace.label(index)} (class {index})" if trace.labels else trace.label(index)

    if trace.outlines is not None:
        label, value = trace.label(trace.target), trace.terms.text(trace.outputs[0])
        return f"The model finds \u201c{label}\u201d in the first frame, at {value}. The maps explain that."
    if not trace.task.has_classes:
        label, value = trace.label(trace.target), trace.terms.text(trace.outputs[0])
        return f"For the first frame, the model gives {label} as {value}. The maps show what raises it."
    top = int(trace.log_odds[0].argmax())
    text = f"The model sees {name(top)} in the first frame, at {percent(trace.probabilities[0, top])}."
    if trace.request.settings["explain.target"] == "predicted":
        return f"{text} Each frame's own prediction is explained; the confidence is that of {name(trace.target)}."
    return f"{text} The maps explain {'that class' if top == trace.target else name(trace.target)}."


def seen(model: Model, frames: Sequence[np.ndarray] | np.ndarray) -> list[str]:
    """For each frame of a series, its likeliest class or its first value, in two lines."""
    model = model if isinstance(model.task, Locating) else model.about(frames[0])  # each class, wherever it is
    firsts = (model.leading(model.scores(frame[None])[0])[0] for frame in frames)
    return [f"{label}\n{model.task.terms.text(number)}" for label, number in firsts]
