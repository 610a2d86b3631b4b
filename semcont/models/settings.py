"""What a model file cannot tell about itself."""

import re
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from semcont.core.canvas import MAX_BANDS
from semcont.core.errors import InputError
from semcont.core.settings import IsFile, Numbers, Settings
from semcont.models import held

MAX_SIDE = 2048
LOWEST_RATE, HIGHEST_RATE = 4000, 96_000
_CUSTOM = ("model.mean", "model.std")
# A mean and a spread. A model gets (pixel - mean) / std, with pixels in 0..1.
Scale = tuple[tuple[float, ...], tuple[float, ...]]
SCALES: dict[str, Scale] = {
    "unit": ((0,), (1,)),
    "byte": ((0,), (1 / 255,)),
    "symmetric": ((0.5,), (0.5,)),
    "imagenet": ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
}


def _size(value: Any) -> str | None:
    if value is None:
        return None
    match = re.fullmatch(r"\W*(\d+)(?:\s*[xX\u00d7,*]\s*(\d+))?\W*", str(value))
    if not match or not all(8 <= int(side) <= MAX_SIDE for side in match.groups(match[1])):
        raise ValueError(f"give a side, or WIDTHxHEIGHT, from 8 to {MAX_SIDE}")
    return "x".join(match.groups(match[1]))


Output = Annotated[str | None, Field(description="The output to explain, if there are several.")]
Inputs = Annotated[
    str | None,
    BeforeValidator(held.as_text),
    Field(title="Other inputs", description="Values for what else the model takes, such as age=40; site=0,1."),
]
Revision = Annotated[
    str | None, Field(description="Of a model from the hub: a branch, a tag or a commit. The newest if unset.")
]
Returns = Annotated[
    Literal["auto", "logits", "multilabel", "probabilities", "value"],
    Field(
        description="What the outputs are, where the model does not end in a softmax or a sigmoid. Multilabel is for "
        "classes that may come together, and value for a regression, whose outputs are quantities.",
    ),
]


class TextModelSettings(Settings):
    name = "model"
    hide: Literal["auto", "mask", "remove"] = Field(
        "auto",
        title="Hide a word by",
        description="Auto puts the mask token in its place if there is one, and else removes it.",
    )
    mask_token: str | None = Field(
        None, min_length=1, max_length=40, description="Such as [MASK]. If unset, the tokenizer's."
    )
    output: Output = None
    returns: Returns = "auto"
    inputs: Inputs = None
    revision: Revision = None


class SoundModelSettings(Settings):
    name = "model"
    rate: int | None = Field(
        None,
        ge=LOWEST_RATE,
        le=HIGHEST_RATE,
        title="Sample rate",
        description="In hertz, for a model that states none.",
    )
    windows: Literal["auto", "mean", "max"] = Field(
        "auto", description="For a model that scores each window of time: which score stands for the whole sound."
    )
    hide: Literal["cells", "time"] = Field(
        "cells", title="Parts to hide", description="Patches of time and frequency, or whole stretches of time."
    )
    output: Output = None
    returns: Returns = "auto"
    revision: Revision = None


class ModelSettings(Settings):
    """Of a picture model."""

    name = "model"
    scale: Literal["auto", "unit", "byte", "symmetric", "imagenet", "custom"] = Field(
        "auto",
        description="The pixel values the model was trained on: unit 0..1, byte 0..255, symmetric -1..1, "
        "ImageNet's mean and spread, or custom. Auto is the model's own. If it states none, you are asked.",
    )
    mean: Numbers = Field(None, description="For custom scaling: one number, or one for each colour or band.")
    std: Numbers = Field(None, description="For custom scaling: one number, or one for each colour or band.")
    bgr: bool = Field(
        False, title="BGR order", description="The model takes blue, green, red, as OpenCV and Caffe models do."
    )
    size: Annotated[str | None, BeforeValidator(_size)] = Field(
        None, description="The size the model was trained on, such as 224 or 320x240, if it takes any size."
    )
    channels: int | None = Field(
        None, ge=1, le=MAX_BANDS, description="1 for grey, 3 for colour, or its bands, if the model takes any number."
    )
    output: Output = None
    returns: Returns = "auto"
    inputs: Inputs = None
    row: Literal["auto", "pixels", "planes"] = Field(
        "auto", description="For a model that takes a colour picture as one row: pixel by pixel, or all red first."
    )
    precision: Literal["auto", "float32", "bfloat16", "float16"] = Field(
        "auto",
        description="For the random samples of RISE, LIME and KernelSHAP. 16 bits are faster, and less exact. Auto is "
        "bfloat16 where the hardware has it and its error is small.",
    )
    compile: bool = Field(
        True, description="Run altered pictures in the fastest runtime, once it is seen to agree with the original."
    )
    weights: Annotated[str | None, IsFile] = Field(
        None, description="Your own weights for a timm or torchvision architecture: .safetensors or a state dict."
    )
    revision: Revision = None

    @property
    def shape(self) -> tuple[int, int] | None:
        """Height and width."""
        if self.size is None:
            return None
        width, height = self.size.split("x")
        return int(height), int(width)

    def with_scale(self, mean: tuple[float, ...], std: tuple[float, ...]) -> "ModelSettings":
        """These settings with `auto` replaced by the model's own scaling."""
        if self.scale != "auto":
            return self
        if self.mean or self.std:
            return self.model_copy(update={"scale": "custom"})
        for name, known in SCALES.items():
            if all(np.allclose(ours, theirs) for ours, theirs in zip(known, (mean, std), strict=True)):
                return self.model_copy(update={"scale": name})
        return self.model_copy(update={"scale": "custom", "mean": tuple(mean), "std": tuple(std)})

    def in_units_of(self, white: float | None) -> "ModelSettings":
        """A mean or a spread over 255 is in the file's own numbers, as satellite statistics are."""
        if not (self.mean and self.std) or (largest := max(*self.mean, *self.std)) <= 255:
            return self
        if white is None or white < largest:
            words = (
                "model.mean and model.std seem to be in the file's own units. Set image.white to the highest value "
                "that its pixels can have, or give both for pixels from 0 to 1."
            )
            raise InputError(words, "scale_malformed", *_CUSTOM, "image.white")
        mean, std = (tuple(number / white for number in numbers) for numbers in (self.mean, self.std))
        return self.model_copy(update={"mean": mean, "std": std})

    def scaled(self, pictures: np.ndarray) -> np.ndarray:
        """(N, C, H, W) pictures in 0..1, in the range that the model takes."""
        gain, bias = self.affine(pictures.shape[1])
        return pictures * gain + bias

    def affine(self, channels: int) -> tuple[np.ndarray, np.ndarray]:
        """The gain and bias, each (C, 1, 1), that scale pixels for the model."""
        if self.scale != "custom":
            if self.mean or self.std:
                words = f"model.mean and model.std do nothing with '{self.scale}'. Set model.scale=custom."
                raise InputError(words, "scale_not_custom", "model.scale", *_CUSTOM)
            mean, std = (np.array(values, float) for values in SCALES[self.scale])
            if channels == 1:
                mean, std = mean.mean(keepdims=True), std.mean(keepdims=True)
            elif len(mean) not in (1, channels):
                words = f"'{self.scale}' scales three colours, not {channels} bands. Give model.mean and model.std."
                raise InputError(words, "scale_malformed", *_CUSTOM)
        else:
            if not (self.mean and self.std):
                words = "Custom scaling needs both model.mean and model.std. Give them."
                raise InputError(words, "scale_incomplete", *_CUSTOM)
            mean, std = np.array(self.mean), np.array(self.std)
            if not {len(mean), len(std)} <= {1, channels} or std.min() <= 0:
                count = "one number" if channels == 1 else f"one number or {channels}"
                words = f"Give {count} each for model.mean and model.std, with std above 0."
                raise InputError(words, "scale_malformed", *_CUSTOM)
            if max(mean.max(), std.max()) > 1:  # typed for pixels in 0..255
                mean, std = mean / 255, std / 255
        gain, bias = np.full(channels, 1 / std, np.float32), np.full(channels, -mean / std, np.float32)
        return gain[:, None, None], bias[:, None, None]
