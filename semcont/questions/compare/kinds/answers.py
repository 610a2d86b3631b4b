"""An answer of `choose`: a verdict on each explainer, and the maps of its first few inputs."""

import re
from dataclasses import replace

from semcont.core.task import Target
from semcont.engine.catalogue import catalogue
from semcont.questions.choose.record import Answer, Finding, Marked
from semcont.questions.compare.classes import Outputs
from semcont.questions.compare.record import Overall, Reading
from semcont.questions.compare.result import Item, Result, is_signed, own_settings
from semcont.tasks.known import task_of
from semcont.verdict.merit import Mean


def read(answer: Answer, other: Answer, shown: str | None) -> Result:
    marked = dict(zip(answer.exhibits.inputs, answer.exhibits.marked.get(shown or "", ()), strict=False))
    if _has_names(answer) != _has_names(other):  # a caption is all that tells a map's class
        marked = {}
    settings = {
        name: own_settings(name, answer.request.settings | one.settings) for name, one in answer.explainers.items()
    }
    chosen = {key: value for one in answer.explainers.values() for key, value in one.settings.items()}
    return Result(
        options=answer.request.model_copy(update={"settings": answer.request.settings | chosen}),
        network=answer.signature.network if answer.signature else answer.fingerprints.get("model"),
        outputs=Outputs(go_by_words=True),
        items=[_item(answer, name, shown, marked.get(name)) for name in answer.pictures],
        winner=answer.use,
        shown=shown,
        settings=settings,
        overall={name: _overall(one) for name, one in answer.explainers.items()},
        titles={name: one.title for name, one in answer.explainers.items()},
        notes=[] if answer.firm else ["Its answer is not firm."],
    )


def _has_names(answer: Answer) -> bool:
    captions = (one.map.caption for some in answer.exhibits.marked.values() for one in some if one.map)
    return not all(re.fullmatch(rf"{re.escape(answer.terms.subject)} \d+", caption) for caption in captions)


def _overall(finding: Finding) -> Overall:
    merit, interval = finding.merit, finding.merit_interval
    return Overall(trusted=finding.trusted, merit=Mean(merit, *interval) if merit is not None and interval else None)


def _item(answer: Answer, name: str, explainer: str | None, marked: Marked | None) -> Item:
    source = answer.pictures[name]
    is_itself = isinstance(source, str) and not catalogue(answer.kind).modality.inputs_are_files  # as a sentence is
    item = Item(str(source) if is_itself else name, name, Reading(name=name))
    if not (explainer and marked and marked.mark and (panel := marked.map)):
        return item
    is_predicted = answer.request.target is None and task_of(answer.request.settings).has_classes
    reading = Reading(
        name=name,
        label=panel.caption if is_predicted else None,
        explained=panel.caption,
        explainer=explainer,
        is_signed=is_signed(explainer, panel.low, panel.high),
        fidelity=marked.mark.fidelity,
    )
    return replace(item, reading=reading, target=Target(0), panel=lambda: panel)  # its caption stands for its target
