"""The one form to which any kind of saved work is brought, to be compared."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from semcont.core.errors import InputError
from semcont.core.request import Request, written
from semcont.core.task import Target, Task
from semcont.engine.catalogue import known_explainers
from semcont.questions.choose.record import Panel, plain
from semcont.questions.compare.classes import Outputs
from semcont.questions.compare.record import Overall, Reading, Side
from semcont.store.inputs import saved_from, with_file_settings
from semcont.store.record import Arguments
from semcont.tasks.known import task_of


class Held(NamedTuple):
    """The check of one explainer's map."""

    trusted: bool | None
    merit: float | None


@dataclass(frozen=True, slots=True)
class Item:
    key: str  # it is paired with the other result's item of this key
    source: str  # the input. Items of the same one are not independent
    reading: Reading
    predicted: int | None = None
    target: Target | None = None  # of its map
    checks: Mapping[str, Held] = field(default_factory=dict)  # by explainer
    panel: Callable[[], Panel] | None = None  # read only when it is needed


@dataclass(frozen=True)
class Result:
    options: Request | Arguments
    network: str | None
    outputs: Outputs
    items: Sequence[Item]
    winner: str | None
    shown: str | None  # the explainer of its maps, as a rule
    settings: Mapping[str, Mapping[str, Any]]  # each explainer's, as they were used
    overall: Mapping[str, Overall] = field(default_factory=dict)
    titles: Mapping[str, str] = field(default_factory=dict)  # where the record has them
    is_checked: bool = False
    notes: Sequence[str] = ()

    @property
    def task(self) -> Task:
        return task_of(self.options.settings)

    def title(self, explainer: str) -> str:
        return self.titles.get(explainer) or getattr(known_explainers().get(explainer), "title", explainer)

    def side(self) -> Side:
        """It names no folder, since a model may lie in a patient's."""
        nameless = saved_from(None)
        settings = {key: value for key, value in self.options.settings.items() if key.startswith("model.")}
        return Side(
            model=nameless(written(self.options.model), "model"),
            settings=with_file_settings(plain(settings), nameless),
            network=self.network,
            winner=self.winner,
            explainers={name: self.title(name) for name in self.settings},
            shown=self.shown,
            explainer_settings=plain(self.settings.get(self.shown or "", {})),
            seed=self.options.seed,
            is_checked=self.is_checked,
        )


def own_settings(explainer: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """With the defaults, so that one that was typed equals one that was not."""
    if kind := known_explainers().get(explainer):
        with suppress(InputError):  # a plug-in may have changed its settings since
            return kind.parse(settings).flat()
    return {key: value for key, value in settings.items() if key.startswith(f"{explainer}.")}


def is_signed(explainer: str, low: float, high: float) -> bool:
    kind = known_explainers().get(explainer)
    return kind.signed if kind else bool(low < 0 < high)


def differing(before: Result, after: Result, explainer: str) -> list[str]:
    """The explainer's settings that differ. One that both left to their model, such as its last layer, does not."""
    ours, theirs = before.settings.get(explainer, {}), after.settings.get(explainer, {})
    found = [
        key
        for key in {**ours, **theirs}
        if ours.get(key) != theirs.get(key)
        and not (_is_open(before, explainer, key) and _is_open(after, explainer, key))
    ]
    is_random = getattr(known_explainers().get(explainer), "random", False)
    return [*found, "the seed"] if is_random and before.options.seed != after.options.seed else found


def _is_open(result: Result, explainer: str, key: str) -> bool:
    kind = known_explainers().get(explainer)
    declared = kind.model_fields.get(key.partition(".")[2]) if kind else None
    return declared is not None and declared.default is None and result.options.settings.get(key) is None
