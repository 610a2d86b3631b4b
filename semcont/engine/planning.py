"""From a request to a plan. Below here nothing reads a setting by its key."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import starmap, zip_longest
from typing import Any

from semcont.core.errors import Note
from semcont.core.explainer import Explainer
from semcont.core.locating import Pointing
from semcont.core.modality import Modality
from semcont.core.model import Model
from semcont.core.preprocessing import Form
from semcont.core.request import Request
from semcont.core.series import check_length, spare_frames
from semcont.core.sources import Source
from semcont.engine.catalogue import catalogue, known_explainers
from semcont.engine.inputs import Input
from semcont.engine.loading import load_model
from semcont.engine.requests import runnable
from semcont.engine.settings import PRESETS, Evidence, Explaining, Scoring
from semcont.explainers.function import from_function
from semcont.explainers.sampling import Sampling
from semcont.models.choice import ModelChoice
from semcont.models.loading import Downloading

_FEW_PASSES = 100  # a frame
_RESEEDED = 3  # the checked frames, of an explainer that gives no error of its own


@dataclass(frozen=True)
class Plan:
    request: Request  # tidied
    model: ModelChoice
    modality: Modality
    source: Source
    explainers: dict[str, Explainer]
    explaining: Explaining
    evidence: Evidence
    scoring: Scoring
    pointing: Pointing
    notes: tuple[Note, ...] = ()
    others: tuple[Any, ...] = ()  # some further references or series, where the model is loaded for many
    names: tuple[str, ...] = ()  # of its own input, and of those
    compiles: bool | None = None  # if None, where an explainer is costly

    @property
    def inputs(self) -> list[Input]:
        request = self.request
        others = (
            replace(request, input=other) if request.series is None else replace(request, series=(other,))
            for other in self.others
        )
        return list(starmap(Input, zip_longest((request, *others), self.names)))

    @property
    def many_passes(self) -> bool:
        """Whether compiling the model pays. It ignores the step count, which must not change a map."""
        is_costly = any(explainer.cost > _FEW_PASSES for explainer in self.explainers.values())
        return is_costly if self.compiles is None else self.compiles

    def load_model(self, device: str = "cpu", downloading: Downloading = None) -> Model:
        samples = any(isinstance(one, Sampling) for one in self.explainers.values())
        choice = self.model if samples else self.model.unrounded()
        return load_model(choice, self.inputs, device=device, downloading=downloading, many_passes=self.many_passes)

    def check_room(self, form: Form, frames: int = 0) -> None:
        """Refuse a run that is too large, without decoding a frame. Give `frames` once a file's pages are counted."""
        least, given = self.source.extent()
        check_length(max(frames, least), form, len(self.explainers) + given, self._repeats)

    def room_to_bisect(self, form: Form, frames: int) -> int:
        """How many frames each explainer may add. A run near the limit gets fewer, and is not refused for them."""
        return spare_frames(frames, form, len(self.explainers), self._repeats) // max(1, len(self.explainers))

    @property
    def _repeats(self) -> int:
        seeds = _RESEEDED if self.evidence.seeds is None else self.evidence.seeds
        return seeds * len([explainer for explainer in self.explainers.values() if explainer.random])


def plan(request: Request) -> Plan:
    request = runnable(request)
    known, settings = catalogue(request.modality), request.settings
    explainers: dict[str, Explainer] = {}
    for one in request.explainers:
        made = (
            from_function(one, explainers, known_explainers())
            if callable(one)
            else known_explainers()[one].parse(settings)
        )
        explainers[made.name] = made
    return Plan(
        request=request,
        model=ModelChoice.of(request, known.modality),
        modality=known.modality,
        source=known.modality.source(request, known.variations),
        explainers=explainers,
        explaining=Explaining.parse(settings),
        evidence=Evidence.parse(settings),
        scoring=Scoring.parse(settings),
        pointing=Pointing.parse(settings),
        notes=tuple(unused_settings(request, explainers.values(), [request.variation])),
    )


def unused_settings(
    request: Request, explainers: Iterable[Explainer], groups: Iterable[str | None], work: str = "run"
) -> Iterator[Note]:
    """`groups` are those of the variations that are used, with None for a ready-made series, and any further ones."""
    prefixes = {explainer.prefix() for explainer in explainers}
    known = catalogue(request.modality)
    ignored = known.modality.ignored_settings
    active = {"model", request.modality, "explain", "evidence", "scoring", *prefixes}
    active |= {"target"} if work in ("run", "study") else set()
    active |= {group or "series" for group in groups}
    active |= {group for name, kind in known.variations.items() if name in active for group in kind.reads}
    if request.settings.get("series.maps"):
        active.add("series")
    if isinstance(request.labels, str):
        active.add("labels")
    preset = PRESETS.get(request.preset or "", {})
    for key in request.settings:
        group, _, field = key.partition(".")
        if (group not in active or (field in ignored and group in prefixes)) and key not in preset:
            yield Note(f"The setting {key} has no effect on this {work}.", "unused_setting", key)
