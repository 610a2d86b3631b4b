"""semcont study"""

import sys
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from semcont.cli.terminal import request_from, say
from semcont.engine.progress import to_the_end
from semcont.questions.study import saved
from semcont.questions.study.plan import StudyRequest, plan
from semcont.questions.study.ranking import rank
from semcont.questions.study.results import Results
from semcont.questions.study.running import Study, input_files
from semcont.report.study import words
from semcont.report.study.exported import exported
from semcont.report.study.page import report


def main(args: Namespace) -> None:
    variations = (args.variation or "").replace(",", " ").split()
    planned, folder = plan(request_from(args, StudyRequest, variations=variations)), Path(args.out).expanduser()
    saved.output(folder, args.export).check(input_files(planned))
    study = Study(planned, folder, args.device, not args.no_cache, args.scheduler)
    carry_out(study)
    tell(study, study.save(report, exported if args.export else None))
    say(f"Saved in {folder}")


def carry_out(study: Study) -> None:
    try:
        with closing(study.steps()) as steps:
            to_the_end(steps)
    except KeyboardInterrupt:
        say("\nFinished series are kept. The same command picks up from here.", sys.stderr)
        raise


def tell(study: Study, results: Results) -> None:
    if study.resumed:
        say(f"Note: {study.resumed} series were already finished, and were not run again.", sys.stderr)
    for note in words.notes(results):
        say(f"Note: {note}", sys.stderr)
    for entry in results.failed:
        say(f"Left out {entry.name}: {entry.error}", sys.stderr)
    left_out = f" {len(results.failed)} series could not be run." if results.failed else ""
    say(f"\n{words.headline(results)}.{left_out}")
    if results.cases():
        say(words.positive(results))
    for group in results.groups():
        say(f"\n{words.as_text(results, group, rank(results, group, [results.lead])[results.lead])}")
    say("")
