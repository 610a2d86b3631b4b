"""Fetching published weights once, with progress, and naming the true cause when that fails."""

import errno
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from semcont.core.errors import InputError
from semcont.core.files import MB
from semcont.models.loading import Downloading

WEIGHTS = "model.safetensors"
INDEX = f"{WEIGHTS}.index.json"  # of weights in several files
_GIVE_WEIGHTS = "Connect once to fetch them, or give a weights file as model.weights."
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS, errno.ENOTDIR, errno.EEXIST)


def repository_file(repository: str, revision: str | None, file: str, downloading: Downloading) -> Path | None:
    """None if the repository has no such file. Files of one commit share a folder."""
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    with suppress(OSError):  # a cache that cannot be read is named below
        if cached := try_to_load_from_cache(repository, file, revision=revision):
            return Path(cached) if isinstance(cached, str) else None
    with asking_hub(repository, revision):
        if not _may_exist(repository, file, revision):
            return None
        try:
            bar = _bar(downloading if file.endswith(".safetensors") else lambda share: None)
            return Path(hf_hub_download(repository, file, revision=revision, tqdm_class=bar))
        except errors.RemoteEntryNotFoundError:
            return None


@contextmanager
def asking_hub(repository: str, revision: str | None) -> Iterator[None]:
    """Turns the hub's errors into messages that name the cause."""
    from huggingface_hub import constants, errors

    is_timms = repository.startswith("timm/")
    remedy = _GIVE_WEIGHTS if is_timms else "Check its name and connect once, or give the folder that holds it."
    with _fetching(repository, Path(constants.HF_HUB_CACHE), "HF_HOME", remedy):
        try:
            yield
        except errors.RevisionNotFoundError:
            words = f"{repository} has no revision '{revision}'. Give one of its branches, tags or commits, or none."
            raise InputError(words, "no_such_revision", "model.revision") from None
        except errors.RepositoryNotFoundError:
            words = f"There is no file and no public model named '{repository}'. Check the name, or log in to the hub."
            raise InputError(words, "no_such_model") from None


def has_weights(repository: str, commit: str | None) -> bool:
    """Whether they are on this disk, whole. They are fetched last, so the other files are too."""
    from huggingface_hub import try_to_load_from_cache

    def on_disk(file: str) -> str | None:
        found = try_to_load_from_cache(repository, file, revision=commit)
        return found if isinstance(found, str) else None

    with suppress(OSError, ValueError, KeyError):  # loading names what is damaged
        if index := on_disk(INDEX):
            return all(map(on_disk, set(json.loads(Path(index).read_bytes())["weight_map"].values())))
        return bool(on_disk(WEIGHTS))
    return False


def commit_of(repository: str, file: str, revision: str | None) -> str | None:
    """One request with a short timeout. `hf_hub_download` would retry a silent hub for six minutes."""
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url

    address = hf_hub_url(repository, file, revision=revision)
    return get_hf_file_metadata(address, timeout=constants.HF_HUB_ETAG_TIMEOUT).commit_hash


def _may_exist(repository: str, file: str, revision: str | None) -> bool:
    from huggingface_hub import errors

    try:
        commit_of(repository, file, revision)
    except errors.RemoteEntryNotFoundError:
        return True  # the download notes on disk that there is no such file, so that nobody asks again
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError):
        raise
    except errors.HfHubHTTPError as answer:  # a mirror's 404 does not say what is missing
        return answer.response.status_code != 404 or file == "config.json"
    return True


def from_url(url: str, name: str, downloading: Downloading) -> Path:
    """Into torch's cache. torch.hub's own download has no timeout or progress callback, and keeps a cut-off file."""
    path = Path(torch.hub.get_dir()) / "checkpoints" / url.rsplit("/", 1)[1]
    if not os.path.exists(path):
        import pooch

        pooch.get_logger().setLevel("WARNING")  # or it prints advice for programmers
        with _fetching(name, path.parent, "TORCH_HOME"), _bar(downloading)(desc=path.name) as bar:
            pooch.retrieve(url, None, path.name, path.parent, downloader=pooch.HTTPDownloader(bar, chunk_size=MB))
    return path


@contextmanager
def _fetching(name: str, folder: Path, variable: str, remedy: str = _GIVE_WEIGHTS) -> Iterator[None]:
    """The folder is tried first, so that its faults are not blamed on the network."""
    is_writable = False
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        is_writable = True
        yield
    except InputError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and (not is_writable or error.errno in _DISK_ERRORS):
            words = (
                f"The cache folder for downloaded models, '{folder}', cannot be used ({error.strerror}). "
                f"Mend it, or set the environment variable {variable} to another."
            )
            raise InputError(words, "cache_unusable") from None
        words = f"The weights of {name} could not be downloaded: this computer is offline or the download was refused."
        raise InputError(f"{words} {remedy}", "download_failed", "model.weights") from None


def _bar(downloading: Downloading) -> type[tqdm]:
    """A progress bar for the libraries. It reports to `downloading` or, without one, draws on the terminal."""

    class Bar(tqdm):
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            kwargs.pop("name", None)
            self._arrived = kwargs.get("initial", 0)
            super().__init__(*args, **kwargs | {"disable": downloading is not None, "unit": "B", "unit_scale": True})

        def __bool__(self) -> bool:
            return True  # pooch tests it before it knows the total

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            self._arrived += n or 0
            if downloading and self.total:
                downloading(min(1.0, self._arrived / self.total))

    return Bar
