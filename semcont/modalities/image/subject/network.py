"""DINOv2, which has learned from photos without labels which of their parts belong together."""

import threading
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from semcont.core.errors import InputError
from semcont.core.files import refusing
from semcont.modalities.image.canvas import resize
from semcont.models.hubs.allowed import is_allowed

# The one with registers: without them, its attention also lands on stray patches of background.
NAME = "vit_small_patch14_reg4_dinov2.lvd142m"
COMMIT = "c04b5193082a8d5b0c4856c7937384a48136c5de"
_PATCH, _PATCHES = 14, 24 * 24
_MEAN, _STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_ONE_AT_A_TIME = threading.Lock()


class Patches(NamedTuple):
    features: np.ndarray  # (rows, columns, D), of length 1
    attention: np.ndarray  # (rows, columns): the log of how much each adds to the picture's summary


def _unavailable(why: str) -> InputError:
    words = f"The subject cannot be found for you, since {why}. Give a box around it as subject.box, or a subject.mask."
    return InputError(words, "no_subject_finder", "subject.box")


@cache
def _network() -> Any:
    """None if it cannot be fetched, which is remembered so that nobody waits for the hub twice."""
    from semcont.models.hubs import downloads

    try:
        file = downloads.repository_file(f"timm/{NAME}", COMMIT, downloads.WEIGHTS, None)
    except InputError:
        return None
    return file and _loaded(file)


def _loaded(file: Path) -> Any:
    import timm
    import torch
    from safetensors.torch import load_file

    with refusing(f"The downloaded weights in '{file}' cannot be read", "Delete them.", "download_damaged"):
        weights = load_file(file)
        with torch.device("meta"):  # so that nothing is drawn from the caller's generator
            network = timm.create_model(NAME, dynamic_img_size=True)
        network.load_state_dict(weights, assign=True)
    return network.eval()


def patches(picture: np.ndarray) -> Patches:
    """Of an (H, W, 3) picture in 0..1."""
    if not is_allowed(f"timm:{NAME}"):
        raise _unavailable("this server does not download the model that finds it")
    aspect = np.clip(picture.shape[0] / picture.shape[1], 1 / 4, 4)
    rows, columns = round((_PATCHES * aspect) ** 0.5), round((_PATCHES / aspect) ** 0.5)
    planes = [resize(plane, (rows * _PATCH, columns * _PATCH), "bicubic") for plane in np.moveaxis(picture, -1, 0)]
    scaled = np.stack([(plane - mean) / std for plane, mean, std in zip(planes, _MEAN, _STD, strict=True)])
    with _ONE_AT_A_TIME:
        if (network := _network()) is None:
            raise _unavailable("the model that finds it could not be downloaded")
        features, attention = _run(network, scaled)
    features /= np.linalg.norm(features, axis=-1, keepdims=True)
    return Patches(features.reshape(rows, columns, -1), np.log(attention + 1e-12).reshape(rows, columns))


def _run(network: Any, scaled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    import torch

    last, first_patch = network.blocks[-1].attn, network.num_prefix_tokens
    projected = []
    with torch.inference_mode(), last.qkv.register_forward_hook(lambda _, given, made: projected.append(made)):
        tokens = network.forward_features(torch.from_numpy(scaled[None]))[0]
        queries, keys, _ = projected[0].reshape(len(tokens), 3, last.num_heads, -1).unbind(1)
        attention = ((keys * queries[0]).sum(-1) * last.scale).softmax(0).mean(1)
    return tokens[first_patch:].numpy(), attention[first_patch:].numpy()
