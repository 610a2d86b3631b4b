"""Explore's fields for pictures: an image and its variation, or a ready-made series."""

import filecmp
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import streamlit as st

from semcont.core.errors import InputError
from semcont.core.settings import IsFile
from semcont.engine.catalogue import catalogue
from semcont.engine.planning import plan
from semcont.modalities.image.reader import SERIES_SUFFIXES
from semcont.modalities.image.ready.reading import SeriesSettings, find
from semcont.modalities.image.reference import bundled_images, gallery
from semcont.ui.form import Draft, file_setting, steps, variations_for

OWN_IMAGE, OWN_SERIES = "Upload an image", "Upload a series"
_PART = ("start", "end", "frames")
_SUNGLASSES = "sunglasses"  # the glasses in their dark style, under the name that people look for
_ALSO_CALLED = {"contrast": "Contrast (fade)", "transition": "Transition (circle to triangle)"}


def variation_title(name: str) -> str:
    return _ALSO_CALLED.get(name, name.capitalize())


def show(draft: Draft) -> None:
    fields, initial = draft.fields, draft.fields.initial
    start = initial.input if initial.input in bundled_images() else OWN_IMAGE
    if initial.series is not None:
        start = OWN_SERIES
    image = fields.choice("Image", "image", [*bundled_images(), OWN_IMAGE, OWN_SERIES], start)
    if image == OWN_SERIES:
        _series(draft)
        return
    draft.choose(input=image)
    if image == OWN_IMAGE:
        draft.choose(input=next(iter(fields.upload("Image file", "image", initial.input)), None))
        if not draft.request.input:
            draft.missing = "Upload an image in the sidebar."
    elif image in gallery():
        st.caption(f"Photo: {gallery()[image]['credit']}")
    fields.tie("image", draft.request.input)
    _variation(draft, image)


@st.cache_resource(max_entries=16, show_spinner=False)
def _by_name(paths: list[str], order: str) -> list[str]:
    with suppress(InputError):  # the check says why
        if len(files := find(sorted(paths)).in_order(order).files) == len(paths) > 1:  # type: ignore[arg-type]
            return [str(Path(paths[0]).with_name(file.name)) for file in files]
    return sorted(paths)


def _series(draft: Draft) -> None:
    fields, initial = draft.fields, draft.fields.initial
    hint = "Several images or DICOM files, a zip of them, a video, a NIfTI volume, a GIF, a TIFF stack or an .npz."
    tray = fields.tray("series", initial.series, memory="series")
    if fields.is_new:
        tray.by_hand = initial.settings.get("series.order") == "auto"
    files = st.container()
    names = frozenset(Path(path).name for path in tray.paths)
    # With a frame more or fewer it is still the same series.
    scope = fields.tie(
        "series", (names, Path(tray.paths[0]).parent if names else None), lambda last: _goes_on(last, tray.paths)
    )
    settings = fields.group(SeriesSettings, without=(*_PART, *(["order"] if tray.by_hand else [])), scope=scope)
    # Uploads come in no order of the visitor's, so their names decide until she moves one.
    order = "auto" if tray.by_hand else settings.get("series.order", "name")
    with files:
        paths = tray.show("Frames", many=True, help=hint, staying=_staying, in_order=partial(_by_name, order=order))
    draft.choose(series=paths if tray.by_hand else sorted(paths))
    draft.adjust(settings | {"series.order": order})
    with st.expander("A part of the series"):
        draft.adjust(fields.group(SeriesSettings, only=_PART, scope=scope))
    file_setting(draft, "Your own maps (optional)", "series.maps", scope)
    if not paths:
        draft.missing = "Upload the frames in the sidebar."


def _goes_on(last: tuple[frozenset[str], Path | None], paths: list[str]) -> bool:
    """Whether there were no files yet, or some of these are the very same."""
    names, folder = last
    earlier = ((folder / Path(path).name, path) for path in paths if folder and Path(path).name in names)
    return not names or any(old.exists() and filecmp.cmp(old, new) for old, new in earlier)


def _staying(paths: list[str], names: list[str]) -> list[str]:
    """Frames are added to frames. A file that holds a whole series stands alone."""
    return [] if any(name.lower().endswith(SERIES_SUFFIXES) for name in (*paths, *names)) else paths


def _variation(draft: Draft, image: str) -> None:
    fields, initial = draft.fields, draft.fields.initial
    offered = variations_for(draft, lambda: plan(replace(draft.request, variation="rotation")))
    if "glasses" in offered:
        offered.insert(offered.index("glasses") + 1, _SUNGLASSES)
    is_dark = initial.variation == "glasses" and initial.settings.get("glasses.style") == "dark"
    chosen = fields.choice(
        "Variation", "variation", offered, _SUNGLASSES if is_dark else initial.variation, variation_title
    )
    name = "glasses" if chosen == _SUNGLASSES else chosen
    draft.choose(variation=name)
    kind = catalogue("image").variations[name]
    group = partial(fields.group, kind, defaults=kind.parse({}).suited_to(image).flat())
    if name == "blend":
        second = initial.settings.get("blend.image", "circle")
        options = [*bundled_images(), OWN_IMAGE]
        second = fields.choice("Second image", "second", options, second if second in options else OWN_IMAGE)
        if second == OWN_IMAGE:
            file_setting(draft, "Second image file", "blend.image")
        else:
            draft.adjust({"blend.image": second})
    draft.adjust(group(only=["end"]))
    steps(draft, 20)
    if chosen == _SUNGLASSES:
        draft.adjust({"glasses.style": "dark"})
    if any(field != "end" and IsFile not in info.metadata for field, info in kind.model_fields.items()):
        with st.expander(f"More about the {name}"):
            if name != "glasses":
                draft.adjust(group(without=["end"]))
                return
            if chosen != _SUNGLASSES:
                draft.adjust(group(only=["style"], afresh=is_dark))
            draft.adjust(group(only=["eyes"], scope=fields.scope("image")))
