"""The sidebar: from the visitor's choices to a request."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from semcont.core.errors import Declined, InputError
from semcont.core.series import MAX_FRAMES
from semcont.core.settings import IsFile
from semcont.core.tables import LabelSettings
from semcont.engine.deletion import DELETION_COST, Evidence
from semcont.engine.planning import DEFAULT_EXPLAINERS, GROUPS, Explaining
from semcont.explainers import EXPLAINERS, GradCam
from semcont.modalities.image.images import ImageSettings
from semcont.modalities.image.ready.reading import SeriesSettings
from semcont.modalities.image.reference import bundled_images, gallery
from semcont.modalities.image.variations import VARIATIONS
from semcont.models.loading import bundled_models, is_hub
from semcont.models.settings import ModelSettings
from semcont.report import style
from semcont.storage.visitors import Request
from semcont.ui import state
from semcont.ui.examples import BUDGETS
from semcont.ui.fields import Fields
from semcont.ui.text import duration, plain

OWN_MODEL, HUB_MODEL = "Upload an ONNX model", "A timm or torchvision model"
OWN_IMAGE, OWN_SERIES = "Upload an image", "Upload a series"
OVERHEAD = 1.3  # masking and fitting, on top of the model's own time


@dataclass
class Draft:
    request: Request
    missing: str | None = None  # what the visitor has still to give
    error: str | None = None
    model: state.Loaded | None = None


def sidebar(fields: Fields) -> Draft:
    """Every widget is drawn whatever goes wrong, so that no choice is lost to an error."""
    draft = Draft({"settings": {}})
    choose_model(fields, draft)
    _input(fields, draft)
    draft.error = fields.upload_error
    if not (draft.missing or draft.error):
        bar = st.empty()
        try:
            with st.spinner("Loading the model"):
                draft.model = state.model(draft.request, lambda share: bar.progress(share, "Downloading"))
        except InputError as error:
            draft.error = str(error)
        bar.empty()
    choose_explainers(fields, draft)
    return draft


def choose_model(fields: Fields, draft: Draft) -> None:
    request, start = draft.request, fields.initial["model"]
    options = [*bundled_models(), HUB_MODEL, OWN_MODEL]
    kind = fields.choice(
        "Model", "model", options, start if start in options else HUB_MODEL if is_hub(start) else OWN_MODEL
    )
    request["model"] = kind
    if kind == HUB_MODEL:
        usual = "timm:resnet18.a1_in1k"
        hint = "Such as timm:convnext_tiny or torchvision:vit_b_16. Its weights are downloaded on first use."
        name = st.text_input(
            "Name", help=hint, **fields.widget("hub", start if is_hub(start) else usual, usual)
        ).strip()
        request["model"] = name if is_hub(name) else f"timm:{name}"  # so that it is never read as a path
    elif kind == OWN_MODEL:
        paths = fields.upload("Model file", "model", start, many=True, help="With its .onnx.data file, if it has one.")
        models = [path for path in paths if path.lower().endswith(".onnx")] or paths[:1]
        if len(models) == 1:
            request["model"] = models[0]
        else:
            draft.missing = "Upload one ONNX model in the sidebar."
    with st.expander("Labels and preprocessing"):
        hint = "Text, CSV, JSON or YAML."
        if labels := fields.upload("Class names", "labels", fields.initial.get("labels"), help=hint):
            request["labels"] = labels[0]
            request["settings"] |= fields.group(LabelSettings, scope=labels[0])
        if kind == HUB_MODEL:
            file_setting(fields, request, "Your own weights", "model.weights")
        request["settings"] |= fields.group(ModelSettings, scope=request["model"])
        request["settings"] |= fields.group(ImageSettings)


def file_setting(fields: Fields, request: Request, label: str, key: str) -> None:
    group, field = key.split(".")
    hint = GROUPS[group].model_fields[field].description
    if paths := fields.upload(label, key, fields.initial["settings"].get(key), help=hint):
        request["settings"][key] = paths[0]


def _input(fields: Fields, draft: Draft) -> None:
    request, initial = draft.request, fields.initial
    start = (
        OWN_SERIES if "series" in initial else initial["image"] if initial["image"] in bundled_images() else OWN_IMAGE
    )
    image = fields.choice("Image", "image", [*bundled_images(), OWN_IMAGE, OWN_SERIES], start)
    if image == OWN_SERIES:
        hint = "Several images, a zip of a folder, a GIF, a multi-page TIFF or an .npz."
        request["series"] = sorted(fields.upload("Frames", "series", initial.get("series"), many=True, help=hint))
        # Uploads come in no order of the visitor's, so their names decide.
        request["settings"] |= {"series.order": "name"} | fields.group(SeriesSettings)
        file_setting(fields, request, "Your own maps (optional)", "series.maps")
        if not request["series"]:
            draft.missing = "Upload the frames in the sidebar."
        return
    request["image"] = image
    if image == OWN_IMAGE:
        request["image"] = next(iter(fields.upload("Image file", "image", initial.get("image"))), None)
        if not request["image"]:
            draft.missing = "Upload an image in the sidebar."
    elif image in gallery():
        st.caption(f"Photo: {gallery()[image]['credit']}")

    name = fields.choice("Variation", "variation", list(VARIATIONS), initial.get("variation"), str.capitalize)
    request["variation"], kind = name, VARIATIONS[name]
    group = partial(fields.group, kind, defaults=kind.parse({}).suited_to(image).flat())
    if name == "blend":
        second = initial["settings"].get("blend.image", "circle")
        options = [*bundled_images(), OWN_IMAGE]
        second = fields.choice("Second image", "second", options, second if second in options else OWN_IMAGE)
        if second == OWN_IMAGE:
            file_setting(fields, request, "Second image file", "blend.image")
        else:
            request["settings"]["blend.image"] = second
    request["settings"] |= group(only=["end"])
    steps = fields.widget("steps", initial.get("steps", 20), 20)
    request["steps"] = st.number_input("Steps", 1, MAX_FRAMES - 1, help="Frames after the reference.", **steps)
    if any(field != "end" and IsFile not in info.metadata for field, info in kind.model_fields.items()):
        with st.expander(f"More about the {name}"):
            request["settings"] |= group(without=["end"])


def choose_explainers(fields: Fields, draft: Draft) -> None:
    request, initial = draft.request, fields.initial

    def pills(label: str, options: list[str], **more: Any) -> list[str]:
        start = [name for name in initial["explainers"] if name in options]
        more |= fields.widget(label, start, [])
        return st.pills(label, options, selection_mode="multi", format_func=style.title, **more)

    names = pills("Explainers", list(DEFAULT_EXPLAINERS))
    others = {name: kind for name, kind in EXPLAINERS.items() if name not in DEFAULT_EXPLAINERS}
    with st.expander("More explainers", expanded=bool(others.keys() & initial["explainers"])):
        present = [name for name, kind in others.items() if not kind.missing()]
        names += pills("Further explainers", present, label_visibility="collapsed")
        for kind in others.values():
            if note := f"{kind.title} is missing: {kind.missing()}." if kind.missing() else kind.caution:
                st.caption(plain(note))
    request["explainers"] = [name for name in EXPLAINERS if name in names]
    start = next(
        (name for name, fixed in BUDGETS.items() if fixed and fixed.items() <= initial["settings"].items()), "Standard"
    )
    budget = st.radio(
        "Budget",
        list(BUDGETS),
        captions=[_estimate(draft, settings) for settings in BUDGETS.values()],
        help="How many altered pictures RISE, LIME and KernelSHAP try per frame. More take longer and are less noisy.",
        **fields.widget("budget", start, "Standard"),
    )
    request["settings"] |= BUDGETS[budget]
    with st.expander("Class and seed"):
        if draft.model:
            classifier = draft.model.classifier
            target = fields.choice(
                "Class to explain",
                "target",
                [-1, *range(classifier.classes)],
                initial.get("target"),
                lambda index: "automatic" if index < 0 else f"{index}: {classifier.label(index)}",
                scope=(request["model"], classifier.classes),
                help="Automatic is the reference's prediction, or the class that the series turns into.",
            )
            request |= {"target": target} if target >= 0 else {}
        request["seed"] = st.number_input("Seed", 0, 2**32, **fields.widget("seed", initial["seed"], 0))
        request["settings"] |= fields.group(Explaining, defaults=BUDGETS[budget])
        request["settings"] |= fields.group(Evidence)
    for name in request["explainers"]:
        with st.expander(f"{style.title(name)} settings"):
            st.caption(plain(EXPLAINERS[name].__doc__ or ""))
            picked = ["layer"] if issubclass(EXPLAINERS[name], GradCam) else []
            request["settings"] |= fields.group(EXPLAINERS[name], without=picked, defaults=BUDGETS[budget])
            if picked:
                request["settings"] |= _layer(fields, draft, f"{name}.layer")


def _layer(fields: Fields, draft: Draft, key: str) -> dict[str, str]:
    try:
        layers = draft.model.classifier.runtime.layers() if draft.model else []
    except Declined:
        return {}
    if not layers:
        return {}
    start, scope = fields.initial["settings"].get(key), draft.request["model"]
    layer = fields.choice("Layer", key, ["automatic", *reversed(layers)], start, scope=scope, help="Last to first.")
    return {} if layer == "automatic" else {key: layer}


def _estimate(draft: Draft, budget: dict[str, Any]) -> str:
    if not draft.model:
        return ""
    explainers = [EXPLAINERS[name].parse(budget) for name in draft.request["explainers"]]
    frames = draft.request.get("steps", 9) + 1
    pictures = sum(Evidence().cost(explainer, frames) for explainer in explainers) + 2 * DELETION_COST
    estimate = f"about {duration(OVERHEAD * draft.model.seconds * pictures)}"
    return estimate if "steps" in draft.request else f"{estimate} per ten frames"
