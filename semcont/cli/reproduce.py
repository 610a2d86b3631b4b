"""semcont reproduce"""

import shlex
import shutil
import sys
import tempfile
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from semcont.cli.run import explain
from semcont.cli.study import carry_out, tell
from semcont.cli.terminal import parse_settings, say
from semcont.core.errors import InputError
from semcont.core.replacing import saving_to
from semcont.core.request import Request
from semcont.engine.planning import plan
from semcont.engine.requests import named_files, runnable
from semcont.paper import experiments, figures
from semcont.paper.figures import Figure
from semcont.paper.published import FACES, SHAPES
from semcont.questions.study import saved as saved_study
from semcont.questions.study.ranking import rank
from semcont.questions.study.results import Group
from semcont.questions.study.running import Study, input_files
from semcont.report.page import report as run_report
from semcont.report.paper import comparison, drawing, tables
from semcont.report.paper.page import report
from semcont.report.study import tables as study_tables
from semcont.report.study.page import report as study_report
from semcont.report.tabular import Table
from semcont.store import saved, spreadsheets
from semcont.store.output import IsOurs, Output, arrays_named, page_with, table_of

_FIELDS = ("model", "steps", "explainers", "seed")


def main(args: Namespace) -> None:
    options = {name: getattr(args, name) for name in _FIELDS if getattr(args, name) is not None}
    folder = Path(args.out).expanduser()
    output = Output(folder, f"`reproduce {args.name}`", _files(args.name))
    reproduce = _shapes if args.name == "shapes" else _faces
    # Made aside, so that the folder is not locked for minutes, and then replaced as one.
    with saving_to(folder), tempfile.TemporaryDirectory() as draft:
        reproduce(args, options | {"settings": parse_settings(args.set)}, output, Path(draft))
        with output.replacing() as staged:
            shutil.copytree(draft, staged, dirs_exist_ok=True)
    say(f"Saved in {folder}")


def _run_folder(name: str, setting: str) -> str:
    return f"runs/{name.replace(' ', '-')}-{setting}"


def _files(experiment: str) -> dict[str, IsOurs]:
    files = {figures.FILE: arrays_named("record", "0.log_odds"), "comparison.csv": table_of(comparison.COLUMNS)}
    page = page_with(f"Made by: semcont reproduce {experiment}")
    if experiment == "shapes":
        files["report.html"] = page
        runs = [_run_folder(name, setting) for name in SHAPES for setting in figures.SETTINGS]
    else:
        files |= saved_study.FILES | {"paper.html": page}
        runs = [_run_folder(name, "defaults") for name in FACES]
    for folder in runs:
        files |= {f"{folder}/{name}": is_ours for name, is_ours in saved.FILES.items()}
    return files


def _shapes(args: Namespace, options: dict[str, Any], output: Output, folder: Path) -> None:
    if args.scheduler:
        raise InputError(
            "The shapes are six runs on this machine. Leave out --scheduler, which is for the faces.", "bad_flag"
        )
    data = Path(args.data).expanduser() if args.data else None
    wanted = list(experiments.shapes(data, **options))
    for _, _, request in wanted:
        output.check(named_files(runnable(request)))
    made = [_figure(*one, args, folder) for one in wanted]
    source = "the authors' series" if data else "series that semcont draws, not the authors'"
    model = args.model or ("the authors'" if data else "semcont's own")
    about = f"These values are from {source}. The model is {_without_folder(model)}."
    _save(args, folder, made, "report.html", [about])
    say(f"\n{about}\n{comparison.RULE}\n! marks a value that does not; - means p >= 0.05.")
    for same in figures.by_series(made):
        say(f"\nFigure {same[0].published.figure}: {same[0].published.title}\n{tables.as_text(same)}")
        say("\n".join(map(comparison.findings, same)))
    say("")


def _faces(args: Namespace, options: dict[str, Any], output: Output, folder: Path) -> None:
    if args.data:
        raise InputError(
            "The authors' faces are not public. Leave out --data, or give your own to `semcont study`.", "bad_flag"
        )
    study = Study(experiments.faces(**options), output.folder, args.device, not args.no_cache, args.scheduler)
    output.check(input_files(study.plan))
    carry_out(study)
    results = study.write(folder, study_report)
    tell(study, results)
    examples = experiments.examples(results)
    made = [_figure(case, "defaults", results.request(entry), args, folder) for case, entry in examples.items()]
    ranking = rank(results, Group(), [results.lead])[results.lead]
    sentences = ["These faces are drawn by semcont; the authors' are not public."]
    sentences += comparison.ranking_findings(ranking)
    _save(args, folder, made, "paper.html", sentences, study_tables.standings(ranking))
    say("\n".join(["", *sentences, ""]))


def _figure(name: str, setting: str, request: Request, args: Namespace, folder: Path) -> Figure:
    say(f"{name.capitalize()}, {figures.SETTINGS[setting].lower()}", sys.stderr)
    # The examples of a study on a cluster are drawn here, where its device may be missing.
    trace = explain(plan(request), "auto" if args.scheduler else args.device, not args.no_cache)
    for message in trace.failures.values():
        say(f"Note: {message}", sys.stderr)
    home = folder / _run_folder(name, setting)
    saved.write(trace, saved.texts(trace, run_report, folder=home), home)
    return drawing.figure_of(name, setting, request, trace)


def _without_folder(value: str) -> str:
    return Path(value).name if Path(value).is_absolute() else value


def _command(args: Namespace) -> str:
    words = ["semcont", "reproduce", args.name]
    for name in ("data", *_FIELDS):
        if getattr(args, name) is not None:
            words += [f"--{name}", _without_folder(str(getattr(args, name)))]
    for key, value in parse_settings(args.set).items():
        words += ["--set", f"{key}={_without_folder(value)}"]
    return shlex.join([*words, "--out", "out"])


def _save(
    args: Namespace, folder: Path, made: Sequence[Figure], page: str, intro: list[str], ranking: Table | None = None
) -> None:
    command = _command(args)
    figures.save(folder, made, command)
    with spreadsheets.table(folder / "comparison.csv", comparison.COLUMNS) as writer:
        writer.writerows(comparison.rows(made))
    text = report(f"The paper's {args.name}", intro, command, ranking, made)
    (folder / page).write_bytes(text.encode(errors="replace"))
