"""What a picture model cannot tell about itself."""

import re
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field

from semcont.core.errors import InputError
from semcont.core.settings import IsFile, Numbers
from semcont.modalities.image.canvas import MAX_BANDS
from semcont.models.settings import Compile, Inputs, ModelSettings, Precision
from semcont.models.stated import MAX_SIDE, SCALES

_CUSTOM = ("model.mean", "model.std")


def _size(value: Any) -> str | None:
    if value is None:
        return None
    match = re.fullmatch(r"\W*(\d+)(?:\s*[xX\u00d7,*]\s*(\d+))?\W*", str(value))
    if not match or not all(8 <= int(side) <= MAX_SIDE for side in match.groups(match[1])):
        raise ValueError(f"give a side, or WIDTHxHEIGHT, from 8 to {MAX_SIDE}")
    return "x".join(match.groups(match[1]))


class PictureModelSettings(ModelSettings):
    settled = ("size", *ModelSettings.settled)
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
    inputs: Inputs = None
    row: Literal["auto", "pixels", "planes"] = Field(
        "auto", description="For a model that takes a colour picture as one row: pixel by pixel, or all red first."
    )
    threshold: float | None = Field(
        None, ge=0.001, le=1, description="The least confidence of a detection. If unset, 0.25 for YOLO and else 0.5."
    )
    prompt: str = Field(
        "This is a photo of {}.",
        pattern=r"\{\}",
        max_length=200,
        description="For a model that takes words as classes, as CLIP does: the sentence, with {} for each label.",
    )
    precision: Precision = "auto"
    compile: Compile = True
    weights: Annotated[str | None, IsFile] = Field(
        None, description="Your own weights for a timm or torchvision architecture: .safetensors or a state dict."
    )

    @property
    def shape(self) -> tuple[int, int] | None:
        """Height and width."""
        if self.size is None:
            return None
        width, height = self.size.split("x")
        return int(height), int(width)

    def with_scale(self, mean: tuple[float, ...], std: tuple[float, ...]) -> Self:
        """These settings with `auto` replaced by the model's own scaling."""
        if self.scale != "auto":
            return self
        if self.mean or self.std:
            return self.model_copy(update={"scale": "custom"})
        for name, known in SCALES.items():
            if all(np.allclose(ours, theirs) for ours, theirs in zip(known, (mean, std), strict=True)):
                return self.model_copy(update={"scale": name})
        return self.model_copy(update={"scale": "custom", "mean": tuple(mean), "std": tuple(std)})

    def in_units_of(self, white: float | None) -> Self:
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
