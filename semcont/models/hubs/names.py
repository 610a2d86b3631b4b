"""The ways in which people name a published model. Nothing here loads a library."""

import os
import re
from urllib.parse import unquote

_ARCHITECTURES = ("timm:", "torchvision:")
_REPOSITORY = r"[A-Za-z0-9][\w.-]*/[\w.-]+"
_REVISION = r"(?!.*\.\.)\w[^\s~^:?*\[\\]*"  # as git allows: a branch, a tag, a commit, or refs/pr/3
_ADDRESS = re.compile(
    rf"(?:https?://)?(?:www\.)?(?:huggingface|hf)\.co/(?P<name>{_REPOSITORY})"
    r"(?:/(?:tree|blob|blame|raw|resolve|commits?)/(?P<revision>refs/\w+/[^/?#]+|[^/?#]+))?(?:[/?#].*)?",
    re.IGNORECASE,
)
_FILES = (".onnx", ".pt", ".pth", ".ckpt", ".bin", ".safetensors", ".json", ".keras", ".h5", ".tflite", ".pkl")


def is_architecture(source: str) -> bool:
    return source.lower().startswith(_ARCHITECTURES)


def is_hub(source: str) -> bool:
    return is_architecture(source) or source.lower().startswith("hf:")


def architecture(source: str) -> tuple[str, str]:
    """The library, and its name for it."""
    library, name = source.lower().split(":", 1)
    return library, name.strip().removeprefix("timm/")


def is_commit(revision: str | None) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{40}", revision or ""))


def is_revision(text: str) -> bool:
    return bool(re.fullmatch(_REVISION, text))


def name_and_revision(source: str) -> tuple[str, str | None]:
    name, _, revision = source.partition("@")
    return name, revision or None


def published(text: str) -> str | None:
    """timm:NAME, torchvision:NAME or hf:NAME, with any @REVISION, also for an address or owner/name. Never a path."""
    text = _without_prefix(text.strip())
    address = _ADDRESS.fullmatch(text)
    name, revision = (address["name"], address["revision"]) if address else name_and_revision(text)
    revision = unquote(revision or "main")
    at = "" if revision == "main" else f"@{revision}"
    if is_architecture(name):
        return name.lower() + at
    if not (re.fullmatch(_REPOSITORY, name) and is_revision(revision)):
        return None
    return (f"timm:{name.lower().removeprefix('timm/')}" if name.lower().startswith("timm/") else f"hf:{name}") + at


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
