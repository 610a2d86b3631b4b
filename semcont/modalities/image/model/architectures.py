"""Named timm and torchvision architectures, with their published weights or the user's own."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import torch

from semcont.core.errors import InputError, Note
from semcont.core.files import refusing
from semcont.modalities.image.canvas import Canvas
from semcont.modalities.image.model.detectors import torchvision_canvas
from semcont.models.hubs import downloads
from semcont.models.hubs.names import architecture, name_and_revision
from semcont.models.hubs.timm_configs import no_such_architecture, timm_config, timm_repository
from semcont.models.hubs.weights import State, fill, read_weights
from semcont.models.loading import Downloading
from semcont.models.stated import MAX_SIDE, SCALES, Stated

# Their published weights turn on a step that rescales the picture, and so do all that were fine-tuned from those.
_TRANSFORMS_INPUT = ("inception_v3", "googlenet")


@dataclass(frozen=True)
class HubModel:
    module: torch.nn.Module
    canvas: Canvas
    stated: Stated
    notes: list[Note] = field(default_factory=list)


def load_hub(source: str, weights: str | None, downloading: Downloading, is_headless: bool = False) -> HubModel:
    source, revision = name_and_revision(source)
    library, name = architecture(source)
    if revision and (weights or library != "timm" or not timm_repository(name)):
        words = f"The weights of {source} do not come from the Hugging Face hub here, so they have no revision."
        raise InputError(f"{words} Leave out '@{revision}'.", "no_such_revision")
    state, notes = read_weights(Path(weights)) if weights else (None, [])
    with torch.random.fork_rng(devices=[]):  # building a network draws from the caller's generator
        model = (
            _timm(name, revision, state, downloading) if library == "timm" else _torchvision(name, state, downloading)
        )
    if is_headless or getattr(model.module, "num_classes", None) == 0:
        model = _without_head(model)
    if state is None:
        return replace(model, stated=replace(model.stated, published=True))
    words = (
        f"Weights do not state their preprocessing, so that of the published {source} is taken, unless model.scale, "
        "model.size and image.fit say otherwise."
    )
    assumed = Note(words, "preprocessing_assumed", "model.scale", "model.size", "image.fit")
    return replace(model, notes=[*notes, *model.notes, assumed])


def _without_head(model: HubModel) -> HubModel:
    """It gives the features that its last layer was given."""
    module: Any = model.module
    linear = [name for name, part in module.named_modules() if isinstance(part, torch.nn.Linear)]
    if hasattr(module, "reset_classifier"):
        module.reset_classifier(0)
    elif linear:
        module.set_submodule(linear[-1], torch.nn.Identity())
    return replace(model, stated=replace(model.stated, labels=None, gives="embedding"))


def _reading(file: Path) -> AbstractContextManager[None]:
    problem = f"The downloaded weights in '{file}' cannot be read"
    return refusing(problem, "Delete them, and try again.", "download_damaged")


def _timm(name: str, revision: str | None, state: State | None, downloading: Downloading) -> HubModel:
    import timm

    config = timm_config(name)
    crop = min(1.0, config.crop_pct)
    canvas = Canvas(config.input_size[1:], config.input_size[0], crop, config.interpolation, config.crop_mode)
    if config.crop_mode == "border":
        canvas = replace(canvas, fill=config.mean)
    stated = Stated(scale=(config.mean, config.std))
    if state is None:
        module, labels = _published_timm(name, revision, config, downloading)
        return HubModel(module, canvas, replace(stated, labels=labels))

    def build(classes: int, channels: int) -> torch.nn.Module:
        return timm.create_model(name, num_classes=classes, in_chans=channels)

    module, notes = fill(build, state, f"timm:{name}")
    return HubModel(module, canvas, stated, notes)


def _published_timm(
    name: str, revision: str | None, config: Any, downloading: Downloading
) -> tuple[torch.nn.Module, list[str] | None]:
    import timm
    from timm.data import ImageNetInfo, infer_imagenet_subset

    if repository := timm_repository(name):
        file = downloads.repository_file(repository, revision, downloads.WEIGHTS, downloading)
    else:
        file = downloads.from_url(config.url, f"timm:{name}", downloading)
    if file is None:
        words = f"The hub has no {downloads.WEIGHTS} for timm:{name}. Give a weights file as model.weights."
        raise InputError(words, "download_failed", "model.weights")
    # timm's own loader knows how each architecture's published weights are laid out.
    local = {"file": str(file), "custom_load": False}
    with _reading(file):
        module = timm.create_model(name, pretrained=True, pretrained_cfg_overlay=local)
    if not (subset := infer_imagenet_subset(module)):
        return module, None
    info = ImageNetInfo(subset)
    return module, [info.index_to_description(index).split(",")[0] for index in range(info.num_classes())]


def _torchvision(name: str, state: State | None, downloading: Downloading) -> HubModel:
    from torchvision import models

    locating = [*models.list_models(models.detection), *models.list_models(models.segmentation)]
    if name in locating:
        return _locating(name, state, downloading)
    if name not in models.list_models(models):
        raise no_such_architecture("torchvision", name, [*models.list_models(models), *locating])
    published = models.get_model_weights(name)["DEFAULT"]
    steps = published.transforms()
    side = steps.crop_size[0]
    canvas = Canvas((side, side), 3, min(1.0, side / steps.resize_size[0]), steps.interpolation.value)
    stated = Stated(scale=(tuple(steps.mean), tuple(steps.std)))
    if state is None:
        with _reading(downloads.from_url(published.url, f"torchvision:{name}", downloading)):
            module = models.get_model(name, weights=published)
        return HubModel(module, canvas, replace(stated, labels=published.meta["categories"]))

    def build(classes: int, channels: int) -> torch.nn.Module:
        options = {}
        if name in _TRANSFORMS_INPUT:
            options = {"transform_input": channels == 3, "aux_logits": False, "init_weights": False}
        module = models.get_model(name, num_classes=classes, **options)
        if channels != 3:
            first = next(layer for layer in module.modules() if isinstance(layer, torch.nn.Conv2d))
            first.weight, first.in_channels = torch.nn.Parameter(first.weight[:, [0] * channels]), channels
        return module

    module, notes = fill(build, state, f"torchvision:{name}")
    if name in _TRANSFORMS_INPUT:
        words = (
            "The weights are taken to be fine-tuned from torchvision's, which turns transform_input on. "
            "If they were trained without it, give the model as ONNX or as a module."
        )
        notes.append(Note(words, "transform_input_assumed"))
    return HubModel(module, canvas, stated, notes)


def _locating(name: str, state: State | None, downloading: Downloading) -> HubModel:
    """One of torchvision's detectors or segmenters."""
    from torchvision import models

    def build(classes: int, channels: int = 3) -> torch.nn.Module:
        return models.get_model(name, num_classes=classes, weights_backbone=None)

    published, notes = models.get_model_weights(name)["DEFAULT"], list[Note]()
    if state is None:
        with _reading(downloads.from_url(published.url, f"torchvision:{name}", downloading)):
            module = models.get_model(name, weights=published)
    else:
        state = {key: value for key, value in state.items() if "aux_classifier." not in key}
        classes = _classes_in(state, *(build(count).state_dict() for count in (2, 3)))
        module, notes = fill(lambda *_: build(classes), state, f"torchvision:{name}")
    labels, steps = published.meta["categories"] if state is None else None, published.transforms()
    if canvas := torchvision_canvas(module):
        return HubModel(module, canvas, Stated(scale=SCALES["unit"], labels=labels, gives="boxes"), notes)
    canvas = Canvas((steps.resize_size[0], MAX_SIDE), 3, resample="bilinear", mode="within")
    return HubModel(module, canvas, Stated((tuple(steps.mean), tuple(steps.std)), labels=labels, gives="masks"), notes)


def _classes_in(state: State, of_two: State, of_three: State) -> int:
    """From a tensor that grows with them. A detector's has several rows for each."""
    name = next(name for name, tensor in of_two.items() if tensor.shape != of_three[name].shape)
    own = next((tensor for key, tensor in state.items() if key.endswith(name)), of_two[name])
    return max(1, 2 + (len(own) - len(of_two[name])) // (len(of_three[name]) - len(of_two[name])))
