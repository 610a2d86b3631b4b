"""Running a study: a trial for each series. Each is kept as it finishes, so a study can always resume."""

import uuid
from collections.abc import Generator, Sequence
from dataclasses import astuple, replace
from pathlib import Path
from typing import cast

from semcont.core.cache import Cache
from semcont.core.errors import InputError
from semcont.core.folders import FINISHED
from semcont.core.model import Model
from semcont.core.outline import Outline
from semcont.core.request import Request, written
from semcont.core.rows import source_of
from semcont.core.tables import TruthSettings
from semcont.engine import planning, privacy, scoring
from semcont.engine.catalogue import catalogue, known_explainers
from semcont.engine.input_files import Snapshot
from semcont.engine.preparing import resolved
from semcont.engine.profiles import profile
from semcont.engine.progress import Progress
from semcont.engine.requests import named_files
from semcont.engine.running import Run
from semcont.engine.scheduler import open_scheduler
from semcont.engine.trial import Outcome, Trial, TrialSteps, failed, first_readable, settled
from semcont.questions.study import exhibits, saved
from semcont.questions.study.plan import Member, StudyPlan, request_for
from semcont.questions.study.summary import StudyResults
from semcont.questions.study.truth import confusion_case, read_truth
from semcont.questions.sweep import Sweep
from semcont.store.output import check_writable
from semcont.verdict.merit import mean_mark
from semcont.verdict.verdict import evidence_in


def score_series(request: Request, model: Model, cache: Cache | None) -> TrialSteps:
    """A study's trial: all its explainers on one series, boiled down to their scores."""
    # The plan's notes are on unused settings, which are noted once for the whole study.
    run = Run(replace(planning.plan(request), notes=()), model, cache or False, controls=False)
    for progress in run.steps():
        yield progress.share
    trace = run.trace
    if not trace.maps:
        return failed(" ".join(trace.failures.values()))
    explained, controls = scoring.subjects(trace)
    control = next(iter(controls))  # a study reports the first alone
    scores = scoring.rescore(trace, (explained, {control: controls[control]}), scoring.scoring_for(trace))
    assert scores.controls
    edges = scores.controls.correlation
    evidence = {name: evidence_in(one.findings) for name, one in explained.items()}
    profiles = {name: profile(name, trace.request) for name in trace.maps}
    return exhibits.of_series(trace, scores) | {
        "target": trace.target,
        "predicted": int(trace.predicted[-1]) if trace.task.has_classes else None,
        "confidence" if trace.terms.are_log_odds else "values": trace.outputs[[0, -1]].tolist(),
        "changes_class": trace.changes_class,
        "verdicts": {name: verdict.label for name, verdict in scores.verdicts.items()},
        "trusted": {name: verdict.trusted for name, verdict in scores.verdicts.items()},
        "marks": {name: list(mean_mark(one.marks)) for name, one in evidence.items() if one.marks},
        "agreements": {name: one.agreements[0] for name, one in evidence.items() if one.agreements},
        "passes": {name: one.cost for name, one in profiles.items()},
        "samples": {name: int(one.samples.value) for name, one in profiles.items() if one.samples},
        "frames": len(trace.frames),
        "bisected": any(one.findings.thetas is not None for one in explained.values()),
        "edges": {driver: edges(control, driver=driver).value for driver in ("theta", "confidence")},
        "failures": trace.failures,
        "warnings": trace.warnings,
        "device": trace.device,
        "correlations": [list(astuple(row)) for row in scores.correlations],
    }


def first_plan(study: StudyPlan) -> planning.Plan:
    """Of the series to load the model with."""
    members = {member.reference: member for member in study.members}
    return first_readable(
        {name: member.source for name, member in members.items()},
        lambda name: planning.plan(request_for(study.options, members[name])),
        catalogue(study.options.modality).modality.noun if study.members[0].variation else "series",
    )


def true_classes(plan: StudyPlan, model: Model | Outline) -> tuple[dict[str, int], Sequence[str]]:
    if not model.task.has_classes:
        if plan.truth:
            raise InputError("A truth table names classes, and a regression has none. Leave it out.", "no_classes")
        return {}, []
    if plan.truth:
        reading = TruthSettings.parse(plan.options.settings)
        return read_truth(Path(plan.truth), plan.members, model.labels, model.classes, reading)
    names = [name.casefold() for name in model.labels or ()]
    if len(names) != 2 or "glasses" not in names:
        return {}, []
    classes = {True: names.index("glasses"), False: 1 - names.index("glasses")}
    return {m.name: classes[m.ends_positive] for m in plan.members if m.ends_positive is not None}, []


def input_files(plan: StudyPlan) -> list[object]:
    return [plan.truth, *named_files(plan.options), *(source_of(member.source) for member in plan.members)]


class Study:
    """Iterate `steps`, for as long as you like, and then `save` what is finished."""

    def __init__(
        self, plan: StudyPlan, folder: Path, device: str = "auto", cache: bool = True, scheduler: str | None = None
    ) -> None:
        self.plan, self.folder, self._device, self._cache, self._scheduler = plan, folder, device, cache, scheduler
        self._members = {member.name: member for member in plan.members}

    @property
    def resumed(self) -> int:
        return self._sweep.resumed

    @property
    def errors(self) -> dict[str, str]:
        return self._sweep.errors

    def steps(self) -> Generator[Progress[None], None, None]:
        saved.output(self.folder).check(input_files(self.plan))
        check_writable(self.folder / FINISHED)
        first = first_plan(self.plan)
        with open_scheduler(first, self._scheduler, self._device, self._cache, self.folder) as scheduler:
            self._prepare(first, scheduler.model)
            yield from self._sweep.steps(scheduler, self._members, "series")
        if len(self.errors) == len(self._members):
            name = self.plan.members[0].name
            raise InputError(f"No series could be run. {name}: {self.errors[name]}", "no_series_ran")
        yield Progress(1, "Done", None)

    def _prepare(self, first: planning.Plan, model: Model) -> None:
        """Mistakes that would fail every series are refused before the first."""
        _, failures = resolved(first, model)
        declined = {name for name, note in failures.items() if note.code == "explainer_declined"}
        self._explainers, self._labels = (
            list(first.explainers.values()),
            None if model.task.has_own_targets else model.labels,
        )
        self._truth, notes = true_classes(self.plan, model)
        # How the truth table is read changes no series, so it must not make any run again.
        settings = {name: value for name, value in self.plan.options.settings.items() if not name.startswith("truth.")}
        options = replace(self.plan.options, settings=settings)
        unused = planning.unused_settings(options, self._explainers, {m.variation for m in self.plan.members}, "study")
        self.plan = replace(self.plan, options=settled(options, model), notes=[*self.plan.notes, *unused, *notes])
        target = cast(int | None, None if model.task.has_own_targets else self.plan.options.target)
        self._positive = 1 if target is None and model.classes == 2 and model.task.has_classes else target
        store = exhibits.Sparing(self.folder, self.plan.options, model)
        # Nothing tells when a function's code has changed, so its series are never taken from an earlier study.
        self._occasion = [] if all(one.cached for one in self._explainers) else [uuid.uuid4().hex]
        self._digest = model.digest
        # An explainer that failed may have been short of memory, so it gets another try.
        self._sweep = Sweep(store, self._trial, self._key, lambda outcome: outcome["failures"].keys() <= declined)

    def _trial(self, name: str) -> Trial:
        return Trial(request_for(self.plan.options, self._members[name]), score_series)

    def _key(self, name: str, snapshot: Snapshot) -> str:
        member = self._members[name]
        more = member.reference, member.variation, member.settings, *self._occasion
        return self._sweep.store.key(snapshot, self._explainers, *more)

    def _entry(self, member: Member) -> Outcome:
        outcome = self._sweep.outcome(member.name)
        if not outcome or "error" in outcome:
            return outcome
        if (truth := self._truth.get(member.name)) is not None:
            positive = outcome["target"] if self._positive is None else self._positive
            outcome |= {"truth": truth, "case": confusion_case(truth, outcome["predicted"], positive)}
        return outcome

    def write(self, staged: Path, report: saved.Report | None, exports: saved.Exported | None = None) -> StudyResults:
        facts = {"labels": self._labels, "positive": self._positive, "fingerprints": {"model": self._digest}}
        asked = self.plan.options
        names = [one.name if one.name in known_explainers() else {"in_memory": one.name} for one in self._explainers]
        options = replace(
            asked, model=written(asked.model), like=written(privacy.withheld(asked.like)), explainers=names
        )
        saved.write(staged, replace(self.plan, options=options), facts, map(self._entry, self.plan.members))
        return saved.completed(staged, report, exports)

    def save(self, report: saved.Report | None, exports: saved.Exported | None = None) -> StudyResults:
        """Until this has succeeded, an earlier study in the folder stays whole."""
        with saved.output(self.folder, bool(exports)).replacing() as staged:
            return self.write(staged, report, exports)
