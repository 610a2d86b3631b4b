"""What is asked of `compare` with two models: what they share, and what is meant for one alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from semcont.core.errors import InputError
from semcont.questions.choose.record import Answer

SIDES = BEFORE, AFTER = "before", "after"
_OF_A_MODEL = ("model.", "labels.")


@dataclass(frozen=True)
class CompareRequest:
    answer: Answer | None
    shared: dict[str, Any]  # arguments of `explain`: the inputs, the explainers, the target, the seed and the preset
    own: dict[str, dict[str, Any]]  # and by side: the model, its labels and all its settings
    check: bool
    seconds: float | None  # for choosing

    @property
    def of_the_second_alone(self) -> dict[str, Any]:
        """Its settings that the first does not share."""
        first, second = (self.own[side]["settings"] for side in SIDES)
        return {key: value for key, value in second.items() if key not in first or first[key] is not value}


def compare_request(
    answer: Answer | None,
    models: Sequence[Any],
    labels: Any = None,
    settings: Mapping[str, Any] | None = None,
    check: bool = True,
    seconds: float | None = None,
    **shared: Any,
) -> CompareRequest:
    """A key of `settings` may begin with `before:` or `after:`, and `labels` may be a dict with those two keys."""
    if len(models) not in ((1, 2) if answer else (2,)):
        words = "Give two models, the old one first; or an answer and the new model; or two saved results."
        raise InputError(words, "bad_flag")
    if seconds is not None and (answer or shared.get("explainers") is not None):
        raise InputError("The seconds are for choosing an explainer, and one is given. Leave them out.", "bad_flag")
    # An answer knows how to feed its own model, so what she says of a model is meant for the new one.
    described = SIDES[-len(models) :]
    own: dict[str, dict[str, Any]] = {side: {"settings": {}} for side in SIDES}
    for side, model in zip(described, models, strict=True):
        own[side]["model"] = model
    for side, names in _labels_by_side(labels, described).items():
        own[side]["labels"] = names
    for key, value in sorted((settings or {}).items(), key=lambda pair: ":" in str(pair[0])):
        side, _, name = str(key).strip().lower().rpartition(":")
        if side not in ("", *SIDES):
            words = (
                f"There is no model '{side}'. Write {BEFORE}:{name} for the first, or {AFTER}:{name} for the second."
            )
            raise InputError(words, "unknown_setting")
        for one in [side] if side else described if name.startswith(_OF_A_MODEL) else SIDES:
            own[one]["settings"][name] = value
    # Each model reads the inputs anew.
    given = {name: list(one) if isinstance(one, Iterator) else one for name, one in shared.items() if one is not None}
    return CompareRequest(answer, given, own, check, seconds)


def _labels_by_side(labels: Any, described: Sequence[str]) -> dict[str, Any]:
    is_by_side = isinstance(labels, Mapping) and set(labels) <= set(SIDES)
    if is_by_side and not any(isinstance(one, int) for one in labels.values()):  # else classes that are called so
        return dict(labels)
    return dict.fromkeys(described, labels)
