"""The public `semcont.compare`."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from semcont.api.saved import load
from semcont.core.errors import InputError
from semcont.engine.progress import to_the_end
from semcont.engine.requests import input_fields
from semcont.questions.choose import question as choosing
from semcont.questions.choose import saved as answers
from semcont.questions.choose.choosing import Choice
from semcont.questions.choose.record import Answer
from semcont.questions.compare import saved
from semcont.questions.compare.comparing import comparison
from semcont.questions.compare.record import Comparison
from semcont.questions.compare.request import compare_request
from semcont.questions.compare.running import compare_models
from semcont.questions.explain import saved as galleries
from semcont.questions.explain.question import Question
from semcont.questions.explain.record import Gallery, Home
from semcont.questions.explain.request import ExplainRequest, opened
from semcont.questions.explain.running import Explaining
from semcont.report.comparison.page import pages
from semcont.report.gallery.overlays import draw
from semcont.report.gallery.page import pages as gallery_pages
from semcont.report.saving import save_answer

_USAGE = "Give two models and your inputs; or an answer, the new model and your inputs; or two saved results alone."


@dataclass(frozen=True)
class Work:
    """How the long steps are run. The command tells more on the way."""

    device: str
    cache: bool
    scheduler: str | None
    progress: bool = True
    is_kept: bool = True

    def choose(self, asked: choosing.Question, folder: Path) -> Answer:
        answers.output(folder).check(asked.files())
        with closing(Choice(asked, folder, self.device, self.cache, self.scheduler).steps()) as steps:
            answer = to_the_end(steps, bar=self.progress)
        if self.is_kept:
            save_answer(answer, folder)
        return answer

    def explain(self, asked: Question, folder: Path) -> Gallery:
        return self.carry_out(
            Explaining(asked, Home(folder.absolute()), draw, self.device, self.cache, self.scheduler), folder
        )

    def carry_out(self, work: Explaining, folder: Path) -> Gallery:
        to_the_end(work.steps(), bar=self.progress)
        gallery = work.gallery()
        if self.is_kept:
            galleries.save(gallery, folder, gallery_pages)
        return gallery


def compare(
    *results: Any,
    model: Any = None,
    models: Sequence[Any] | None = None,
    explainers: Any = None,
    target: int | str | None = None,
    settings: Mapping[str, Any] | None = None,
    labels: Any = None,
    seed: int | None = None,
    check: bool = True,
    seconds: float | None = None,
    out: str | os.PathLike | None = None,
    device: str = "auto",
    cache: bool = True,
    scheduler: str | None = None,
    progress: bool = False,
    **inputs: Any,
) -> Comparison:
    """What changed between two `models` on `inputs` (images=, texts= or sounds=), or between two `results`.

    With one result, an answer of `choose`, give only the new `model`. A result may be named by its folder.
    A key of `settings` that begins with `before:` or `after:` is for one model, as are `labels` under those keys.
    With `out`, the files of `semcont compare` are written there, and the same call goes on after a stop.
    """
    if unknown := inputs.keys() - input_fields(ExplainRequest).values():
        raise TypeError(f"compare() got an unexpected keyword argument '{min(unknown)}'")
    given = [one for some in (models, model) if some is not None for one in _several(some)]
    named = {"explainers": explainers, "target": target, "settings": settings, "labels": labels, "seed": seed}
    arguments = {**named, "seconds": seconds, "check": None if check else False, **inputs}
    work = Work(device, cache, scheduler, progress, is_kept=out is not None)
    if out is not None:
        return compared(results, given, arguments, Path(out).expanduser(), work)
    with tempfile.TemporaryDirectory(prefix="semcont-") as folder:
        return compared(results, given, arguments, Path(folder), work)


def _several(models: Any) -> Sequence[Any]:
    return models if isinstance(models, list | tuple) else [models]


def compared(
    results: Sequence[Any], models: Sequence[Any], arguments: Mapping[str, Any], folder: Path, work: Work
) -> Comparison:
    """Any of the `arguments` may be None."""
    given = {name: value for name, value in arguments.items() if value is not None}
    if len(results) == 2 and not (models or given):
        found = _of_results(results, folder)
    elif models and not results[1:]:
        request = compare_request(_answer(results[0]) if results else None, models, **given)
        found = compare_models(request, folder, work, work.device)
    else:
        raise InputError(_USAGE, "bad_flag")
    if work.is_kept:
        saved.save(found, folder, pages)
    return found


def _of_results(results: Sequence[Any], folder: Path) -> Comparison:
    saved.output(folder).check()
    before, after = (load(one) if isinstance(one, str | os.PathLike) else one for one in results)
    return comparison(before, after)


def _answer(given: Any) -> Answer:
    if isinstance(given, str | os.PathLike):
        return opened(given)
    if not isinstance(given, Answer):
        raise InputError(_USAGE, "no_answer")
    return given
