"""Fetching published weights once, with progress, and naming the true cause when that fails."""

import errno
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from semcont.core.errors import InputError

Downloading = Callable[[float], object] | None  # told the share that has arrived
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS, errno.ENOTDIR, errno.EEXIST)


def from_hugging_face(repository: str, name: str, downloading: Downloading) -> Path:
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

    folder = Path(constants.HF_HUB_CACHE)
    with _fetching(name, folder, "HF_HOME"):
        cached = try_to_load_from_cache(repository, "model.safetensors")
        if isinstance(cached, str):
            return Path(cached)
        _check_usable(folder, "HF_HOME")
        return Path(hf_hub_download(repository, "model.safetensors", tqdm_class=_bar(downloading)))


def from_url(url: str, name: str, downloading: Downloading) -> Path:
    """Into the folder where torch looks for it."""
    import pooch

    path = Path(torch.hub.get_dir()) / "checkpoints" / url.rsplit("/", 1)[1]
    with _fetching(name, path.parent, "TORCH_HOME"):
        if not path.exists():
            _check_usable(path.parent, "TORCH_HOME")
            pooch.get_logger().setLevel("WARNING")
            pooch.retrieve(url, None, path.name, path.parent, progressbar=_bar(downloading)(total=1, desc=path.name))
    return path


def _check_usable(folder: Path, variable: str) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise _unusable(folder, variable, error) from None


def _unusable(folder: Path, variable: str, error: OSError) -> InputError:
    words = (
        f"The cache folder for downloaded models, '{folder}', cannot be used ({error.strerror}). "
        f"Mend it, or set the environment variable {variable} to another."
    )
    return InputError(words, "cache_unusable")


@contextmanager
def _fetching(name: str, folder: Path, variable: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _DISK_ERRORS:
            raise _unusable(folder, variable, error) from None
        words = (
            f"The weights of {name} could not be downloaded: this computer is offline or the download was refused. "
            "Connect once to fetch them, or give a weights file as model.weights."
        )
        raise InputError(words, "download_failed", "model.weights") from None


def _bar(downloading: Downloading) -> type[tqdm]:
    class Bar(tqdm):
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            kwargs.pop("name", None)
            self._arrived = kwargs.get("initial", 0)
            super().__init__(*args, **kwargs | {"disable": downloading is not None, "unit": "B", "unit_scale": True})

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            self._arrived += n or 0
            if downloading and self.total:
                downloading(min(1.0, self._arrived / self.total))

    return Bar
