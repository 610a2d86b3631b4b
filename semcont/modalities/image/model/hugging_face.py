"""A transformers image classifier, with what its processor does to a picture."""

from pathlib import Path

from semcont.core.errors import Note
from semcont.core.files import refusing
from semcont.modalities.image.canvas import Canvas
from semcont.modalities.image.model.architectures import HubModel
from semcont.modalities.image.model.processor import measured
from semcont.models.hubs.checkpoints import CONFIG, LOCALLY, PROCESSOR, TIMM, TO_ONNX, Heads, opened, quietly
from semcont.models.loading import Downloading
from semcont.models.stated import Stated

_HEADS = Heads("image classifier", ("IMAGE_CLASSIFICATION",), (PROCESSOR,))


def picture_model(source: str | Path, downloading: Downloading) -> HubModel:
    checkpoint = opened(source, _HEADS, downloading)
    (module, config, folder, name), labels = checkpoint, checkpoint.labels
    channels = getattr(config, "num_channels", 3)
    if not ((folder / PROCESSOR).is_file() or config.model_type == TIMM):
        size = getattr(config, "image_size", 224)
        canvas = Canvas((size, size) if isinstance(size, int) else tuple(size), channels)
        words = f"{name} has no {PROCESSOR}, so pictures are cropped and resized to the size in its {CONFIG}."
        stated = Stated(labels=labels, problem=config.problem_type)
        return HubModel(module, canvas, stated, [Note(words, "preprocessing_assumed")])
    with refusing(f"The image processor of {name} cannot be used", TO_ONNX, "processor_unusable"), quietly():
        from transformers.models.auto.image_processing_auto import AutoImageProcessor

        processor = AutoImageProcessor.from_pretrained(folder, **LOCALLY)
        canvas, scale, bgr, notes = measured(processor, channels)
    stated = Stated(scale=scale, bgr=bgr, labels=labels, problem=config.problem_type, published=True)
    return HubModel(module, canvas, stated, notes)
