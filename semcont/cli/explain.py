"""semcont explain"""

import sys
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from semcont.cli.terminal import flags, parse_settings, say
from semcont.engine.progress import to_the_end
from semcont.questions.explain import saved
from semcont.questions.explain.question import question
from semcont.questions.explain.record import Gallery, Home
from semcont.questions.explain.request import ExplainRequest, request_from
from semcont.questions.explain.running import Explaining
from semcont.report.gallery import words
from semcont.report.gallery.overlays import draw
from semcont.report.gallery.page import pages

_NAMED = 10  # inputs whose maps failed


def main(args: Namespace) -> None:
    given = flags(args, ExplainRequest) | {"settings": parse_settings(args.set)}
    asked = question(request_from(args.saved, not args.no_check, args.runner_up, **given))
    folder = Path(args.out).expanduser()
    work = Explaining(asked, Home(folder), draw, args.device, not args.no_cache, args.scheduler)
    gallery = carry_out(work, folder)
    _tell(gallery)
    if args.saved and not (args.runner_up or args.explainers) and any(one.trusted is False for one in gallery):
        say("To try the runner-up on those, add --runner-up.")
    say(f"Saved in {folder}. Open report.html there.")


def carry_out(work: Explaining, folder: Path) -> Gallery:
    """What is finished is saved, even after Ctrl-C."""
    try:
        with closing(work.steps()) as steps:
            to_the_end(steps)
    except KeyboardInterrupt:
        if work.has_begun and (so_far := work.gallery()):
            saved.save(so_far, folder, pages)
            say(f"\n{len(so_far):,} are done, and saved. The same command goes on from here.", sys.stderr)
        raise
    resumed, gallery = work.resumed, work.gallery()
    saved.save(gallery, folder, pages)
    if resumed:
        say(f"Note: {resumed:,} were already finished, and were not run again.", sys.stderr)
    for note in gallery.about.notes:
        say(f"Note: {note}", sys.stderr)
    for name, why in gallery.left_out.items():
        say(f"Left out {name}: {why}", sys.stderr)
    return gallery


def _tell(gallery: Gallery) -> None:
    say(f"\n{words.headline(gallery)}. {words.outcome(gallery)}")
    for average in (one for one in gallery.averages if one.finding):
        say(f"{average.label}: {average.finding}")
    failed = [one.name for one in gallery if one.trusted is False]
    if failed:
        more = f"\n  and {len(failed) - _NAMED:,} more, in {saved.TABLE}" if failed[_NAMED:] else ""
        say("Marked as failed:\n  " + "\n  ".join(failed[:_NAMED]) + more)
