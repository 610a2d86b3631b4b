"""What a study will run: which series, under which options."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from semcont.core import folders
from semcont.core.errors import InputError, Note
from semcont.core.request import Request, RequestForMany
from semcont.engine.catalogue import catalogue
from semcont.engine.requests import runnable, variation_named
from semcont.modalities.image.drawn.faces import paper_references
from semcont.modalities.image.finding import FACES, series_by_name

MAX_SERIES = 20_000


@dataclass(frozen=True, slots=True)
class Member:
    """One series of a study."""

    name: str
    reference: str  # series that start from the same image are resampled together
    source: str  # the image, or the ready-made series
    variation: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    wears_glasses: bool | None = None  # in the last frame; known for the drawn faces


@dataclass(frozen=True, kw_only=True)
class StudyRequest(RequestForMany):
    """Its `series` are a folder or a list, of pictures."""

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
    unused = catalogue(options.modality).variations.keys() - {member.variation for member in members}
    for key in options.settings:
        if key.split(".")[0] in unused:
            notes.append(Note(f"The setting {key} has no effect on this study.", "unused_setting", key))
    return StudyPlan(options, members, request.truth and folders.absolute(request.truth), notes)


def _members(request: StudyRequest, notes: list[str]) -> list[Member]:
    images, series, most = request.input, request.series, request.most
    if series is not None:
        if images is not None or request.variations or request.steps is not None:
            raise InputError(
                "Ready-made series have their frames. Leave out the images, the variation and the steps.",
                "series_and_image",
            )
        found = series_by_name(series, notes) if isinstance(series, str) else folders.listed(series)
        return [Member(name, name, source) for name, source in islice(found.items(), most)]
    if images is None or not request.variations:
        raise InputError("Give images, texts or sounds and a variation, or a folder of series.", "no_input")
    modality = catalogue(request.modality).modality
    names = list(dict.fromkeys(variation_named(name, request.modality) for name in request.variations))
    if (located := modality.located_many(images)) == FACES:
        return list(_faces(names, request.settings, most))
    found = modality.many(located, request.settings, notes)
    return [_varied(name, source, v, names) for name, source in islice(found.items(), most) for v in names]


def _varied(name: str, source: str, variation: str, variations: list[str], **more: Any) -> Member:
    return Member(f"{name} ({variation})" if len(variations) > 1 else name, name, source, variation, **more)


def _faces(variations: list[str], settings: Mapping[str, Any], most: int | None) -> Iterator[Member]:
    # With other glasses than the planned ones, the last frame's true class is no longer known.
    changed = {key.strip().lower() for key in settings if key.strip().lower().startswith("glasses.")}
    for image, style, wears in paper_references()[:most]:
        for variation in variations:
            if variation != "glasses" or "glasses.style" in changed:
                yield _varied(image, image, variation, variations)
            else:
                known = None if changed else wears
                yield _varied(
                    image, image, variation, variations, settings={"glasses.style": style}, wears_glasses=known
                )
