"""The things that a model may leave unstated, and that change its answers."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from semcont.core.doubts import Doubt
from semcont.core.model import Model

Under = Callable[[Any], Model]
SCALE_TITLES = {"unit": "0 to 1", "byte": "0 to 255", "symmetric": "-1 to 1", "imagenet": "ImageNet"}
RATES = (16_000, 8000, 22_050, 32_000, 44_100, 48_000)


def scaling(channels: int, under: Under) -> Doubt:
    return Doubt(
        "model.scale",
        "The model does not state how its pixels were scaled in training. Which was it?",
        {scale: title for scale, title in SCALE_TITLES.items() if scale != "imagenet" or channels in (1, 3)},
        under,
        "A wrong scaling can look the surest. For another, set model.mean and model.std, and for OpenCV's order of "
        "colours model.bgr.",
    )


def sample_rate(under: Under) -> Doubt:
    question = "The model does not state the sample rate that it was trained on. Which was it?"
    values = {rate: f"{rate:,} Hz" for rate in RATES}
    return Doubt("model.rate", question, values, under, "For another rate, set model.rate.")


def windows(under: Under) -> Doubt:
    question = "The model scores each window of time by itself. Which score stands for the whole sound?"
    values = {"mean": "Their mean", "max": "The largest"}
    advice = "The mean suits a sound that lasts, and the largest a short event."
    return Doubt("model.windows", question, values, under, advice, changes_classes=False)


def row_order(under: Under) -> Doubt:
    question = "The model takes a colour picture as one row of numbers, and does not state their order. Which is it?"
    return Doubt("model.row", question, {"pixels": "Pixel by pixel", "planes": "All red first"}, under)


def further_inputs(given: str | None, lengths: Mapping[str, int], under: Under) -> Doubt:
    """`lengths` has how many numbers each input takes that she has not `given`."""

    def setting(numbers: Callable[[int], str]) -> str:
        return "; ".join([*filter(None, [given]), *(f"{name}={numbers(length)}" for name, length in lengths.items())])

    takes = " and ".join(f"'{name}'" + f" ({length} numbers)" * (length > 1) for name, length in lengths.items())
    return Doubt(
        "model.inputs",
        f"The model also takes {takes}, and its answer depends on that. Which values should it get?",
        {setting(lambda _: "0"): "All 0", setting(lambda _: "1"): "All 1"},
        under,
        "Give the real values. The maps are true for those alone.",
        setting(lambda length: ",".join(["NUMBER"] * min(length, 4) + ["..."] * (length > 4))),
        changes_classes=False,
        extremes=[setting(lambda _: "100"), setting(lambda _: "-100")],
    )


class _Quantity(Model):
    """A model whose one output was read as a logit, with that output as it is."""

    classes, of_values = 1, True

    def __init__(self, model: Model) -> None:
        self._model, self.form = model, model.form
        self.labels = model.labels[1:] if model.labels else None

    def log_odds(self, frames: np.ndarray, altered: bool = False) -> np.ndarray:
        return self._model.log_odds(frames)[:, 1:]


def lone_output(model: Model) -> Doubt:
    return Doubt(
        "model.returns",
        "The model gives one number, and does not state what that is. Which is it?",
        {"logits": "A class's logit", "value": "A quantity"},
        lambda returns: _Quantity(model) if returns == "value" else model,
        "A logit is a raw score, which a sigmoid turns into a probability. A quantity, such as an age, stays as it is.",
        changes_classes=False,
    )
