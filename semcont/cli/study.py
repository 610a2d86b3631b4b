"""semcont study"""

import sys
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from tqdm import tqdm

from semcont.cli.terminal import parse_settings, say
from semcont.core.errors import InputError
from semcont.report.saving import study_report
from semcont.report.study import words
from semcont.study.plan import plan
from semcont.study.ranking import rank
from semcont.study.results import Results
from semcont.study.running import Study

_FIELDS = ("model", "images", "series", "truth", "steps", "labels", "explainers", "target", "seed", "preset")


def main(args: Namespace) -> None:
    if args.model is None:
        raise InputError("Give --model. `semcont list` shows the bundled models.", "bad_flag")
    given = {name: getattr(args, name) for name in _FIELDS if getattr(args, name) is not None}
    variations = (args.variation or "").replace(",", " ").split()
    folder = Path(args.out).expanduser()
    planned = plan(**given, variations=variations, settings=parse_settings(args.set))
    study = Study(planned, folder, args.device, not args.no_cache, args.scheduler)
    carry_out(study)
    tell(study, study.save(study_report()))
    say(f"Saved in {folder}")


def carry_out(study: Study) -> None:
    layout = "{desc:<44}{percentage:3.0f}%|{bar}| {elapsed}{postfix}"
    try:
        with closing(study.steps()) as steps:
            next(steps)  # mistakes surface here, before a bar is drawn
            with tqdm(total=1, bar_format=layout, mininterval=0.1 if sys.stderr.isatty() else 10, miniters=0) as bar:
                for progress in steps:
                    left = progress.seconds_left
                    bar.set_description_str(progress.doing, refresh=False)
                    bar.set_postfix_str(f"{tqdm.format_interval(left)} left" if left else "", refresh=False)
                    bar.update(progress.share - bar.n)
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
    say(f"\n{words.headline(results)}.{left_out}\n{words.measure_name(results.lead)}.")
    if results.cases():
        say(words.positive(results))
    for group in results.groups():
        say(f"\n{words.as_text(results, group, rank(results, group, [results.lead])[results.lead])}")
    say("")
