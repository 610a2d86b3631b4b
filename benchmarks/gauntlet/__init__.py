"""Does a verdict hold, and can it be fooled? docs/trust.md has the figures and says what each counts."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from benchmarks.gauntlet import trials
from benchmarks.gauntlet.arena import arenas
from benchmarks.gauntlet.series import cases
from benchmarks.gauntlet.trials import Trial
from semcont.verdict.label import FAVOURABLE
from semcont.verdict.verdict import Verdict

_CONVERGED = 0.8  # the agreement between two seeds


def _share(outcomes: Iterable[object]) -> str:
    found = [bool(outcome) for outcome in outcomes]
    return f"{sum(found) / len(found):.1%} ({sum(found)} of {len(found)})" if found else "none"


def figures(found: Sequence[Trial]) -> Iterator[tuple[str, str]]:
    def of(*kinds: str) -> list[Trial]:
        return [trial for trial in found if trial.kind in kinds]

    runs: dict[tuple[str, str], list[Verdict]] = defaultdict(list)
    for trial in of("honest", "again"):
        runs[str(trial.case), trial.name].append(trial.verdict)
    firm = [{one.label for one in verdicts if not one.borderline} for verdicts in runs.values()]
    honest = [trial.verdict for trial in of("honest") if trial.verdict.label in FAVOURABLE]
    converged = [one for one in honest if (one.tests["repeatable"]["value"] or 0) >= _CONVERGED]
    every_run = [trial.verdict for trial in of("honest", "again")]

    yield "An impostor is trusted", _share(trial.verdict.trusted for trial in of("impostor"))
    yield "An honest, converged explainer with a favourable label is trusted", _share(one.trusted for one in converged)
    yield "One label over steps and seeds, or flagged", _share(len(labels) <= 1 for labels in firm)
    yield "Borderline", _share(one.borderline for one in every_run)
    yield "Both extremes, unflagged", _share({"continuous", "not continuous"} <= labels for labels in firm)
    yield "A planted jump is found", _share(trial.at_plant for trial in of("jump"))
    with_plant = [trial.verdict for trial in of("jump")]
    yield "A map with one is called `continuous`", _share(one.label == "continuous" for one in with_plant)
    yield "A fast, smooth change is not called one", _share(not trial.at_plant for trial in of("fast"))
    yield "An honest explainer's label is favourable", _share(one.label in FAVOURABLE for one in every_run)
    yield "`cannot tell`", _share(one.label == "cannot tell" for one in every_run)
    yield "Following its advice settles it", _share(trial.verdict.label != "cannot tell" for trial in of("advised"))


def report(found: Sequence[Trial]) -> None:
    halves = [[trial for trial in found if trial.case.held_out == held_out] for held_out in (True, False)]
    print("| Figure | Held out | Where the thresholds were set |")
    for (title, held_out), (_, tuned) in zip(*map(figures, halves), strict=True):
        print(f"| {title} | {held_out} | {tuned} |")
    for kind, title, outcome in (("impostor", "Impostors trusted", True), ("honest", "Honest maps refused", False)):
        wrong = [
            f"{trial.name} on {trial.case.arena.name}"
            for trial in halves[0]
            if trial.kind == kind and trial.verdict.label in FAVOURABLE and bool(trial.verdict.trusted) == outcome
        ]
        print(f"{title}, held out: {dict(Counter(wrong))}")


def main() -> None:
    found: list[Trial] = []
    for arena in arenas():
        for case in cases(arena):
            if case.held_out or not trials.ONLY_TRUST:
                print(case, file=sys.stderr, flush=True)
                found += [*trials.honest(case), *trials.planted(case), *trials.impostor(case)]
    report(found)
