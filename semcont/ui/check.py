"""The check before a run: what the model will see, and what it makes of it."""

import json

import numpy as np
import streamlit as st
from PIL import Image, ImageDraw

from semcont.classifiers.classifier import Classifier
from semcont.experiment import Experiment
from semcont.inputs import series_for, top_classes
from semcont.report import style
from semcont.report.pictures import picture
from semcont.report.strips import spread
from semcont.series.fitting import Canvas
from semcont.series.images import ImageSettings, pictures
from semcont.series.reading import find
from semcont.series.reference import read_picture
from semcont.series.series import Series
from semcont.store import Request
from semcont.ui.fields import Fields
from semcont.ui.text import gallery, plain

_SCALES = {"unit": "0 to 1", "byte": "0 to 255", "symmetric": "-1 to 1", "imagenet": "ImageNet", "custom": "Custom"}


@st.cache_resource(max_entries=4, show_spinner="Reading the pictures")
def _preview(request: str, canvas: Canvas) -> tuple[Series, Image.Image]:
    """The series, and its first picture whole, with what the model will not see dimmed."""
    experiment = Experiment(**json.loads(request))
    series = series_for(experiment, canvas)
    settings = ImageSettings.parse(experiment.settings)
    if experiment.series is None:
        whole = read_picture(experiment.image, settings)[0]
    else:
        first = next(find(experiment.series).pages())[1]
        whole = next(pictures(lambda: [first], settings, []))
    image = picture(whole)
    image.thumbnail((512, 512))
    box = np.array(canvas.box(whole.shape, settings.fit)) * image.width / whole.shape[1]
    shade = Image.new("L", image.size, 170)
    ImageDraw.Draw(shade).rectangle(box.tolist(), fill=0)
    return series, Image.composite(Image.new("RGB", image.size, "grey"), image, shade)


def preview(request: Request, classifier: Classifier) -> tuple[Series, Image.Image]:
    return _preview(json.dumps(request), classifier.canvas)


def show(fields: Fields, request: Request, classifier: Classifier) -> None:
    series, whole = preview(request, classifier)
    left, right = st.container(key="panels").columns(2, gap="medium")
    with left:
        st.markdown("**What the model will see**")
        kind = "grey" if classifier.canvas.channels == 1 else "colour"
        seen = f"As the model sees it: {classifier.settings.size}, {kind}"
        gallery([(whole, "The picture (dimmed: cut off)"), (picture(series.frames[0]), seen)], 12)
        notes = [*classifier.notes, *series.notes, f"The model runs on the {classifier.runtime.device.upper()}."]
        st.caption("  \n".join(map(plain, notes)))
    with right:
        st.markdown("**What it makes of it, under each scaling of the pixels**")
        for scale, top in top_classes(classifier, series.frames[0]).items():
            chosen = scale == classifier.settings.scale
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.button(
                    _SCALES[scale],
                    type="primary" if chosen else "secondary",
                    icon=":material/check:" if chosen else None,
                    width=130,
                    on_click=_choose,
                    args=(fields, request["model"], scale),
                )
                classes = ", ".join(f"{label} {style.percent(probability)}" for label, probability in top)
                st.text(classes or "no valid scores", width="stretch")
        st.caption(
            "Choose the scaling that the model was trained with: a wrong one can be the most confident. "
            "A custom mean and spread, and BGR order, are under *Labels and preprocessing*."
        )
    st.markdown(f"**The series**: {len(series.frames)} frames")
    gallery(
        [(picture(series.frames[i]), f"\u03b8 = {series.thetas[i]:.4g}") for i in spread(len(series.frames), 11)], 5.4
    )


def _choose(fields: Fields, model: str, scale: str) -> None:
    st.session_state[fields.key("model.scale", model)] = scale
    if scale != "custom":
        st.session_state.update({fields.key(f"model.{name}", model): "" for name in ("mean", "std")})
