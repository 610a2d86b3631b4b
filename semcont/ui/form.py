"""The sidebar: from the visitor's choices to a request."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from semcont.core.errors import Declined, InputError
from semcont.core.request import DEFAULT_EXPLAINERS
from semcont.core.series import MAX_FRAMES
from semcont.core.settings import IsFile
from semcont.core.tables import LabelSettings
from semcont.engine import costs
from semcont.engine.catalogue import catalogue
from semcont.engine.planning import Plan, plan
from semcont.engine.settings import Evidence, Explaining
from semcont.explainers import GradCam
from semcont.metrics.terms import terms_for
from semcont.modalities.image.ready.reading import SeriesSettings
from semcont.modalities.image.reference import bundled_images, gallery
from semcont.modalities.image.settings import ImageSettings
from semcont.models.hubs.names import is_architecture, is_hub, name_or_path, published
from semcont.models.loading import bundled_models
from semcont.models.settings import ModelSettings
from semcont.report import style
from semcont.ui import state
from semcont.ui.examples import BUDGETS
from semcont.ui.fields import Fields
from semcont.ui.text import duration, heading, plain, said

OWN_MODEL, HUB_MODEL = "Upload an ONNX model", "A published model"
PART = ("start", "end", "frames")
OWN_IMAGE, OWN_SERIES = "Upload an image", "Upload a series"


@dataclass
class Draft:
    """A request while it is filled in, and what stands in its way."""

    request: Any  # a run's, a study's or a choice's
    missing: str | None = None  # what the visitor has still to give
    error: str | None = None
    first: Plan | None = None  # the series, or a study's first, as far as it was known when the model was loaded
    model: state.Loaded | None = None

    def choose(self, **choices: Any) -> None:
        self.request = replace(self.request, **choices)

    def adjust(self, settings: dict[str, Any]) -> None:
        self.request = self.request.adjusted(settings)


def sidebar(
    fields: Fields,
    inputs: Callable[[Fields, Draft], None] | None = None,
    first_series: Callable[[Any], Plan] = plan,
) -> Draft:
    """A study brings its own `inputs`. Every widget is drawn whatever goes wrong, so that no choice is lost."""
    draft = Draft(type(fields.initial)(model=None))
    model_fields(fields, draft)
    (inputs or _input)(fields, draft)
    load(fields, draft, first_series)
    _explainers(fields, draft)
    return draft


def load(fields: Fields, draft: Draft, first_series: Callable[[Any], Plan]) -> None:
    draft.error = fields.upload_error
    if not (draft.missing or draft.error):
        try:
            draft.first = first_series(draft.request)
            draft.model = load_model(draft.first)
        except InputError as error:
            draft.error = error.note


def load_model(planned: Plan) -> state.Loaded:
    bar = st.empty()
    try:
        with st.spinner("Loading the model"):
            return state.model(planned, lambda share: bar.progress(share, "Downloading the model"))
    finally:
        bar.empty()


def variations_for(draft: Draft, some_series: Callable[[], Plan]) -> list[str]:
    """Those that make sense on what the model takes. The model is kept, so it is loaded only once."""
    has_bands = False
    if not draft.missing:
        with suppress(InputError):  # it is told once all the form is drawn
            has_bands = load_model(some_series()).classifier.canvas.has_bands
    return [name for name, kind in catalogue().variations.items() if kind.suits_bands or not has_bands]


def run_bar(draft: Draft, title: str, lead: str, button: str, back: Callable[[], None] | None) -> bool:
    """The head of the check before a run or a study. Returns whether the visitor has asked for it to start."""
    ready = draft.model is not None and not draft.error
    with st.container(horizontal=True, vertical_alignment="center"):
        heading(title, lead)
        if back:
            st.button("Back to the results", on_click=back, type="tertiary")
        wanted = st.button(button, type="primary", disabled=not ready, width=140)
    obstacle(draft)
    return wanted


def obstacle(draft: Draft) -> None:
    if draft.error:
        st.error(said(draft.error))
    elif draft.model is None:
        st.info(draft.missing)


def model_fields(fields: Fields, draft: Draft, where: str = " in the sidebar") -> None:
    start = fields.initial.model
    options = [*bundled_models(), HUB_MODEL, OWN_MODEL]
    first = HUB_MODEL if is_hub(start) else OWN_MODEL
    kind = fields.choice("Model", "model", options, start if start in options else first)
    draft.choose(model=kind)
    if kind == HUB_MODEL:
        usual = "timm:resnet18.a1_in1k"
        hint = (
            "A Hugging Face address or name, such as microsoft/resnet-50; or timm:convnext_tiny, or "
            "torchvision:vit_b_16. Its weights are downloaded on first use."
        )
        name = st.text_input(
            "Name", help=hint, **fields.widget("hub", start if is_hub(start) else usual, usual)
        ).strip()
        name = published(name) or f"timm:{name}"
        # What a visitor types is never read as a path on the server.
        draft.choose(model=name if name_or_path(name) == name else "timm:")
    elif kind == OWN_MODEL:
        hint = (
            "With its .onnx.data file, if it has one. Or a transformers model's config.json, "
            "preprocessor_config.json and model.safetensors."
        )
        paths = fields.upload("Model file", "model", start, many=True, help=hint)
        weights = [path for path in paths if path.lower().endswith(".safetensors")]
        models = [path for path in paths if path.lower().endswith(".onnx")] or (weights or paths)[:1]
        if len(models) == 1:
            draft.choose(model=models[0])
        else:
            draft.missing = f"Upload one ONNX model{where}."
    with st.expander("Labels and preprocessing"):
        hint = "Text, CSV, JSON or YAML."
        if labels := fields.upload("Class names", "labels", fields.initial.labels, help=hint):
            draft.choose(labels=labels[0])
            draft.adjust(fields.group(LabelSettings, scope=labels[0]))
        if is_architecture(draft.request.model):
            file_setting(fields, draft, "Your own weights", "model.weights")
        draft.adjust(fields.group(ModelSettings, scope=draft.request.model))
        draft.adjust(fields.group(ImageSettings))


def file_setting(fields: Fields, draft: Draft, label: str, key: str) -> None:
    group, field = key.split(".")
    hint = catalogue().groups[group].model_fields[field].description
    if paths := fields.upload(label, key, fields.initial.settings.get(key), help=hint):
        draft.adjust({key: paths[0]})


def _input(fields: Fields, draft: Draft) -> None:
    initial = fields.initial
    start = initial.image if initial.image in bundled_images() else OWN_IMAGE
    if initial.series is not None:
        start = OWN_SERIES
    image = fields.choice("Image", "image", [*bundled_images(), OWN_IMAGE, OWN_SERIES], start)
    if image == OWN_SERIES:
        hint = "Several images or DICOM files, a zip of them, a video, a NIfTI volume, a GIF, a TIFF stack or an .npz."
        draft.choose(series=sorted(fields.upload("Frames", "series", initial.series, many=True, help=hint)))
        # Uploads come in no order of the visitor's, so their names decide.
        draft.adjust({"series.order": "name"} | fields.group(SeriesSettings, without=PART))
        with st.expander("A part of the series"):
            draft.adjust(fields.group(SeriesSettings, only=PART))
        file_setting(fields, draft, "Your own maps (optional)", "series.maps")
        if not draft.request.series:
            draft.missing = "Upload the frames in the sidebar."
        return
    draft.choose(image=image)
    if image == OWN_IMAGE:
        draft.choose(image=next(iter(fields.upload("Image file", "image", initial.image)), None))
        if not draft.request.image:
            draft.missing = "Upload an image in the sidebar."
    elif image in gallery():
        st.caption(f"Photo: {gallery()[image]['credit']}")

    offered = variations_for(draft, lambda: plan(replace(draft.request, variation="rotation")))
    name = fields.choice("Variation", "variation", offered, initial.variation, str.capitalize)
    draft.choose(variation=name)
    kind = catalogue().variations[name]
    group = partial(fields.group, kind, defaults=kind.parse({}).suited_to(image).flat())
    if name == "blend":
        second = initial.settings.get("blend.image", "circle")
        options = [*bundled_images(), OWN_IMAGE]
        second = fields.choice("Second image", "second", options, second if second in options else OWN_IMAGE)
        if second == OWN_IMAGE:
            file_setting(fields, draft, "Second image file", "blend.image")
        else:
            draft.adjust({"blend.image": second})
    draft.adjust(group(only=["end"]))
    steps = fields.widget("steps", initial.steps or 20, 20)
    draft.choose(steps=st.number_input("Steps", 1, MAX_FRAMES - 1, help="Frames after the reference.", **steps))
    if any(field != "end" and IsFile not in info.metadata for field, info in kind.model_fields.items()):
        with st.expander(f"More about the {name}"):
            draft.adjust(group(without=["end"]))


def _explainers(fields: Fields, draft: Draft) -> None:
    initial, known = fields.initial, catalogue().explainers

    def pills(label: str, options: list[str], **more: Any) -> list[str]:
        start = [name for name in initial.explainers if name in options]
        more |= fields.widget(label, start, [])
        return st.pills(label, options, selection_mode="multi", format_func=style.title, **more)

    names = pills("Explainers", list(DEFAULT_EXPLAINERS))
    others = {name: kind for name, kind in known.items() if name not in DEFAULT_EXPLAINERS}
    with st.expander("More explainers", expanded=bool(others.keys() & set(initial.explainers))):
        present = [name for name, kind in others.items() if not kind.missing()]
        names += pills("Further explainers", present, label_visibility="collapsed")
        for kind in others.values():
            if note := f"{kind.title} is missing: {kind.missing()}." if kind.missing() else kind.caution:
                st.caption(plain(note))
    draft.choose(explainers=[name for name in known if name in names])
    start = next(
        (name for name, fixed in BUDGETS.items() if fixed and fixed.items() <= initial.settings.items()), "Standard"
    )
    budget = st.radio(
        "Budget",
        list(BUDGETS),
        captions=[_estimate(draft, settings) for settings in BUDGETS.values()],
        help="How many altered pictures RISE, LIME and KernelSHAP try per frame. More take longer and are less noisy. "
        "Standard stops when the verdict is settled.",
        **fields.widget("budget", start, "Standard"),
    )
    draft.adjust(BUDGETS[budget])
    subject = terms_for(bool(draft.model and draft.model.classifier.of_values)).subject.capitalize()
    with st.expander(f"{subject} and seed"):
        if draft.model:
            classifier = draft.model.classifier
            target = fields.choice(
                f"{subject} to explain",
                "target",
                [-1, *range(classifier.classes)],
                initial.target,
                lambda index: "automatic" if index < 0 else f"{index}: {classifier.label(index)}",
                scope=(draft.request.model, classifier.classes),
                help="Automatic is the reference's prediction, or the class that the series turns into.",
            )
            draft.choose(target=target if target >= 0 else None)
        draft.choose(seed=st.number_input("Seed", 0, 2**32, **fields.widget("seed", initial.seed, 0)))
        draft.adjust(fields.group(Explaining, defaults=BUDGETS[budget]))
        draft.adjust(fields.group(Evidence))
    for name in draft.request.explainers:
        with st.expander(f"{style.title(name)} settings"):
            st.caption(plain(known[name].__doc__ or ""))
            picked = ["layer"] if issubclass(known[name], GradCam) else []
            draft.adjust(fields.group(known[name], without=picked, defaults=BUDGETS[budget]))
            if picked:
                draft.adjust(_layer(fields, draft, f"{name}.layer"))


def _layer(fields: Fields, draft: Draft, key: str) -> dict[str, str]:
    try:
        layers = draft.model.classifier.layers() if draft.model else []
    except Declined:
        return {}
    if not layers:
        return {}
    start, scope = fields.initial.settings.get(key), draft.request.model
    layer = fields.choice("Layer", key, ["automatic", *reversed(layers)], start, scope=scope, help="Last to first.")
    return {} if layer == "automatic" else {key: layer}


def estimate(planned: Plan, model: state.Loaded, series: int = 1) -> str:
    words = f"about {duration(series * costs.seconds(planned, model.seconds))}"
    return words if planned.request.steps else f"{words} at {costs.ASSUMED_FRAMES} frames a series"


def _estimate(draft: Draft, budget: dict[str, Any]) -> str:
    if not (draft.first and draft.model and draft.request.explainers):
        return ""
    return estimate(
        plan(replace(draft.first.request, explainers=draft.request.explainers, settings=budget)), draft.model
    )
