"""The ways in which people name a published model. Nothing here loads a library."""

import os
import re

_ARCHITECTURES = ("timm:", "torchvision:")
_REPOSITORY = r"[A-Za-z0-9][\w.-]*/[\w.-]+"
_ADDRESS = re.compile(
    rf"(?:https?://)?(?:www\.)?(?:huggingface|hf)\.co/(?P<name>{_REPOSITORY})"
    r"(?:/(?:tree|blob|resolve|commit)/(?P<revision>[\w.-]+))?(?:[/?#].*)?",
    re.IGNORECASE,
)
_FILES = (".onnx", ".pt", ".pth", ".ckpt", ".bin", ".safetensors", ".json", ".keras", ".h5", ".tflite", ".pkl")


def is_architecture(source: str) -> bool:
    return source.lower().startswith(_ARCHITECTURES)


def is_hub(source: str) -> bool:
    return is_architecture(source) or source.lower().startswith("hf:")


def published(text: str) -> str | None:
    """timm:NAME, torchvision:NAME or hf:NAME, also for an address or owner/name. It is never taken for a path."""
    text = text.strip()
    if is_architecture(text):
        return text.lower()
    name = _without_prefix(text)
    if address := _ADDRESS.fullmatch(name):
        revision = address["revision"] or "main"
        name = address["name"] if revision == "main" else f"{address['name']}@{revision}"
    if not re.fullmatch(rf"{_REPOSITORY}(@[\w.-]+)?", name):
        return None
    return f"timm:{name.lower().removeprefix('timm/')}" if name.lower().startswith("timm/") else f"hf:{name}"


def name_or_path(text: str) -> str:
    """A published model's name in its one spelling, or else a path. What is on the disk goes first."""
    path = _without_prefix(text)
    has_prefix = path != text
    # A mistyped file in a folder that exists is not looked for on the hub.
    is_local = os.path.exists(path) or (not has_prefix and os.path.isdir(os.path.dirname(path)))
    if not _ADDRESS.fullmatch(path.strip()) and (is_local or path.lower().endswith(_FILES)):
        return path
    return published(text) or path


def _without_prefix(text: str) -> str:
    return text[len("hf:") :].strip() if text.lower().startswith("hf:") else text
