"""Running a plan, here or on a cluster. Each series is saved as it finishes, so a study can always resume."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from semcont.core.digests import key
from semcont.core.errors import InputError
from semcont.core.folders import FINISHED
from semcont.core.model import Model, Outline
from semcont.core.tables import TruthSettings
from semcont.engine.inputs import sample
from semcont.engine.planning import Plan, plan
from semcont.engine.preparing import resolved
from semcont.engine.progress import Progress
from semcont.engine.requests import named_files
from semcont.questions.study import finished, saved, sources
from semcont.questions.study.keys import shared_key, written_out
from semcont.questions.study.outcome import Outcome, compute, failure
from semcont.questions.study.plan import Member, StudyPlan, request_for
from semcont.questions.study.results import Results
from semcont.questions.study.truth import confusion_case, read_truth
from semcont.store.output import check_writable

_ROUNDS = 3  # how often a series is run whose files change under it


def first_readable(study: StudyPlan) -> Plan:
    """The series to load the model with. One that takes any size runs at the size of this picture."""
    for member in study.members:
        with suppress(InputError, OSError):
            found = plan(request_for(study.options, member))
            found.source.hint()
            references = dict.fromkeys(other.source for other in study.members)
            return replace(found, others=sample(member.source, references))
    return plan(request_for(study.options, study.members[0]))


def true_classes(plan: StudyPlan, classifier: Model | Outline) -> tuple[dict[str, int], Sequence[str]]:
    if not classifier.task.has_classes:
        if plan.truth:
            raise InputError("A truth table names classes, and a regression has none. Leave it out.", "no_classes")
        return {}, []
    if plan.truth:
        reading = TruthSettings.parse(plan.options.settings)
        return read_truth(Path(plan.truth), plan.members, classifier.labels, classifier.classes, reading)
    names = [name.casefold() for name in classifier.labels or ()]
    if len(names) != 2 or "glasses" not in names:
        return {}, []
    classes = {True: names.index("glasses"), False: 1 - names.index("glasses")}
    return {m.name: classes[m.ends_positive] for m in plan.members if m.ends_positive is not None}, []


def input_files(plan: StudyPlan) -> list[object]:
    return [plan.truth, *named_files(plan.options), *(member.source for member in plan.members)]


class Study:
    """Iterate `steps`, for as long as you like, and then `save` what is finished."""

    def __init__(
        self, plan: StudyPlan, folder: Path, device: str = "auto", cache: bool = True, scheduler: str | None = None
    ) -> None:
        self.plan, self.folder, self._device, self._cache, self._scheduler = plan, folder, device, cache, scheduler
        self.resumed = 0  # how many series an earlier attempt had finished
        self.errors: dict[str, str] = {}
        self._keys: dict[str, str] = {}
        self._stamps: dict[str, object] = {}  # of each series' files, from just before its key was made
        self._changed: list[Member] = []

    def steps(self) -> Generator[Progress[None], None, None]:
        saved.output(self.folder).check(input_files(self.plan))
        check_writable(self.folder / FINISHED)
        with ExitStack() as stack:
            if self._scheduler:
                from semcont.questions.study import cluster

                client = stack.enter_context(cluster.connect(self._scheduler))
            device = "cpu" if self._scheduler else self._device
            first = first_readable(self.plan)
            classifier = first.load_model(device)
            self._check(first, classifier)
            if self._scheduler:
                kit = cluster.Kit(classifier, self.plan.options, self._device, self._cache, first.many_passes)
            waiting = self.plan.members
            for _ in range(_ROUNDS):
                todo = []
                for member in waiting:
                    if self._is_due(member):
                        todo.append(member)
                    yield Progress(0, "Reading the inputs", None)
                if self._scheduler:
                    events: Any = cluster.outcomes(client, kit, todo, self.folder)
                else:
                    events = self._here(classifier, todo)
                with closing(events):
                    yield from self._follow(events, len(todo))
                waiting, self._changed = self._changed, []
                if not waiting:
                    break
        for member in waiting:
            self.errors[member.name] = "Its files kept changing while it was run. Run the study again."
        if len(self.errors) == len(self.plan.members):
            name, error = next(iter(self.errors.items()))
            raise InputError(f"No series could be run. {name}: {error}", "no_series_ran")
        yield Progress(1, "Done", None)

    def _check(self, first: Plan, classifier: Model) -> None:
        """Mistakes that would fail every series are refused before the first."""
        _, failures = resolved(first, classifier)
        self._declined = {name for name, note in failures.items() if note.code == "explainer_declined"}
        options = written_out(self.plan.options, classifier)
        settings, target = options.settings, cast(int | None, options.target)
        self._positive = 1 if target is None and classifier.classes == 2 and classifier.task.has_classes else target
        self._truth, notes = true_classes(self.plan, classifier)
        self.plan = replace(self.plan, options=options, notes=[*self.plan.notes, *notes])
        self._labels = classifier.labels
        self._setting_stamps = {path: sources.stamp(path) for path in sources.setting_files(settings).values()}
        self._shared = shared_key(options, classifier, first.explainers.values())

    def _is_due(self, member: Member) -> bool:
        """A result is filed under everything that went into it, so a changed image or setting never reuses one."""
        self._stamps[member.name] = sources.stamp(member.source)
        try:
            content = sources.fingerprint(member.source)
        except (InputError, OSError) as error:
            self.errors[member.name] = str(error)
            return False
        self._keys[member.name] = key(self._shared, member.reference, member.variation, member.settings, content)[:32]
        outcome = finished.kept(self.folder, self._keys[member.name])
        # An explainer that failed may have been short of memory, so it gets another try.
        if outcome is None or outcome["failures"].keys() - self._declined:
            return True
        self.resumed += 1
        return False

    def _record(self, member: Member, outcome: Outcome) -> None:
        """Scores are kept only if the files were not touched between making their key and now."""
        for path, stamp in self._setting_stamps.items():
            if sources.stamp(path) != stamp:
                raise InputError(f"'{path}' changed while the study ran. Run it again.", "input_changed")
        if sources.stamp(member.source) != self._stamps[member.name]:
            del self._keys[member.name]
            self._changed.append(member)
        elif "error" in outcome:
            self.errors[member.name] = outcome["error"]
        else:
            finished.keep(self.folder, self._keys[member.name], outcome)

    def _here(self, classifier: Model, todo: Sequence[Member]) -> Iterator[tuple[Member, Outcome] | float]:
        for member in todo:
            yield member, (yield from compute(classifier, request_for(self.plan.options, member), self._cache))

    def _follow(self, events: Iterator[tuple[Member, Outcome] | float | str], due: int) -> Iterator[Progress[None]]:
        total, done, where = len(self.plan.members), 0, ""
        for event in events:
            if isinstance(event, tuple):
                self._record(*event)
                done += 1
            elif isinstance(event, str):
                where = f"{event}: "
            ran = done + (0 if isinstance(event, tuple | str) else event)
            share = min((total - due + ran) / total, 0.9999)  # 1 is for when it is all over
            yield Progress(share, f"{where}{total - due + done} of {total} series done", None)

    def _entry(self, member: Member) -> Outcome:
        if member.name not in self._keys and member.name not in self.errors:
            self._is_due(member)  # stopped before it was looked at, but an earlier attempt may have finished it
        if member.name in self.errors:
            return failure(self.errors[member.name])
        outcome = finished.kept(self.folder, self._keys[member.name])
        if outcome is None:
            return {}
        if (truth := self._truth.get(member.name)) is not None:
            positive = outcome["target"] if self._positive is None else self._positive
            outcome |= {"truth": truth, "case": confusion_case(truth, outcome["predicted"], positive)}
        return outcome

    def write(self, staged: Path, report: saved.Report | None) -> Results:
        facts = {"labels": self._labels, "positive": self._positive}
        return saved.write(staged, self.plan, facts, map(self._entry, self.plan.members), report)

    def save(self, report: saved.Report | None) -> Results:
        """Until this has succeeded, an earlier study in the folder stays whole."""
        with saved.output(self.folder).replacing() as staged:
            return self.write(staged, report)
