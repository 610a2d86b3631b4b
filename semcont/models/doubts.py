"""What any model may leave unstated, and that changes its answers."""

from collections.abc import Callable, Mapping
from typing import Any

from semcont.core.doubts import Doubt
from semcont.core.model import Model
from semcont.tasks.classes import OneLabel
from semcont.tasks.embedding import Embedding
from semcont.tasks.values import Values

Under = Callable[[Any], Model]


def further_inputs(given: str | None, lengths: Mapping[str, int], under: Under) -> Doubt:
    """`lengths` has how many numbers each input takes that she has not `given`."""

    def setting(numbers: Callable[[int], str]) -> str:
        return "; ".join([*filter(None, [given]), *(f"{name}={numbers(length)}" for name, length in lengths.items())])

    takes = " and ".join(f"'{name}'" + f" ({length} numbers)" * (length > 1) for name, length in lengths.items())
    return Doubt(
        "model.inputs",
        f"The model also takes {takes}, and its answer depends on that. Which values should it get?",
        {setting(lambda _: "0"): "All 0", setting(lambda _: "1"): "All 1"},
        under,
        "Give the real values. The maps are true for those alone.",
        setting(lambda length: ",".join(["NUMBER"] * min(length, 4) + ["..."] * (length > 4))),
        changes_classes=False,
        extremes=[setting(lambda _: "100"), setting(lambda _: "-100")],
    )


def _of_a_vector(model: Model) -> Doubt:
    return Doubt(
        "model.returns",
        f"The model gives {model.classes} numbers, and does not state what they are. Which are they?",
        {"logits": "The logits of classes", "embedding": "An embedding"},
        lambda returns: model.replaced(task=Embedding()) if returns == "embedding" else model,
        "An embedding describes an input, so that like inputs get like numbers.",
        changes_classes=False,
    )


def of_the_output(model: Model) -> list[Doubt]:
    """One bare number may be a class's logit as well as a quantity, unless the labels name two classes."""
    labels = model.labels
    if model.task.is_in_doubt and not isinstance(model.task, OneLabel):
        return [] if labels else [_of_a_vector(model)]
    if not model.task.is_in_doubt or (labels and labels[0] != f"not {labels[-1]}"):
        return []
    quantity = model.replaced(task=Values(), classes=1, labels=labels and labels[1:])
    doubt = Doubt(
        "model.returns",
        "The model gives one number, and does not state what that is. Which is it?",
        {"logits": "A class's logit", "value": "A quantity"},
        lambda returns: quantity if returns == "value" else model,
        "A logit is a raw score, which a sigmoid turns into a probability. A quantity, such as an age, stays as it is.",
        changes_classes=False,
    )
    return [doubt]
