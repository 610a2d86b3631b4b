"""The series that a study has finished, a file each, so that it can resume."""

import json
from pathlib import Path

from semcont.core.digests import key
from semcont.core.folders import FINISHED
from semcont.core.replacing import atomic, saving_to
from semcont.questions.study.outcome import Outcome


def keep(folder: Path, name: str, outcome: Outcome) -> None:
    sealed = outcome | {"checksum": key(name, outcome)}
    with saving_to(folder), atomic(folder / FINISHED / f"{name}.json") as file:
        file.write(json.dumps(sealed, allow_nan=False).encode())


def kept(folder: Path, name: str) -> Outcome | None:
    """None if it is missing or has changed in any way, and must be computed again."""
    try:
        outcome = json.loads((folder / FINISHED / f"{name}.json").read_bytes())
    except (OSError, ValueError, RecursionError):
        return None
    if isinstance(outcome, dict) and outcome.pop("checksum", None) == key(name, outcome):
        return outcome
    return None
