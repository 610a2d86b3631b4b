"""A study: a prediction and each explainer's marks for each series."""

from semcont.engine.catalogue import catalogue
from semcont.questions.compare.classes import Outputs
from semcont.questions.compare.record import Overall, Reading
from semcont.questions.compare.result import Held, Item, Result, own_settings
from semcont.questions.study.results import Entry, Group, Results
from semcont.questions.study.summary import StudyResults, findings
from semcont.tasks.known import task_of


def read(study: StudyResults, other: StudyResults, shown: str | None) -> Result:
    found = findings(study, Group())
    is_free = study.options.target is None and other.options.target is None
    return Result(
        options=study.options,
        network=study.fingerprints.get("model"),
        outputs=Outputs(study.labels),
        items=[_item(study, entry, is_free, shown) for entry in study.finished],
        winner=study.use,
        shown=shown,
        settings={name: own_settings(name, study.options.settings) for name in study.explainers},
        overall={name: Overall(trusted=one.trusted, merit=one.merit) for name, one in found.items()},
        notes=[f"It was stopped, with {study.pending:,} still to do."] if study.pending else [],
    )


def _item(study: Results, entry: Entry, is_free: bool, shown: str | None) -> Item:
    """A target that `is_free` is the prediction for the input itself. Else only the last frame's is known."""
    if entry.values or (is_free and not entry.changes_class):
        output, score = entry.target, (entry.values or entry.confidence or (None,))[0]
    else:
        output, score = entry.predicted, None
    checks = {
        name: Held(entry.trusted.get(name), mark.merit if mark.fidelity is not None else None)
        for name, mark in entry.marks.items()
    }
    label = None if output is None else task_of(study.options.settings).label(study.labels, output, 2)
    trusted, merit = checks.get(shown or "", Held(None, None))
    reading = Reading(name=entry.name, label=label, score=score, explainer=shown, trusted=trusted, merit=merit)
    source = entry.reference if catalogue(study.options.modality).modality.inputs_are_files else str(entry.source)
    return Item(f"{source}\n{entry.variation}", source, reading, output, checks=checks)
