"""The public `semcont.explain`."""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from semcont.core.errors import InputError
from semcont.core.folders import some
from semcont.engine.progress import to_the_end
from semcont.questions.choose.record import Answer
from semcont.questions.explain import saved
from semcont.questions.explain.question import question
from semcont.questions.explain.record import Gallery, Home
from semcont.questions.explain.request import request_from
from semcont.questions.explain.running import Explaining
from semcont.report.gallery.overlays import draw
from semcont.report.gallery.page import pages


def explain(
    answer: Answer | str | os.PathLike | None = None,
    *,
    model: Any = None,
    explainers: Any = None,
    target: int | str | None = None,
    against: int | str | None = None,
    settings: Mapping[str, Any] | None = None,
    labels: Any = None,
    like: Any = None,
    seed: int | None = None,
    check: bool = True,
    runner_up: bool = False,
    out: str | os.PathLike | None = None,
    device: str = "auto",
    cache: bool = True,
    scheduler: str | None = None,
    progress: bool = False,
    **inputs: Any,
) -> Gallery:
    """A list with a checked map for each of `inputs`: images=, texts= or sounds=.

    `answer` comes from `choose`, or is its folder; it gives the model, the winner and the settings.
    With `out`, the files of `semcont explain` are written there, and the same call goes on after a stop.
    """
    if not isinstance(answer, Answer | str | os.PathLike | None):
        raise InputError("The first argument is an answer, or its folder. Give a model as model=.", "no_answer")
    named = {"model": model, "explainers": explainers, "target": target, "against": against, "labels": labels}
    request = request_from(answer, check, runner_up, **named, like=like, seed=seed, settings=settings, **inputs)
    home = Home(None if out is None else Path(out).expanduser())
    work = Explaining(question(request), home, draw, device, cache, scheduler)
    to_the_end(work.steps(), bar=progress)
    gallery = work.gallery()
    if out is not None:
        saved.save(gallery, home.path, pages)
    if gallery.left_out:  # else a program would pair the list with its inputs, wrongly
        warnings.warn(f"Left out: {some(list(gallery.left_out))}. The result's left_out says why.", stacklevel=2)
    return gallery
