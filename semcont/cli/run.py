"""semcont run"""

import sys
import textwrap
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from tqdm import tqdm

from semcont.cli.terminal import flags, parse_settings, request_from, say
from semcont.core.errors import InputError, Note
from semcont.core.request import Request
from semcont.core.trace import Trace
from semcont.engine.planning import Plan, plan
from semcont.engine.progress import Progress, to_the_end
from semcont.engine.requests import named_files
from semcont.engine.running import provisional, stream
from semcont.engine.scoring import measuring, scored, verdicts_of
from semcont.report import style, summary, tables, verdicts
from semcont.report.saving import save_run
from semcont.store import saved
from semcont.store.migrations import differences
from semcont.store.record import Repeatable, read_record, to_repeat

_CHANGED = {
    "model": Note("The saved run was made with another model.", "other_model"),
    "frames": Note("The saved run was made with other frames.", "other_frames"),
}


def _with_first_verdicts(steps: Iterator[Progress[Trace]]) -> Iterator[Progress[Trace]]:
    """Once every explainer has rough maps, say how it looks."""
    for step in steps:
        if step.preview and provisional(step):
            found = verdicts_of(step.preview).items()
            labels = "; ".join(f"{style.title(name)}: {one.label}" for name, one in found)
            with tqdm.external_write_mode(sys.stderr):
                say(textwrap.fill(f"Provisional, from a few samples. {labels}.", 100), sys.stderr)
            yield from chain([step], steps)
            return
        yield step


def explain(planned: Plan, device: str, cache: bool) -> Trace:
    trace = to_the_end(_with_first_verdicts(stream(planned, device, cache)))
    if not trace.maps:
        raise InputError(" ".join(trace.failures.values()) + " Choose another explainer or model.", "no_maps")
    return trace


def main(args: Namespace) -> None:
    if args.saved:
        request = to_repeat(args.saved, flags(args) | parse_settings(args.set))
        record = read_record(args.saved, Repeatable)
        before, notes = record.fingerprints, differences(record.experiment.request())
        args.saved_model = before.get("model")
    elif args.model is None:
        raise InputError("Give --model, or a run.json to repeat. `semcont list` shows the bundled models.", "bad_flag")
    else:
        request, before, notes = request_from(args, Request), {}, []
    planned, folder = plan(request), Path(args.out).expanduser()
    saved.output(folder, args.export).check(named_files(planned.request))

    trace = explain(planned, args.device, not args.no_cache)
    notes += [_CHANGED[part] for part in _CHANGED if part in before and before[part] != trace.fingerprints[part]]
    trace = replace(trace, warnings=[*trace.warnings, *notes])
    result = scored(trace, to_the_end(measuring(trace)))
    save_run(trace, folder, args.export, result)

    for message in [*trace.failures.values(), *trace.warnings]:
        say(f"Note: {message}", sys.stderr)
    scores = result.scores
    driver = scores.model.driver
    say(f"\n{textwrap.fill(scores.answer.sentence, 100)}\n")
    say(f"{summary.headline(trace.request)}, on {trace.device.upper()}.\n{summary.prediction(trace)}\n")
    say(f"{verdicts.as_text(scores)}\n\n{scores.model.sentence}")
    say(f"Correlation of each explanation's distance from the reference's with {scores.terms.drivers[driver]}.")
    say("This is the paper's table. It does not enter the verdicts, since the controls can score high too.")
    say(f"{tables.as_text(scores, driver)}\n\nSaved in {folder}")
