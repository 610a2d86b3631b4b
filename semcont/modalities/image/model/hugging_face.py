"""A transformers model of pictures, with what its processor does to a picture."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from semcont.core.errors import Note
from semcont.core.files import refusing
from semcont.modalities.image.canvas import Canvas
from semcont.modalities.image.model.architectures import HubModel
from semcont.modalities.image.model.captions import PictureTower
from semcont.modalities.image.model.processor import measured
from semcont.models.hubs.checkpoints import CONFIG, LOCALLY, PROCESSOR, TIMM, TO_ONNX, Heads, opened, quietly
from semcont.models.loading import Downloading
from semcont.models.stated import Stated

_KINDS = ("IMAGE_CLASSIFICATION", "OBJECT_DETECTION", "SEMANTIC_SEGMENTATION")
_HEADS = Heads("image classifier, detector, segmenter or encoder", _KINDS, (PROCESSOR,), "pixel_values")


def picture_model(source: str | Path, downloading: Downloading, is_headless: bool = False) -> HubModel:
    checkpoint = opened(source, _HEADS._replace(is_headless=lambda folder: is_headless), downloading)
    module, config, folder, name = checkpoint
    labels = None if checkpoint.gives == "embedding" else checkpoint.labels
    stated = Stated(labels=labels, problem=getattr(config, "problem_type", None), gives=checkpoint.gives)
    if hasattr(module, "get_text_features") and hasattr(module, "logit_scale"):
        module, stated = PictureTower(module, _tokenizer(folder, name)), Stated()
    channels = getattr(config, "num_channels", 3)
    if not ((folder / PROCESSOR).is_file() or config.model_type == TIMM):
        size = getattr(config, "image_size", 224)
        canvas = Canvas((size, size) if isinstance(size, int) else tuple(size), channels)
        words = f"{name} has no {PROCESSOR}, so pictures are cropped and resized to the size in its {CONFIG}."
        return HubModel(module, canvas, stated, [Note(words, "preprocessing_assumed")])
    with refusing(f"The image processor of {name} cannot be used", TO_ONNX, "processor_unusable"), quietly():
        from transformers.models.auto.image_processing_auto import AutoImageProcessor

        processor = AutoImageProcessor.from_pretrained(folder, **LOCALLY)
        canvas, scale, bgr, notes = measured(processor, channels)
    return HubModel(module, canvas, replace(stated, scale=scale, bgr=bgr, published=True), notes)


def _tokenizer(folder: Path, name: str) -> Any:
    from transformers import AutoTokenizer

    with (
        refusing(f"The tokenizer of {name} cannot be used", "Save it into the same folder.", "no_tokenizer"),
        quietly(),
    ):
        return AutoTokenizer.from_pretrained(folder, **LOCALLY)
