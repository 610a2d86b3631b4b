"""The public `semcont.study`."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from semcont.core.errors import InputError
from semcont.core.folders import absolute
from semcont.engine.progress import to_the_end
from semcont.engine.requests import request_of
from semcont.questions.study import saved
from semcont.questions.study.plan import StudyRequest, plan
from semcont.questions.study.running import Study, input_files
from semcont.questions.study.summary import StudyResults
from semcont.report.study.exported import exported
from semcont.report.study.page import report


def study(
    *,
    model: Any,
    variation: str | Sequence[str] | None = None,
    series: str | os.PathLike | Sequence[str | os.PathLike] | None = None,
    explainers: Any = None,
    steps: int | None = None,
    labels: Any = None,
    like: Any = None,
    truth: str | os.PathLike | None = None,
    target: int | str | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    preset: str | None = None,
    out: str | os.PathLike | None = None,
    export: bool = False,
    device: str = "auto",
    cache: bool = True,
    scheduler: str | None = None,
    progress: bool = False,
    **inputs: Any,
) -> StudyResults:
    """Rank explainers over many series: `inputs` (images=, texts= or sounds=) and a variation, or ready-made `series`.

    With `out` it writes the files of `semcont study` there, and the same call goes on where it was stopped.
    With a Dask `scheduler`'s address, its workers run the series.
    """
    if export and out is None:
        raise InputError("There is no folder to export to. Give out= too.", "bad_flag")
    request = request_of(
        StudyRequest,
        model=model,
        variations=variation.replace(",", " ").split() if isinstance(variation, str) else variation,
        series=None if series is None else _paths(series),
        explainers=explainers,
        steps=steps,
        labels=labels,
        like=like,
        truth=truth and os.fspath(truth),
        target=target,
        seed=seed,
        settings=settings or {},
        preset=preset,
        **inputs,
    )
    planned = plan(request)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out).expanduser()
        saved.output(folder, export).check(input_files(planned))
        running = Study(planned, folder, device, cache, scheduler)
        with closing(running.steps()) as work:
            to_the_end(work, bar=progress)
        return running.save(None if out is None else report, exported if export else None)


def _paths(series: Any) -> str | list[str]:
    if isinstance(series, str | os.PathLike):
        return os.fspath(series)
    if not (isinstance(series, Sequence) and all(isinstance(one, str | os.PathLike) for one in series)):
        raise InputError("A study's series are a folder, or a list of paths. Save each one as an .npz.", "no_input")
    return list(map(absolute, series))
