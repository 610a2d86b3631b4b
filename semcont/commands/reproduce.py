"""semcont reproduce"""

import shlex
import sys
from argparse import Namespace
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import Any

from semcont.commands import check_writable, parse_settings, say
from semcont.commands.study import carry_out
from semcont.errors import InputError
from semcont.experiment import Experiment
from semcont.paper import comparison, experiments, figures, tables
from semcont.paper.figures import Figure
from semcont.report import saved
from semcont.runner import run
from semcont.study import tables as study_tables
from semcont.study.ranking import rank
from semcont.study.results import Group
from semcont.study.saved import table

_FIELDS = ("model", "steps", "explainers", "seed")


def main(args: Namespace) -> None:
    options = {name: getattr(args, name) for name in _FIELDS if getattr(args, name) is not None}
    folder = Path(args.out).expanduser()
    check_writable(folder)
    (_shapes if args.name == "shapes" else _faces)(args, options | {"settings": parse_settings(args.set)}, folder)
    say(f"Saved in {folder}")


def _shapes(args: Namespace, options: dict[str, Any], folder: Path) -> None:
    if args.scheduler:
        raise InputError("The shapes are six runs on this machine. Leave out --scheduler, which is for the faces.")
    data = Path(args.data).expanduser() if args.data else None
    made = [_figure(*one, args, folder) for one in experiments.shapes(data, **options)]
    source = "the authors' series" if data else "series that semcont draws, not the authors'"
    model = args.model or ("the authors'" if data else "semcont's own")
    about = f"These values are from {source}. The model is {model}."
    _save(args, folder, made, "report.html", [about], "")
    say(f"\n{about}\n{comparison.RULE}\n! marks a value that does not; - means p >= 0.05.")
    for _, grouped in groupby(made, lambda figure: figure.name):
        same = list(grouped)
        say(f"\nFigure {same[0].published.figure}: {same[0].published.title}\n{tables.as_text(same)}")
        say("\n".join(map(comparison.findings, same)))
    say("")


def _faces(args: Namespace, options: dict[str, Any], folder: Path) -> None:
    if args.data:
        raise InputError("The authors' faces are not public. Leave out --data, or give your own to `semcont study`.")
    results = carry_out(experiments.faces(**options), folder, args)
    examples = experiments.examples(results)
    made = [_figure(case, "defaults", results.request(entry), args, folder) for case, entry in examples.items()]
    ranking = rank(results, Group(), [results.lead])[results.lead]
    sentences = ["These faces are drawn by semcont; the authors' are not public."]
    sentences += comparison.ranking_findings(ranking)
    _save(args, folder, made, "paper.html", sentences, study_tables.standings(ranking))
    say("\n".join(["", *sentences, ""]))


def _figure(name: str, setting: str, request: dict[str, Any], args: Namespace, folder: Path) -> Figure:
    experiment = Experiment(**request)
    say(f"{name.capitalize()}, {figures.SETTINGS[setting].lower()}", sys.stderr)
    # The examples of a study on a cluster are drawn here, where its device may be missing.
    trace = run(experiment, device="auto" if args.scheduler else args.device, cache=not args.no_cache, progress=True)
    if not trace.maps:
        raise InputError(" ".join(trace.failures.values()) + " Choose another explainer or model.")
    for message in trace.failures.values():
        say(f"Note: {message}", sys.stderr)
    saved.save(trace, folder / "runs" / f"{name.replace(' ', '-')}-{setting}")
    return figures.figure_of(name, setting, request, trace)


def _save(args: Namespace, folder: Path, made: Sequence[Figure], page: str, opening: list[str], html: str) -> None:
    given = [(name, getattr(args, name)) for name in ("data", *_FIELDS)] + [("set", pair) for pair in args.set or ()]
    flags = [word for name, value in given if value is not None for word in (f"--{name}", str(value))]
    command = shlex.join(["semcont", "reproduce", args.name, *flags, "--out", "out"])
    figures.save(folder, made, command)
    with table(folder / "comparison.csv", comparison.COLUMNS) as writer:
        writer.writerows(comparison.rows(made))
    if find_spec("plotly"):
        from semcont.paper.page import report
        from semcont.report.document import paragraphs

        text = report(f"The paper's {args.name}", [paragraphs([*opening, f"Made by: {command}"]), html], made)
        saved.write({page: text.encode(errors="replace")}, folder)
