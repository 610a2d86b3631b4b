"""The commit that a hub model's name stands for: today's if the hub answers, or else the last that is on disk."""

from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from semcont.core.errors import InputError
from semcont.core.extras import need
from semcont.models.hubs.names import architecture, is_architecture, is_commit, is_hub, is_revision, name_and_revision
from semcont.models.hubs.timm_configs import timm_repository


def pinned(source: Any, revision: str | None) -> tuple[Any, str | None]:
    """NAME@COMMIT and the commit, or `source` and None if its weights are not on the hub.

    `revision`, such as the commit of a saved run, goes before a branch or tag in the name.
    """
    if not (isinstance(source, str) and is_hub(source)):
        return source, None
    name, in_name = name_and_revision(source)
    if not (repository := _repository(name)):
        return source, None
    if is_commit(in_name) and revision not in (None, in_name):
        words = f"The model's name says commit {in_name}, and model.revision says '{revision}'. Leave one out."
        raise InputError(words, "two_revisions", "model.revision")
    wanted = revision or in_name or "main"
    if not is_revision(wanted):
        raise InputError(f"'{wanted}' is no branch, tag or commit.", "no_such_revision", "model.revision")
    commit = wanted if is_commit(wanted) else _resolved(repository, wanted)
    return f"{name}@{commit}", commit


def _repository(name: str) -> str | None:
    if not is_architecture(name):
        need("transformers", "hf", f"{name} is a transformers model")  # before the hub is asked in vain
        return name[len("hf:") :]
    library, own_name = architecture(name)
    return timm_repository(own_name) if library == "timm" else None


def _resolved(repository: str, revision: str) -> str:
    from semcont.models.hubs.downloads import asking_hub, has_weights

    try:
        commit = _on_hub(repository, revision)
    except Exception:
        for known in _known(repository, revision):
            if has_weights(repository, known):
                return known
        with asking_hub(repository, revision):  # it words the cause
            raise
    with suppress(OSError):  # a cache that can only be read still serves
        _seen(repository, revision).mkdir(parents=True, exist_ok=True)
        (_seen(repository, revision) / commit).touch()
    return commit


def _on_hub(repository: str, revision: str) -> str:
    from huggingface_hub import constants, errors

    from semcont.models.hubs.downloads import commit_of

    try:
        commit = commit_of(repository, "config.json", revision)
    except errors.RemoteEntryNotFoundError as answer:
        commit = answer.response.headers.get(constants.HUGGINGFACE_HEADER_X_REPO_COMMIT)
    if commit is None or not is_commit(commit):  # such as a hotel's login page
        raise ConnectionError
    return commit


def _folder(repository: str) -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE) / f"models--{repository.replace('/', '--')}"


def _seen(repository: str, revision: str) -> Path:
    """Holds an empty file for each commit that the revision has stood for.

    The library's own `refs` holds only one, so an update that breaks off would lose the weights that are whole.
    """
    return _folder(repository) / ".semcont" / quote(revision, safe="")


def _known(repository: str, revision: str) -> list[str]:
    """The last seen first, also where another program downloaded it."""
    when = {}
    with suppress(OSError):
        when = {file.name: file.stat().st_mtime for file in _seen(repository, revision).iterdir()}
    with suppress(OSError):
        reference = _folder(repository) / "refs" / revision
        commit = reference.read_text().strip()
        when[commit] = max(when.get(commit, 0), reference.stat().st_mtime)
    return sorted(when, key=when.__getitem__, reverse=True)
