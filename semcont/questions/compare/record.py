"""What comparison.json holds. It may be damaged or edited, so every value is checked on reading."""

from typing import Literal

from pydantic import Field, field_validator

from semcont.core.drawing import unpacked
from semcont.questions.choose.record import Panel, Part
from semcont.store.record import InMemory, Setting
from semcont.tasks.known import task_of
from semcont.verdict.merit import Mean
from semcont.verdict.notebook import DrawsItself
from semcont.verdict.terms import Terms

FORMAT_VERSION = 1
Kind = Literal["gallery", "answer", "study", "run"]
Changed = Literal["prediction", "map", "nothing", "not the prediction", "unknown"]


class Reading(Part):
    """What one of the two results says of an input. Whatever its record lacks is None."""

    name: str
    label: str | None = None  # of the likeliest class, or of the value
    score: float | None = None  # that label's, as it is shown
    is_right: bool | None = None  # by the name of the input's folder
    explained: str | None = None  # what its map is for
    explainer: str | None = None
    is_signed: bool = False
    trusted: bool | None = None
    fidelity: float | None = None
    merit: float | None = None
    panel: Panel | None = Field(None, repr=False)  # only the most changed keep theirs

    @field_validator("panel")
    @classmethod
    def _can_be_drawn(cls, panel: Panel | None) -> Panel | None:
        return panel and drawable(panel)


def drawable(panel: Panel) -> Panel:
    """Raises ValueError for one that is not."""
    try:
        unpacked(vars(panel))
    except OSError:
        raise ValueError("it is no picture") from None
    if panel.words and len(panel.words) != len(panel.values):
        raise ValueError("its words do not fit its map")
    return panel


class Change(Part):
    """One input that both results have."""

    before: Reading
    after: Reading
    prediction_changed: bool | None
    map_changed: bool | None  # None where the maps cannot be compared
    likeness: float | None  # of the two maps, from -1 to 1
    reason: str  # why they cannot

    @property
    def name(self) -> str:
        return self.before.name

    @property
    def changed(self) -> Changed:
        if self.prediction_changed or self.map_changed:
            return "prediction" if self.prediction_changed else "map"
        if self.prediction_changed is None:
            return "unknown"
        return "not the prediction" if self.map_changed is None else "nothing"

    def __repr__(self) -> str:
        return f"<Change of {self.name}: {self.changed}>"


class Paired(Part):
    """A measure on the inputs where both results have it."""

    inputs: int
    before: float
    after: float
    difference: Mean  # after less before, input by input


class Overall(Part):
    """How a result itself judged an explainer."""

    trusted: bool | None = None
    merit: Mean | None = None


class Standing(Part):
    """Of an explainer that both results have."""

    title: str
    before: Overall | None  # a gallery judges only single maps
    after: Overall | None
    holding: Paired | None  # the share of its maps that hold
    merit: Paired | None


class Side(Part):
    model: str | InMemory  # without its folder
    settings: dict[str, Setting]  # the model's
    network: str | None  # a digest of it
    winner: str | None
    explainers: dict[str, str]  # their titles
    shown: str | None  # the explainer of its maps
    explainer_settings: dict[str, Setting]  # of that one
    seed: int
    is_checked: bool  # each map, on its own input


class Comparison(Part, DrawsItself):
    """What changed. `semcont.save` writes it with its report."""

    format_version: int = FORMAT_VERSION
    kind: Kind  # of the two results
    noun: str  # for what was paired
    summary: str  # of the changes
    winner: str | None  # the first result's
    holds: bool | None  # whether it still does. None where that cannot be told
    sentence: str  # on that
    before: Side
    after: Side
    explainers: dict[str, Standing]
    rules: list[str]  # how inputs were paired, and what counts as a change
    only_before: list[str]
    only_after: list[str]
    notes: list[str]
    earlier_notes: list[str]  # those of the two results
    versions: dict[str, str]
    changes: list[Change]  # the most changed first

    @property
    def terms(self) -> Terms:
        return task_of(self.before.settings).terms

    def __repr__(self) -> str:
        return f"<Comparison: {self}>"

    def __str__(self) -> str:
        return f"{self.summary} {self.sentence}"
