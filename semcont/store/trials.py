"""Finished trials, a file each, so that long work can go on after it was stopped."""

import json
from collections.abc import Iterable
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any

from semcont.core.digests import key
from semcont.core.errors import InputError
from semcont.core.explainer import Explainer
from semcont.core.folders import FINISHED
from semcont.core.model import Model
from semcont.core.replacing import atomic, saving_to
from semcont.core.request import Request
from semcont.engine.catalogue import version_of
from semcont.engine.input_files import Snapshot, is_file, setting_files
from semcont.engine.requests import given_in
from semcont.engine.trial import Outcome
from semcont.verdict.correlations import CORRELATIONS
from semcont.verdict.distances import DISTANCES

_VERSION = 7  # raise it when the same inputs give another outcome


class TrialStore:
    """An outcome is filed under all that went into it, so a changed file or setting never finds a stale one."""

    def __init__(self, folder: Path | None, options: Request, model: Model) -> None:
        """`options` are what all its trials share. Without a `folder`, nothing is kept."""
        self._folder = folder
        self._setting_files = {name: Snapshot.of_path(path) for name, path in setting_files(options.settings).items()}
        self._shared = key(
            given_in(replace(options, model=None, labels=None, like=None, explainers=(), settings={})),
            {name: str(value) for name, value in options.settings.items() if not is_file(value)},
            {name: snapshot.content for name, snapshot in self._setting_files.items()},
            [model.identity, model.labels],
            [metadata.version("semcont"), _VERSION, list(DISTANCES), list(CORRELATIONS)],
        )

    def key(self, source: Snapshot, explainers: Iterable[Explainer], *more: Any) -> str:
        """`more` is whatever else decides the trial, such as its variation."""
        methods = [(one.name, one.flat(), version_of(one)) for one in explainers]
        return key(self._shared, source.content, methods, more)[:32]

    def get(self, name: str) -> Outcome | None:
        return read_trial(self._folder, name) if self._folder else None

    def put(self, name: str, outcome: Outcome, source: Snapshot) -> bool:
        """Returns False, and keeps nothing, if its input has changed since the snapshot."""
        for snapshot in self._setting_files.values():
            if snapshot.has_changed():
                raise InputError(f"'{snapshot.path}' changed while the trials ran. Run them again.", "input_changed")
        if source.has_changed():
            return False
        # A failed one may have been short of memory, so it gets another try next time.
        if self._folder and "error" not in outcome:
            self._write(self._folder, name, outcome)
        return True

    def _write(self, folder: Path, name: str, outcome: Outcome) -> None:
        write_trial(folder, name, outcome)


def write_trial(folder: Path, name: str, outcome: Outcome) -> None:
    sealed = outcome | {"checksum": key(name, outcome)}
    with saving_to(folder), atomic(folder / FINISHED / f"{name}.json") as file:
        file.write(json.dumps(sealed, allow_nan=False).encode())


def read_trial(folder: Path, name: str) -> Outcome | None:
    """None if it is missing or has changed in any way, and must be computed again."""
    try:
        outcome = json.loads((folder / FINISHED / f"{name}.json").read_bytes())
    except (OSError, ValueError, RecursionError):
        return None
    return outcome if isinstance(outcome, dict) and outcome.pop("checksum", None) == key(name, outcome) else None
