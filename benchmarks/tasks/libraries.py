"""Whether boxes, masks and cosines are those of each model's own library, on ten pictures."""

from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np
import onnxruntime
import torch
import transformers
from PIL import Image
from torchvision.ops import box_iou, nms

from benchmarks.tasks.subjects import Subject
from semcont.core.model import Model
from semcont.engine.experiment import Experiment
from semcont.engine.planning import plan

Differences = Iterator[tuple[float, float]]  # for each picture: the least overlap, and the largest error in a score
_PICTURES = 10


def loaded(subject: Subject, picture: np.ndarray, **more: Any) -> tuple[Model, np.ndarray]:
    """The model about a picture, and that as its frame."""
    given = {"model": subject.model, "image": picture, "settings": subject.settings, "variation": "contrast"}
    planned = plan(Experiment(**given, explainers="gradcam", **more))
    model = planned.load_model()
    return model.about(frame := planned.inputs[0].frame(model.form)), frame


def _against(model: Any, boxes: torch.Tensor, scores: torch.Tensor) -> tuple[float, float]:
    overlaps = box_iou(torch.tensor(model.task.boxes).float(), boxes.clip(0, 1))
    least = min(overlaps.amax(0).min(), overlaps.amax(1).min())
    return float(least), float(np.abs(model.task.here - scores[overlaps.argmax(1)].numpy()).max())


def _bare(subject: Subject, pixels: np.ndarray) -> list[np.ndarray]:
    onnxruntime.set_default_logger_severity(3)
    session = onnxruntime.InferenceSession(subject.model)
    return session.run(None, {session.get_inputs()[0].name: pixels.transpose(2, 0, 1)[None].astype(np.float32)})


def faces(subject: Subject) -> Differences:
    for picture in subject.pictures[:_PICTURES]:
        scores, boxes = (
            torch.tensor(one[0]) for one in _bare(subject, (cv2.resize(picture, (320, 240)) - 127.0) / 128)
        )
        boxes, scores = boxes[scores[:, 1] > 0.5], scores[scores[:, 1] > 0.5, 1]
        kept = nms(boxes, scores, 0.3)  # its makers' overlap
        yield _against(loaded(subject, picture)[0], boxes[kept], scores[kept])


def detr(subject: Subject) -> Differences:
    name = subject.model.removeprefix("hf:")
    processor = transformers.AutoImageProcessor.from_pretrained(name, backend="pil")
    module = transformers.AutoModelForObjectDetection.from_pretrained(name).requires_grad_(False)
    for picture in subject.pictures[:_PICTURES]:
        (theirs,) = processor.post_process_object_detection(module(**processor(picture, return_tensors="pt")), 0.5)
        yield _against(loaded(subject._replace(settings={}), picture)[0], theirs["boxes"], theirs["scores"])


def segmenter(subject: Subject) -> Differences:
    for picture in subject.pictures[:_PICTURES]:
        chances = _bare(subject, picture / 127.5 - 1)[0][0, 0]
        task: Any = loaded(subject, picture)[0].task
        ours, theirs = task.outline(1), chances > 0.5
        yield (ours & theirs).sum() / (ours | theirs).sum(), abs(task.here[1] - chances[theirs].mean())


def dinov2(subject: Subject) -> Differences:
    name, (like, *pictures) = subject.model.removeprefix("hf:"), subject.pictures[: _PICTURES + 1]
    pixels = transformers.AutoImageProcessor.from_pretrained(name)(list(map(Image.fromarray, [like, *pictures])))
    module = transformers.AutoModel.from_pretrained(name).requires_grad_(False)
    first, *others = module(torch.stack(list(pixels["pixel_values"]))).pooler_output
    for picture, vector in zip(pictures, others, strict=True):
        model, frame = loaded(subject, picture, like=like)
        yield 1.0, abs(model.scores(frame[None])[0, 0] - float(torch.cosine_similarity(first, vector, 0)))
