"""What the preprocessor_config.json beside an ONNX model does to a picture."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from semcont.core.extras import need
from semcont.core.files import refusing
from semcont.modalities.image.canvas import Canvas
from semcont.models.onnx.beside import CONFIG, PROCESSOR, beside, read_json
from semcont.models.onnx.model import OnnxModel


@dataclass
class PictureOnnx(OnnxModel):
    canvas: Canvas | None = None  # how its processor resizes and crops


def with_its_processor(model: OnnxModel) -> OnnxModel:
    path, stated = model.path, model.stated
    config, steps = read_json(path, CONFIG), read_json(path, PROCESSOR)
    if not (steps or "pretrained_cfg" in config):  # timm keeps its steps in the config
        return model
    file = PROCESSOR if steps else CONFIG
    need("transformers", "hf", f"'{path.name}' has a {file} beside it")
    from semcont.modalities.image.model.processor import measured
    from semcont.models.hubs.checkpoints import quietly

    problem = f"The {file} beside '{path.name}' cannot be used"
    with refusing(problem, "Save it again, or move it.", "processor_unusable"), quietly():
        processor = _processor((beside(path, file) or path).parent, config, steps)
        is_grey = config.get("num_channels") == 1 or _length(steps.get("image_mean")) == 1
        canvas, scale, bgr, notes = measured(processor, 1 if is_grey else 3)
    has_size = not steps or _names_its_kind(config, steps) or "size" in steps
    has_scale = not steps or _names_its_kind(config, steps) or bool(steps.keys() & _SCALING)
    stated = replace(
        stated,
        scale=stated.scale or (scale if has_scale else None),
        bgr=bgr if stated.bgr is None else stated.bgr,
        size=stated.size or (canvas.size if has_size else None),
    )
    return PictureOnnx(model.graph, stated, path, [*model.notes, *notes], model.digest, canvas if has_size else None)


_SCALING = {"image_mean", "do_normalize", "do_rescale", "rescale_factor"}


def _length(numbers: Any) -> int | None:
    return len(numbers) if isinstance(numbers, list) else None


def _names_its_kind(config: dict[str, Any], steps: dict[str, Any]) -> bool:
    return bool(steps.keys() & {"image_processor_type", "feature_extractor_type"} or "model_type" in config)


def _processor(folder: Path, config: dict[str, Any], steps: dict[str, Any]) -> Any:
    """A file that names no kind of processor gets the plain steps that it lists, and no others."""
    from transformers import ViTImageProcessor
    from transformers.models.auto.image_processing_auto import AutoImageProcessor

    from semcont.models.hubs.checkpoints import LOCALLY

    if not steps or _names_its_kind(config, steps):
        return AutoImageProcessor.from_pretrained(folder, **LOCALLY)
    return ViTImageProcessor.from_dict({"do_normalize": "image_mean" in steps} | steps)
