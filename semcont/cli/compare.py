"""semcont compare"""

import sys
from argparse import Namespace
from pathlib import Path

from semcont.api.compare import Work, compared
from semcont.cli.explain import carry_out
from semcont.cli.terminal import flags, parse_settings, say
from semcont.core.errors import InputError
from semcont.questions.choose import question as choosing
from semcont.questions.choose.record import Answer
from semcont.questions.compare import saved
from semcont.questions.compare.record import Comparison
from semcont.questions.compare.request import SIDES
from semcont.questions.explain.record import Gallery
from semcont.questions.explain.request import ExplainRequest
from semcont.questions.explain.running import Explaining
from semcont.report.comparison import words
from semcont.report.comparison.table import table

_NAMED = 10  # inputs that changed


class _Telling(Work):
    def choose(self, asked: choosing.Question, folder: Path) -> Answer:
        say("Choosing an explainer for the first model. --explainers skips this.", sys.stderr)
        answer = super().choose(asked, folder)
        say(answer.sentence, sys.stderr)
        return answer

    def carry_out(self, work: Explaining, folder: Path) -> Gallery:
        say(f"Explaining into {folder}", sys.stderr)
        return carry_out(work, folder)


def main(args: Namespace) -> None:
    given = flags(args, ExplainRequest) | {"settings": parse_settings(args.set) or None, "seconds": args.seconds}
    given |= {"model": None, "labels": _labels(args.labels), "check": False if args.no_check else None}
    models, folder = args.model or (), Path(args.out).expanduser()
    found = compared(args.saved, models, given, folder, _Telling(args.device, not args.no_cache, args.scheduler))
    _tell(found)
    say(f"Saved in {folder}. Open report.html there.")


def _labels(files: list[str] | None) -> str | dict[str, str] | None:
    """One file is for both models and two are for one each, unless they say whose they are."""
    if not files:
        return None
    whose = {side: file.removeprefix(f"{side}:") for file in files for side in SIDES if file.startswith(f"{side}:")}
    if len(whose) == len(files):
        return whose
    if whose or files[2:]:
        raise InputError("Give --labels once for both models, twice for one each, or as after:FILE.", "bad_flag")
    return dict(zip(SIDES, files, strict=True)) if files[1:] else files[0]


def _tell(comparison: Comparison) -> None:
    for note in words.notes(comparison):
        say(f"Note: {note}", sys.stderr)
    say(f"\n{comparison.summary}\n{comparison.sentence}")
    if (figures := table(comparison)).rows:
        say(f"\n{figures.text()}\n")
    if changed := [one for one in comparison.changes if one.prediction_changed or one.map_changed]:
        lines = [words.in_a_line(comparison, one) for one in changed[:_NAMED]]
        lines += [f"and {len(changed) - _NAMED:,} more, in {saved.TABLE}"] if changed[_NAMED:] else []
        say("\n  ".join(["Most changed:", *lines]))
