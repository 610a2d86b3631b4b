"""What a user asks for, as each face takes it down and as it is stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

DEFAULT_EXPLAINERS = ("rise", "lime", "kernelshap", "gradcam")
SOURCES = ("model", "image", "series", "labels")  # the fields that may name files


@dataclass(frozen=True, kw_only=True)
class Request:
    """A model, and either an image with a variation or a ready series. The fields mirror `semcont run`."""

    model: Any  # a bundled name, an ONNX file, hf:NAME, timm:NAME, torchvision:NAME, a torch module or a function
    image: Any = None  # a bundled name, a file or an array
    variation: str | None = None
    steps: int | None = None  # 20 with a variation
    series: Any = None  # a path, several paths or an array
    labels: Any = None  # a file or a list of names
    explainers: Sequence[Any] = DEFAULT_EXPLAINERS  # names, or functions
    target: int | str | None = None
    seed: int = 0
    settings: Mapping[str, Any] = field(default_factory=dict)
    preset: str | None = None

    def adjusted(self, settings: Mapping[str, Any]) -> Self:
        return replace(self, settings={**self.settings, **settings})

    def arguments(self) -> dict[str, Any]:
        """Every field, with lists for tuples as in JSON."""
        values = {one.name: getattr(self, one.name) for one in fields(self)}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}

    def given(self) -> dict[str, Any]:
        """The arguments that are set. Stored requests have this form, and their ids are digests of it."""
        return {name: value for name, value in self.arguments().items() if value is not None}
