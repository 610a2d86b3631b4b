"""semcont choose"""

import sys
import textwrap
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from tqdm import tqdm

from semcont.cli.terminal import flags, parse_settings, request_from, say
from semcont.core.errors import count
from semcont.core.folders import FINISHED
from semcont.engine.progress import Progress, to_the_end
from semcont.questions.choose import saved
from semcont.questions.choose.choosing import Choice
from semcont.questions.choose.question import ChoiceRequest, question
from semcont.questions.choose.record import Answer
from semcont.report.answer import ranking
from semcont.report.answer.prose import reasons, varied
from semcont.report.saving import save_answer
from semcont.store.output import check_writable
from semcont.store.record import record_path

NOT_TRUSTED = 3  # the exit status
_NEWS_EVERY = 20  # seconds


def main(args: Namespace) -> int:
    request, before = _request(args)
    asked, folder = question(request), Path(args.out).expanduser()
    saved.output(folder, args.export).check(asked.files())
    check_writable(folder / FINISHED)
    save = partial(save_answer, folder=folder)
    choice = Choice(asked, folder, args.device, not args.no_cache, args.scheduler, repeat=before, save=save)
    try:
        with closing(choice.steps()) as steps:
            to_the_end(_with_news(steps))
    except KeyboardInterrupt:
        # Before the kept trials are all read, an earlier answer in the folder is the better one.
        if choice.answer and (choice.answer.trials or not (folder / saved.RECORD).exists()):
            save(choice.answer, export=args.export)
            _tell(choice.answer, folder)
            say("The same command goes on from here.", sys.stderr)
        raise
    assert choice.answer
    save(choice.answer, export=args.export)
    if choice.resumed:
        say(f"Note: went on from {count(choice.resumed, 'finished trial')}.", sys.stderr)
    _tell(choice.answer, folder)
    return _status(choice.answer)


def _request(args: Namespace) -> tuple[ChoiceRequest, Answer | None]:
    if not args.saved:
        return request_from(args, ChoiceRequest, variations=(args.variation or "").replace(",", " ").split()), None
    given = flags(args, ChoiceRequest) | parse_settings(args.set)
    path = record_path(args.saved, saved.RECORD)
    before = saved.read_record(path)
    args.saved_model = before.fingerprints.get("model")
    return saved.to_repeat(before, path.parent, given), before


def _with_news(steps: Iterator[Progress[Answer]]) -> Iterator[Progress[Answer]]:
    """The provisional answer: at once when another explainer wins, and else now and then."""
    told: Answer | None = None
    for step in steps:
        now = step.result
        if now.trials and step.share < 1 and (told is None or _is_news(now, told)):
            told = now
            with tqdm.external_write_mode(sys.stderr):
                say(_wrapped(f"Provisional, after {now.seconds:.0f} s. {now.sentence}"), sys.stderr)
                say(ranking.as_text(now), sys.stderr)
        yield step


def _is_news(now: Answer, told: Answer) -> bool:
    if now.use != told.use:
        return True
    return not told.firm and now.trials > told.trials and now.seconds > told.seconds + _NEWS_EVERY


def _wrapped(text: str) -> str:
    """Only for a terminal, so that a program finds each statement on one line."""
    return textwrap.fill(text, 100, subsequent_indent="  ") if sys.stdout.isatty() else text


def _tell(answer: Answer, folder: Path) -> None:
    for note in answer.notes:
        say(f"Note: {note}", sys.stderr)
    for name, why in answer.left_out.items():
        say(f"Left out {name}: {why}", sys.stderr)
    say("")
    # The table says all there is of one that was not pursued.
    lines = [f"{titles}: {reason}" for _, titles, reason in reasons(answer, only_settled=True)]
    say(_wrapped(answer.sentence))
    if table := ranking.as_text(answer):
        say(f"\n{table}\n")
    for line in filter(None, [*lines, varied(answer)]):
        say(_wrapped(line))
    say(f"Saved in {folder}")


def _status(answer: Answer) -> int:
    required = answer.explainers.get(answer.request.require or "")
    if required is None or required.trusted_as_given:
        return 0
    why = f"trusted only with other settings. {required.remedy}" if required.trusted else required.reason
    say(f"semcont: {required.title} is required, and is {why}", sys.stderr)
    return NOT_TRUSTED
