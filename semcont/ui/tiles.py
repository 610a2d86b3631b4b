"""Small previews of her own input, each under one variation."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import streamlit as st

from semcont.core.errors import InputError
from semcont.core.form import Offer
from semcont.core.request import Request
from semcont.core.settings import OfTheInput, SecondInput
from semcont.core.variation import BaseVariation
from semcont.engine.catalogue import catalogue
from semcont.report import drawings
from semcont.ui.text import in_fields


class Tile(NamedTuple):
    markup: str = ""
    obstacle: str = ""  # why the variation does not suit the input, which is then drawn as it is


def second_of(marks: list[Any], request: Request) -> str | None:
    """The bundled input that a setting with these marks starts from, if it names a second one. Never the first."""
    usual = next((mark.usual for mark in marks if isinstance(mark, SecondInput)), None)
    bundled = catalogue(request.modality).modality.bundled()
    if usual in bundled and usual == request.input:
        return bundled[(bundled.index(usual) + 1) % len(bundled)]
    return usual


def of(offer: Offer | None, request: Request, model_form: Any) -> Tile:
    """With the variation's usual settings, and her marks on the input. For None, the input as it is."""
    settings = _of_groups(request.settings, request.modality)
    if offer:
        kind = catalogue(request.modality).variations[offer.variation]
        settings |= _of_groups(request.settings, *kind.reads)
    reading = Request(model=None, modality=request.modality, input=request.input, settings=settings)
    own = {**_own(kind, request), **offer.settings} if offer else {}
    return _tile(repr((reading, model_form)), offer and offer.variation, own, reading, model_form)


def _of_groups(settings: Mapping[str, Any], *groups: str) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key.partition(".")[0] in groups}


def _own(kind: type[BaseVariation], request: Request) -> dict[str, Any]:
    own = {}
    for field, info in kind.model_fields.items():
        key, second = f"{kind.prefix()}.{field}", second_of(info.metadata, request)
        if (second or OfTheInput in info.metadata) and (value := request.settings.get(key, second)):
            own[key] = value
    return own


@st.cache_resource(max_entries=4, show_spinner=False)
def _reference(key: str, _reading: Request, _form: Any) -> Any:
    return catalogue(_reading.modality).modality.reference(_reading.input, _form, _reading.settings)


@st.cache_resource(max_entries=512, show_spinner=False)
def _tile(key: str, name: str | None, own: dict[str, Any], _reading: Request, _form: Any) -> Tile:
    known, obstacle = catalogue(_reading.modality), ""
    try:
        reference = _reference(key, _reading, _form)
    except InputError:  # the page says why
        return Tile()
    first = last = reference.frame
    try:
        if name:
            variation = known.variations[name].parse(own).suited_to(_reading.input)
            first, last = variation.ends(reference)
    except InputError as error:
        obstacle = in_fields(error.note.partition(". ")[0].removesuffix(".") + ".")
    return Tile(str(drawings.small(known.modality.drawing(last, None, first, _reading.settings))), obstacle)
