"""Do similar inputs get similar explanations?

Only the names in `__all__` are public. They load on first use, which keeps the command quick to start.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from semcont.verdict.notebook import DrawsItself

if TYPE_CHECKING:
    from semcont.api.compare import compare
    from semcont.api.explain import explain
    from semcont.api.saved import load, save
    from semcont.api.study import study
    from semcont.core.errors import InputError
    from semcont.core.explainer import Explainer
    from semcont.core.modality import Modality
    from semcont.core.task import Task
    from semcont.engine.arrays import score_arrays
    from semcont.engine.experiment import Experiment, run
    from semcont.engine.scoring import score
    from semcont.modalities.image.variation import Variation
    from semcont.questions.choose.asking import choose

__all__ = [
    "Experiment",
    "Explainer",
    "InputError",
    "Modality",
    "Task",
    "Variation",
    "choose",
    "compare",
    "explain",
    "load",
    "run",
    "save",
    "score",
    "score_arrays",
    "study",
]

# These libraries report to their makers unless told otherwise as they load. Every process that runs any of semcont
# passes here first, a cluster's workers too. Streamlit's switch is in .streamlit/config.toml, which it reads earlier.
os.environ.update(
    ORT_DISABLE_TELEMETRY="1",
    OPENVINO_TELEMETRY_OPTOUT="1",
    HF_HUB_DISABLE_TELEMETRY="1",  # hf_xet, transformers and diffusers follow it
)

_HOMES = {
    "Experiment": "engine.experiment",
    "Explainer": "core.explainer",
    "InputError": "core.errors",
    "Modality": "core.modality",
    "Task": "core.task",
    "Variation": "modalities.image.variation",
    "choose": "questions.choose.asking",
    "compare": "api.compare",
    "explain": "api.explain",
    "load": "api.saved",
    "run": "engine.experiment",
    "save": "api.saved",
    "score": "engine.scoring",
    "score_arrays": "engine.arrays",
    "study": "api.study",
}


def _drawn(result: Any) -> str:
    from semcont.report.notebook import drawn

    return drawn(result)


DrawsItself.draw = _drawn


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'semcont' has no attribute '{name}'")
    return getattr(import_module(f"semcont.{_HOMES[name]}"), name)
