"""What was chosen for a run, in the form's words."""

from typing import Any

from semcont.core.form import Bundled
from semcont.core.request import Request, RequestForMany
from semcont.core.trace import Trace
from semcont.engine.catalogue import catalogue
from semcont.report import style, summary
from semcont.ui.examples import BUDGETS, form_of
from semcont.ui.text import field_label

_OF_THE_GROUP = {"explain": "", "evidence": "", "scoring": ""}  # their fields' names stand alone


def _setting(key: str, kind: str) -> str:
    prefix = key.partition(".")[0]
    if (label := field_label(key, kind)) is None:  # of a plug-in that is gone
        return key
    group = _OF_THE_GROUP.get(prefix, getattr(catalogue(kind).groups[prefix], "title", prefix))
    return f"{group} {label.lower()}".strip()


def _value(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "automatic", True: "on", False: "off"}[value]
    if isinstance(value, list | tuple):
        return ", ".join(map(_value, value))
    return (
        f"{value:g}"
        if isinstance(value, float)
        else summary.short_name(value if isinstance(value, dict) else str(value))
    )


def inputs(request: RequestForMany) -> str:
    """Such as "7 pictures", or "the drawn faces"."""
    if request.input and catalogue(request.modality).modality.files_hold_many:
        return summary.short_name(request.input)
    if not isinstance(request.input, str):
        return summary.inputs(request, len(request.input or ()))
    way = form_of(catalogue(request.modality).modality).study.way_of(request)
    if not isinstance(way, Bundled):
        return summary.short_name(request.input)
    most = getattr(request, "most", None)
    return f"{most} {way.title.lower().removeprefix('the ')}" if most else way.title.lower()


def of_an_answer(request: RequestForMany) -> str:
    return f"Explainers for {summary.short_name(request.model)} on {inputs(request)}"


def of_a_gallery(request: RequestForMany) -> str:
    maps = f"{style.title(request.explainers[0])} on" if request.explainers else "Maps of"
    return f"{maps} {inputs(request)}, with {summary.short_name(request.model)}"


def of_a_study(request: RequestForMany) -> str:
    model = summary.with_model(request.model)
    if request.series:
        return f"Following {len(request.series)} ready-made series, {model}"
    return f"{summary.doing(request.variations or (), inputs(request), request.modality)}, {model}"


def settings(request: Request) -> list[str]:
    given, found = dict(request.settings), []
    for name, fixed in BUDGETS.items():
        if fixed and fixed.items() <= given.items():
            found.append(f"budget {name.lower()}")
            given = {key: value for key, value in given.items() if key not in fixed}
    return found + [
        f"{_setting(key, request.modality)} {_value(value)}"
        for key, value in given.items()
        if (key, value) != ("series.order", "name")
    ]


def of(trace: Trace) -> dict[str, str]:
    """Everything, with the defaults."""
    request = trace.request
    sources = {
        "model": summary.short_name(request.model),
        "input": request.input
        if request.input and not trace.modality.inputs_are_files
        else _value(request.series or request.input),
        "kind of input": trace.modality.noun,
        "variation": request.variation or "ready-made",
        "steps": str(len(trace.frames) - 1),
        "labels": _value(request.labels) if request.labels else "the model's own",
        "seed": str(request.seed),
        **({"compared with": ", ".join(trace.labels or ())} if request.like else {}),
    }
    chosen = {trace.terms.subject: trace.label(trace.target), "explainers": ", ".join(map(style.title, trace.maps))}
    return (
        sources
        | chosen
        | {_setting(key, trace.request.modality): _value(value) for key, value in request.settings.items()}
    )
