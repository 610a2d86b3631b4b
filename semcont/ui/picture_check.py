"""The check before a run of pictures: what the model will see, and what it makes of it."""

from dataclasses import replace
from typing import cast

import numpy as np
import streamlit as st
from PIL import Image, ImageDraw

from semcont.core.doubts import Option
from semcont.core.model import Model
from semcont.core.request import Request
from semcont.core.series import Series
from semcont.engine.doubts import compared
from semcont.engine.planning import plan
from semcont.modalities.image import bands
from semcont.modalities.image.canvas import Canvas
from semcont.modalities.image.images import pictures
from semcont.modalities.image.model.scaling import scalings
from semcont.modalities.image.reference import first_page, is_drawn
from semcont.modalities.image.settings import ImageSettings
from semcont.modalities.image.sources import PictureSeries
from semcont.report.pictures import picture
from semcont.report.strips import spread
from semcont.ui import eyes, form, unstated
from semcont.ui.form import Draft
from semcont.ui.loaded import Loaded
from semcont.ui.text import gallery, said


def _under_each_scale(classifier: Model, frame: np.ndarray) -> list[Option]:
    return compared(scalings(classifier), frame)


@st.cache_resource(max_entries=4, show_spinner="Reading the pictures", hash_funcs={Request: repr})
def _series(request: Request, canvas: Canvas) -> tuple[Series, list[str]]:
    """Only the frames that are shown are kept, each with a caption."""
    planned = plan(request)
    planned.check_room(canvas)
    series = planned.source.series(canvas)
    count = len(series.frames)
    planned.check_room(canvas, count)
    shown = spread(count, 11)
    names = planned.source.names() if isinstance(planned.source, PictureSeries) else []
    captions = [f"\u03b8 = {series.thetas[n]:.4g}" + (f"\n{names[n]}" if len(names) == count else "") for n in shown]
    return replace(
        series, frames=series.frames[shown], maps=tuple((name, maps[:0].copy()) for name, maps in series.maps)
    ), captions


@st.cache_resource(max_entries=4, show_spinner=False, hash_funcs={Request: repr})
def _first(request: Request) -> tuple[Image.Image, tuple[int, ...]]:
    """A thumbnail of the first picture, and the picture's own shape."""
    settings = ImageSettings.parse(request.settings)
    first = first_page(request.input, settings) if request.series is None else PictureSeries(request).first_page()
    is_one_of_its_bands = first.bands is None and first.pixels.shape[2] == 1
    reading = settings.model_copy(update={"bands": None}) if is_one_of_its_bands else settings
    whole = next(pictures(lambda: [first], reading, [], channels=None))
    small = picture(whole)
    small.thumbnail((512, 512))
    return small, whole.shape


def _whole(request: Request, canvas: Canvas | None = None) -> Image.Image:
    """The first picture, with what a model of this canvas will not see dimmed."""
    settings = ImageSettings.parse(request.settings)
    reading = {key: value for key, value in request.settings.items() if key.startswith(("image.", "series."))}
    image, shape = _first(
        Request(model=None, modality="image", input=request.input, series=request.series, settings=reading)
    )
    if canvas is None or is_drawn(request.input or ""):  # a drawing is made anew to fit
        return image
    box = np.array(canvas.box(shape, settings.fit)) * image.width / shape[1]
    shade = Image.new("L", image.size, 170)
    ImageDraw.Draw(shade).rectangle(box.tolist(), fill=0)
    return Image.composite(Image.new("RGB", image.size, "grey"), image, shade)


def preview(draft: Draft, model: Loaded) -> None:
    """Read the series that a run would use. Glasses on a photo need its eyes, so those are asked for first."""
    request = draft.request
    if request.variation == "glasses" and not is_drawn(request.input):
        eyes.show(draft.fields, request, _whole(request))
    series, _ = _series(request, cast(Canvas, model.classifier.form))
    if not (request.explainers or series.maps):
        draft.missing = "Choose at least one explainer in the sidebar, or upload your own maps."


def show(draft: Draft, model: Loaded) -> None:
    classifier = model.classifier
    canvas, settings = cast(Canvas, classifier.form), classifier.settings
    fields, request = draft.fields, draft.request
    series, captions = _series(request, canvas)
    form.check_steps(len(series.thetas) - 1, is_ready_made=request.steps is None)
    whole, frames = _whole(request, canvas), bands.shown(series.frames, request.settings)
    left, right = st.container(key="panels").columns(2, gap="medium")
    with left:
        st.markdown("**What the model will see**")
        seen = f"As the model sees it: {settings.size}, {canvas.kind}"
        gallery([(whole, "The picture (dimmed: cut off)"), (picture(frames[0]), seen)], 12)
        notes = [*classifier.notes, *series.notes, f"The model runs on the {classifier.device.upper()}."]
        st.caption("  \n".join(map(said, notes)))
    with right:
        st.markdown("**What it makes of it, under each scaling of the pixels**")
        unstated.options("model.scale", model.ask(_under_each_scale, series.frames[0]), fields, chosen=settings.scale)
        st.caption(
            "Choose the scaling that the model was trained with: a wrong one can look the best. "
            "A custom mean and spread, and BGR order, are under *Labels and preprocessing*."
        )
    st.markdown(f"**The series**: {len(series.thetas)} frames")
    gallery(zip(map(picture, frames), captions, strict=True), 5.4)
