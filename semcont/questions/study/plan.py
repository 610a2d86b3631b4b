"""What a study will run: which series, under which options."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from semcont.core import folders
from semcont.core.errors import InputError, either
from semcont.core.request import Request, RequestForMany
from semcont.engine.catalogue import catalogue
from semcont.engine.requests import input_fields, inputs_of, runnable, variation_named

MAX_SERIES = 20_000


@dataclass(frozen=True, slots=True)
class Member:
    """One series of a study."""

    name: str
    reference: str  # series that start from the same input are resampled together
    source: Any  # the input, or the ready-made series
    variation: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    ends_positive: bool | None = None  # whether the last frame truly has the positive class, where that is known


@dataclass(frozen=True, kw_only=True)
class StudyRequest(RequestForMany):
    """Its `series` are a folder or a list."""

    truth: str | None = None
    most: int | None = None  # keeps the first few references


@dataclass(frozen=True)
class StudyPlan:
    options: Request  # what all series share
    members: list[Member]
    truth: str | None
    notes: list[str]


def request_for(options: Request, member: Member) -> Request:
    """The run that is this one series."""
    varied = options.adjusted(member.settings)
    if member.variation:
        return replace(varied, input=member.source, variation=member.variation)
    return replace(varied, series=[member.source])


def plan(request: StudyRequest) -> StudyPlan:
    notes: list[str] = []
    members = _members(request, notes)
    if not members:
        raise InputError("The study has no series. Give at least one input or series.", "no_input")
    if len(members) > MAX_SERIES:
        words = f"A study may have at most {MAX_SERIES} series. Use fewer inputs or variations."
        raise InputError(words, "too_many_series")
    first = runnable(request_for(request.shared(), replace(members[0], settings={})))
    options = replace(first, input=None, variation=None, series=None)
    return StudyPlan(options, members, request.truth and folders.absolute(request.truth), notes)


def _members(request: StudyRequest, notes: list[str]) -> list[Member]:
    modality, series = catalogue(request.modality).modality, request.series
    if series is not None:
        if request.input is not None or request.variations or request.steps is not None:
            words = (
                f"Ready-made series have their frames. Leave out the {modality.plural}, the variation and the steps."
            )
            raise InputError(words, "series_and_image")
        found = modality.series_by_name(series, notes) if isinstance(series, str) else folders.listed(series)
        return [Member(name, name, source) for name, source in islice(found.items(), request.most)]
    if request.input is None or not request.variations:
        inputs = either(input_fields(StudyRequest).values())
        raise InputError(f"Give {inputs} and a variation, or a folder of series.", "no_input")
    variations = list(dict.fromkeys(variation_named(name, request.modality) for name in request.variations))
    many, found = inputs_of(request, request.settings, notes)

    def member(name: str, variation: str) -> Member:
        fixed = modality.prescribed(many, name, variation, request.settings)
        return Member(f"{name} ({variation})" if variations[1:] else name, name, found[name], variation, *fixed)

    return [member(name, variation) for name in islice(found, request.most) for variation in variations]
