"""What the paper ran, in this project's terms."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from semcont.core.errors import InputError
from semcont.core.request import Request
from semcont.engine.requests import request_of
from semcont.engine.settings import PRESETS
from semcont.modalities.image.reader import FACES
from semcont.paper.figures import SETTINGS
from semcont.questions.study.plan import StudyPlan, StudyRequest, plan
from semcont.questions.study.results import Entry, Results

_DRAWN: dict[str, tuple[str, dict[str, Any]]] = {
    "rotation": ("triangle", {"rotation.end": 120.0}),
    "contrast": ("triangle", {"contrast.end": 1.0}),
    "transition": ("circle", {}),
}
_AUTHORS: dict[str, tuple[str, dict[str, Any]]] = {
    "rotation": ("rotation.npz", {"scoring.window": 60}),
    "contrast": ("contrast_triangle.npz", {}),
    "transition": ("transition.npz", {"series.changes_class": True}),
}
_AUTHORS_MODEL = "shapes_retrained.onnx"


def shapes(data: Path | None, settings: dict[str, Any], **options: Any) -> Iterator[tuple[str, str, Request]]:
    """Each figure's name, its setting and its request. `data` holds the authors' files; `options` are run's."""
    shared: dict[str, Any] = {"model": "shapes", "explainers": ["rise", "lime", "gradcam"], "seed": 0}
    if data is not None:
        if "steps" in options:
            raise InputError("The authors' series have their frames already. Leave out --steps.", "bad_flag")
        needed = [file for file, _ in _AUTHORS.values()]
        if "model" not in options:
            needed.append(_AUTHORS_MODEL)
        if missing := [file for file in needed if not (data / file).is_file()]:
            raise InputError(
                f"'{data}' lacks {', '.join(missing)}. Give the folder with the authors' model and series.",
                "no_such_file",
            )
        shared["model"] = str(data / _AUTHORS_MODEL)
        if "model" not in options:
            shared["labels"], settings = ["circle", "triangle"], {"model.scale": "unit"} | settings
    for name in _DRAWN:
        source, own = (_DRAWN if data is None else _AUTHORS)[name]
        frames = {"image": source, "variation": name, "steps": 99} if data is None else {"series": [str(data / source)]}
        for setting in SETTINGS:
            yield (
                name,
                setting,
                request_of(Request, **shared | frames | options, settings=PRESETS.get(setting, {}) | own | settings),
            )


def faces(**options: Any) -> StudyPlan:
    defaults: dict[str, Any] = {"model": "glasses", "steps": 20}
    return plan(request_of(StudyRequest, images=FACES, variations=["glasses"], **defaults | options))


def examples(results: Results) -> dict[str, Entry]:
    """The first series of each case that occurs, so that none is chosen for its looks."""
    return {group.case: results.finished[results.rows(group)[0]] for group in results.cases()}
