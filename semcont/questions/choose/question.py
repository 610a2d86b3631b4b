"""What is asked of `choose`, checked as far as that opens no model and no input."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

from semcont.core.errors import InputError, Note
from semcont.core.explainer import Explainer
from semcont.core.modality import Modality
from semcont.core.request import Request, RequestForMany
from semcont.core.rows import source_of
from semcont.engine import privacy
from semcont.engine.catalogue import catalogue
from semcont.engine.planning import Plan, plan
from semcont.engine.requests import explainer_named, inputs_of, named_files, validated, variation_named
from semcont.engine.settings import Choosing
from semcont.explainers import EXPLAINERS
from semcont.verdict.label import FEWEST_STEPS

SECONDS = 600  # at most, where none are given
MAX_SECONDS = 7 * 24 * 3600
_STEPS = 6
SCAN = "scan #{}"  # until the answer gives its code, for which it has to be read. Of thousands, few ever are


@dataclass(frozen=True, kw_only=True)
class ChoiceRequest(RequestForMany):
    seconds: float | None = None
    require: str | None = None

    @classmethod
    def usual_explainers(cls, modality: Modality) -> Sequence[str]:
        return [kind.name for kind in EXPLAINERS if kind.fits(modality)]


@dataclass(frozen=True)
class Question:
    request: ChoiceRequest  # tidied
    options: Request  # what all series share
    inputs: dict[str, Any]  # by name
    explainers: dict[str, Explainer]
    own: Mapping[str, Any]  # the candidates that are functions, by name
    choosing: Choosing
    notes: list[Any]
    of_scans: bool

    @property
    def modality(self) -> Modality:
        return catalogue(self.options.modality).modality

    @property
    def required(self) -> str | None:
        """The explainer that must get a verdict with the settings that it was given. So must one that is alone."""
        return self.request.require or (next(iter(self.explainers)) if len(self.explainers) == 1 else None)

    def plan(self, source: Any) -> Plan:
        """Of some series from this input, to load the model with."""
        # Compiling takes as long as a thousand passes, and most choices end before it would have paid.
        return replace(_some_plan(self.options, source), compiles=False)

    def files(self) -> list[object]:
        return [*named_files(self.options), *{id(one): one for one in map(source_of, self.inputs.values())}.values()]


def _some_plan(options: Request, source: Any) -> Plan:
    return plan(replace(options, input=source, variation=catalogue(options.modality).modality.augmentations[0][0].name))


def question(request: ChoiceRequest) -> Question:
    modality = catalogue(request.modality).modality
    options = validated(replace(request.shared(), steps=_STEPS if request.steps is None else request.steps))
    if (options.steps or 0) < FEWEST_STEPS:
        raise InputError(f"A verdict needs at least {FEWEST_STEPS} steps. Give more, or none.", "out_of_range")
    if request.seconds is not None and not (isinstance(request.seconds, Real) and 0 < request.seconds <= MAX_SECONDS):
        words = f"The seconds cannot be {request.seconds!r}. Give a number above 0, up to {MAX_SECONDS:,}."
        raise InputError(words, "out_of_range")
    required = explainer_named(request.require) if request.require else None
    if required and required not in options.explainers:
        options = replace(options, explainers=(*options.explainers, required))
    notes: list[Note] = []
    if request.input is None:
        raise InputError(f"Give your {modality.noun}s, as {modality.plural}.", "no_input")
    many, inputs = inputs_of(request, options.settings, notes)
    if not inputs:
        raise InputError(f"There is no {modality.noun} to choose by. Give at least one.", "no_input")
    if of_scans := any(map(privacy.is_scan, inputs.values())):
        inputs = {SCAN.format(number): source for number, source in enumerate(inputs.values(), 1)}
    variations = (
        list(dict.fromkeys(variation_named(name, request.modality) for name in request.variations or ())) or None
    )
    explainers = _some_plan(options, next(iter(inputs.values()))).explainers
    more = {
        "input": many,
        "variations": variations,
        "seconds": request.seconds and float(request.seconds),
        "require": required,
    }
    return Question(
        request=ChoiceRequest(**vars(options) | more),
        options=options,
        inputs=inputs,
        explainers=explainers,
        own={name: one for name, one in zip(explainers, options.explainers, strict=True) if callable(one)},
        choosing=Choosing.parse(options.settings),
        notes=[*map(privacy.nameless, notes), privacy.BY_CODE] if of_scans else notes,
        of_scans=of_scans,
    )
