"""What a user asks for. `engine/requests.py` makes one from her arguments, in which each modality has its own field."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from semcont.core.rows import Row


@dataclass(frozen=True, kw_only=True)
class Request:
    """A model, and either one input with a variation or a ready-made series. The fields mirror `semcont run`."""

    model: Any  # a bundled name, an ONNX file, hf:NAME, timm:NAME, torchvision:NAME, a torch module or a function
    modality: str
    input: Any = None  # what she gave as image=, text= or the like
    variation: str | None = None
    steps: int | None = None  # if None, the modality's own
    series: Any = None  # a path, several paths, an array or a list of sentences
    labels: Any = None  # a file or a list of names
    like: Any = None  # the inputs that an embedding is compared with, as many are given
    explainers: Sequence[Any] = ()  # names, or functions
    target: int | str | None = None
    seed: int = 0
    settings: Mapping[str, Any] = field(default_factory=dict)
    preset: str | None = None

    @classmethod
    def usual_explainers(cls, modality: Any) -> Sequence[str]:
        return modality.explainers

    def adjusted(self, settings: Mapping[str, Any]) -> Self:
        return replace(self, settings={**self.settings, **settings})


@dataclass(frozen=True, kw_only=True)
class RequestForMany(Request):
    """What a study and a choice share. Its `input` is many: a folder, a file or a list."""

    variations: Sequence[str] | None = None

    def shared(self) -> Request:
        """The request that all its series have in common, without an input."""
        common = {one.name: getattr(self, one.name) for one in fields(Request)}
        return replace(Request(**common), input=None, variation=None, series=None)


def written(value: Any) -> Any:
    """A module, a function or an array cannot be written down, so only its type is."""
    if isinstance(value, Row) and value.address:
        return value.address
    if isinstance(value, list | tuple):
        return [written(one) for one in value]
    if isinstance(value, dict):
        return {name: written(one) for name, one in value.items()}
    return value if isinstance(value, str | int | float | None) else {"in_memory": type(value).__name__}
