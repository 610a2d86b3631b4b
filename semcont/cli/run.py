"""semcont run"""

import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from semcont.cli.terminal import parse_settings, say
from semcont.core.errors import InputError, Note
from semcont.engine.planning import Experiment
from semcont.engine.running import run
from semcont.engine.scoring import score
from semcont.report import style, summary, tables, verdicts
from semcont.report.saving import save
from semcont.storage import saved
from semcont.storage.record import Repeatable, read_record, to_repeat

_FIELDS = ("model", "image", "variation", "steps", "series", "labels", "explainers", "target", "seed", "preset")
_CHANGED = {
    "model": Note("The saved run was made with another model.", "other_model"),
    "frames": Note("The saved run was made with other frames.", "other_frames"),
}


def main(args: Namespace) -> None:
    given = {name: getattr(args, name) for name in _FIELDS if getattr(args, name) is not None}
    if args.saved:
        if given or args.set:
            flag = next(iter(given), "set")
            raise InputError(
                f"A saved run is repeated as it was. Leave out --{flag}, or edit a copy of run.json.", "bad_flag"
            )
        experiment, before = to_repeat(args.saved), read_record(args.saved, Repeatable).fingerprints
    elif args.model is None:
        raise InputError("Give --model, or a run.json to repeat. `semcont list` shows the bundled models.", "bad_flag")
    else:
        experiment, before = Experiment(**given, settings=parse_settings(args.set)), {}
    folder = Path(args.out).expanduser()
    saved.output(folder).check(saved.inputs(vars(experiment)))

    trace = run(experiment, device=args.device, cache=not args.no_cache, progress=True)
    if not trace.maps:
        raise InputError(" ".join(trace.failures.values()) + " Choose another explainer or model.", "no_maps")
    notes = [_CHANGED[part] for part in _CHANGED if part in before and before[part] != trace.fingerprints[part]]
    trace = replace(trace, warnings=[*trace.warnings, *notes])
    save(trace, folder)

    for message in [*trace.failures.values(), *trace.warnings]:
        say(f"Note: {message}", sys.stderr)
    scores = score(trace)
    driver = scores.model.driver
    say(f"\n{summary.headline(trace.experiment)}, on {trace.device.upper()}.\n{summary.prediction(trace)}\n")
    say(f"Correlation of each explanation's distance from the reference's with {style.DRIVERS[driver]}:")
    say(f"{tables.as_text(scores, driver)}\n\n{verdicts.as_text(scores)}\n\nSaved in {folder}")
