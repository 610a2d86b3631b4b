"""What an ONNX file's metadata states: ONNX's own Image keys, Ultralytics' keys, and their usual kin."""

import re

from onnx import ModelProto

from semcont.models.stated import MAX_SIDE, SCALES, Scale, Stated

_RANGES: dict[str, Scale] = {
    "nominalrange_0_255": SCALES["byte"],
    "normalized_0_1": SCALES["unit"],
    "normalized_1_1": SCALES["symmetric"],
    "nominalrange_16_235": ((-16 / 219,), (1 / 219,)),
}
_ORDERS = {"bgr8": True, "rgb8": False}
_LABEL_KEYS = ("names", "labels", "classes", "class_names", "class_labels", "id2label")


def read_metadata(model: ModelProto) -> Stated:
    keys = {entry.key.strip().lower(): entry.value.strip() for entry in model.metadata_props}
    return Stated(
        scale=_scale(keys),
        bgr=_ORDERS.get(keys.get("image.bitmappixelformat", "").lower()),
        size=_size(keys.get("imgsz", "")),
        labels=next((keys[key] for key in _LABEL_KEYS if keys.get(key)), None),
        problem=keys.get("problem_type"),
    )


def _numbers(text: str) -> tuple[float, ...]:
    return tuple(map(float, re.findall(r"-?\d*\.?\d+(?:[eE][-+]?\d\d?)?", text[:20_000])))


def _scale(keys: dict[str, str]) -> Scale | None:
    mean, std = (_numbers(keys.get(key) or keys.get(f"image_{key}", "")) for key in ("mean", "std"))
    if mean and std and min(std) > 0:
        return mean, std
    if stated := _RANGES.get(keys.get("image.nominalpixelrange", "").lower()):
        return stated
    from_ultralytics = "imgsz" in keys and "task" in keys
    return SCALES["unit"] if from_ultralytics else None


def _size(text: str) -> tuple[int, int] | None:
    sides = [round(side) for side in _numbers(text)]
    if len(sides) in (1, 2) and all(8 <= side <= MAX_SIDE for side in sides):
        return sides[0], sides[-1]
    return None
