"""semcont run"""

import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from semcont.commands import check_writable, parse_settings, say
from semcont.errors import InputError
from semcont.experiment import Experiment
from semcont.report import saved, style, summary, tables, verdicts
from semcont.runner import run
from semcont.scoring import score

_FIELDS = ("model", "image", "variation", "steps", "series", "labels", "explainers", "target", "seed", "preset")


def main(args: Namespace) -> None:
    given = {name: getattr(args, name) for name in _FIELDS if getattr(args, name) is not None}
    if args.saved:
        if given or args.set:
            flag = next(iter(given), "set")
            raise InputError(f"A saved run is repeated as it was. Leave out --{flag}, or edit a copy of run.json.")
        experiment, before = (saved.to_repeat(args.saved), saved.read_record(args.saved).get("fingerprints", {}))
    elif args.model is None:
        raise InputError("Give --model, or a run.json to repeat. `semcont list` shows the bundled models.")
    else:
        experiment, before = Experiment(**given, settings=parse_settings(args.set)), {}
    folder = Path(args.out).expanduser()
    check_writable(folder)

    trace = run(experiment, device=args.device, cache=not args.no_cache, progress=True)
    if not trace.maps:
        raise InputError(" ".join(trace.failures.values()) + " Choose another explainer or model.")
    changed = [part for part, now in trace.fingerprints.items() if before.get(part, now) != now]
    notes = [
        f"The saved run was made with {'another model' if part == 'model' else 'other frames'}." for part in changed
    ]
    trace = replace(trace, warnings=[*trace.warnings, *notes])
    saved.save(trace, folder)

    for message in [*trace.failures.values(), *trace.warnings]:
        say(f"Note: {message}", sys.stderr)
    scores = score(trace)
    driver = scores.model.driver
    say(f"\n{summary.headline(trace.experiment)}, on {trace.device.upper()}.\n{summary.prediction(trace)}\n")
    say(f"Correlation of each explanation's distance from the reference's with {style.DRIVERS[driver]}:")
    say(f"{tables.as_text(scores, driver)}\n\n{verdicts.as_text(scores)}\n\nSaved in {folder}")
