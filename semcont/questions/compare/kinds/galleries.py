"""A gallery of `explain`: a prediction, a map and its check for each input."""

from semcont.core.task import Target
from semcont.questions.compare.classes import Outputs
from semcont.questions.compare.record import Reading
from semcont.questions.compare.result import Held, Item, Result
from semcont.questions.explain.record import Explanation, Gallery, Guess


def read(gallery: Gallery, other: Gallery, shown: str | None) -> Result:
    """It has one map of each input, whichever explainer is asked for."""
    about = gallery.about
    first = next(iter(about.explainers))
    stopped = [f"It was stopped, with {about.pending:,} still to do."] if about.pending else []
    return Result(
        options=about.options,
        network=about.signature.network,
        outputs=Outputs(about.labels, about.outputs, go_by_words=about.outputs is None),
        items=[_item(one, about.has_classes) for one in gallery],
        winner=first,
        shown=first,
        settings={name: method.settings for name, method in about.explainers.items()},
        titles={name: method.title for name, method in about.explainers.items()},
        is_checked=about.is_checked,
        notes=[*stopped, *(f"{name} was left out: {why}" for name, why in about.left_out.items()), *about.notes],
    )


def _item(one: Explanation, has_classes: bool) -> Item:
    said = one.leading[0] if has_classes else Guess(output=one.target, label=one.label, score=one.score)
    reading = Reading(
        name=one.name,
        label=said.label,
        score=said.score,
        is_right=None if one.truth is None else not one.is_mistake,
        explained=one.label,
        explainer=one.explainer,
        is_signed=one.is_signed,
        trusted=one.trusted,
        fidelity=one.fidelity,
        merit=one.merit,
    )
    checks = dict.fromkeys(one.failed, Held(False, None)) | {one.explainer: Held(one.trusted, one.merit)}
    target = Target(one.target, against=one.against)
    return Item(one.content, one.content, reading, said.output, target, checks, lambda: one.panel)
