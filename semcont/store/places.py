"""Where the dashboard's files lie. Whoever knows the id of a run or a study may open it, so ids cannot be guessed."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, get_args

from semcont.core.digests import key
from semcont.core.errors import InputError
from semcont.core.paths import data_dir
from semcont.core.replacing import replacing

# A question is a further one on an input of a gallery. It is listed nowhere, and goes when the gallery does.
Kind = Literal["run", "study", "answer", "gallery", "question"]
KINDS: tuple[Kind, ...] = get_args(Kind)
PLURAL = {"run": "runs", "study": "studies", "answer": "answers", "gallery": "galleries", "question": "questions"}
RESULTS = ("trace.npz", "run.json")


def name_of(*parts: Any) -> str:
    return key(*parts)[:32]


def folder(run: str, kind: Kind = "run") -> Path:
    if not re.fullmatch("[0-9a-f]{32}", run):
        raise InputError(f"This link names no {kind}. Check that it was copied whole.", "bad_link")
    return data_dir() / PLURAL[kind] / run


def questions_on(work: Path) -> list[Path]:
    """The folders of those that anyone has asked. An empty file in the work's own folder stands for each."""
    return [folder(mark.name, "question") for mark in (work / PLURAL["question"]).glob("[0-9a-f]" * 32)]


def index(visitor: str, kind: Kind = "run") -> Path:
    """The folder with a file for each of her works of this kind. The file holds the title she gave it, if any."""
    return data_dir() / "visitors" / name_of(visitor) / ("" if kind == "run" else PLURAL[kind])


def drafts(visitor: str) -> Path:
    """What she has filled in or uploaded, and not yet run."""
    return index(visitor) / "work-in-hand"


def uploads(visitor: str) -> Path:
    return data_dir() / "uploads" / name_of(visitor)


def keep(files: Mapping[str, bytes], home: Path) -> None:
    with replacing(home) as staged:
        for name, content in files.items():
            (staged / name).write_bytes(content)
