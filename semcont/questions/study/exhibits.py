"""A few small maps of a study's best series and its worst."""

from operator import itemgetter
from pathlib import Path
from statistics import fmean
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from semcont.core.drawing import unpacked
from semcont.core.model import Model
from semcont.core.picking import picked
from semcont.core.request import Request
from semcont.core.trace import Trace
from semcont.engine.input_files import Snapshot
from semcont.engine.trial import Outcome
from semcont.questions.choose.record import Panel, Part
from semcont.store.trials import TrialStore
from semcont.verdict.continuity import Continuity

FORMAT_VERSION = 1
End = Literal["best", "worst"]
_FRAMES = 4
_ALL_KEPT = 24  # series. Beyond those, only one that is the best or the worst so far keeps its maps


class Exhibit(Part):
    series: str = ""
    thetas: list[float]  # of every frame, like `scores`
    scores: list[list[float]]  # for the target, and then for any other class that the model sees
    labels: list[str] = Field(min_length=1)  # of those
    shown: list[int] = Field(min_length=1)
    maps: dict[str, list[Panel]] = Field(min_length=1)  # by explainer, one for each frame that is shown
    jumps: dict[str, int]  # by explainer: the frame after its largest
    axes_note: str

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if not (
            [len(row) for row in self.scores] == [len(self.labels)] * len(self.thetas)
            and all(0 <= number < len(self.thetas) for number in self.shown)
            and all(len(panels) == len(self.shown) for panels in self.maps.values())
        ):
            raise ValueError("its maps do not fit its frames")
        return self


class Exhibits(Part):
    format_version: int = FORMAT_VERSION
    ends: dict[End, Exhibit] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _can_be_drawn(self) -> Self:
        for panel in (panel for one in self.ends.values() for panels in one.maps.values() for panel in panels):
            try:
                unpacked(vars(panel))
            except OSError:
                raise ValueError("a picture is garbled") from None
        return self


def of_series(trace: Trace, scores: Continuity) -> Outcome:
    """The part of a trial's outcome that its exhibit needs. Series stand by trust, and then by correlation."""
    verdicts = scores.verdicts
    trust = sum({True: 1, None: 0, False: -1}[one.trusted] for one in verdicts.values())
    tau = fmean(one.tau or 0 for one in verdicts.values())
    last = max(1, int(np.flatnonzero(scores.inside)[-1]))
    largest = {name: one.jumps[0] for name, one in verdicts.items() if one.jumps}
    jumps = {name: min(jump["frame"], last) for name, jump in largest.items()}
    after = [jumps[max(largest, key=lambda name: largest[name]["size"])]] if jumps else []
    shown = picked(last + 1, _FRAMES, after)
    outputs = list(dict.fromkeys([trace.target, *trace.predicted.tolist()]))
    exhibit = Exhibit(
        thetas=trace.thetas.tolist(),
        scores=trace.log_odds[:, outputs].tolist(),
        labels=list(map(trace.label, outputs)),
        shown=shown,
        maps={
            name: [Panel.of(trace.drawing_of(number, maps[number]), "") for number in shown]
            for name, maps in trace.maps.items()
        },
        jumps={name: frame for name, frame in jumps.items() if {frame - 1, frame} <= set(shown)},
        axes_note=trace.first_drawing.axes_note,
    )
    # The frames tell equals apart.
    return {"standing": [trust, tau, trace.fingerprints["frames"]], "exhibit": exhibit.model_dump(mode="json")}


class Ends:
    """The best and the worst series so far. The order in which they come does not matter."""

    def __init__(self) -> None:
        self._held: dict[End, tuple[list[Any], Outcome | None]] = {}

    def add(self, standing: list[Any], exhibit: Outcome | None = None) -> bool:
        """Returns whether it is one of the two."""
        one = standing, exhibit
        best, worst = self._held.get("best", one), self._held.get("worst", one)
        self._held = {"best": max(one, best, key=itemgetter(0)), "worst": min(one, worst, key=itemgetter(0))}
        return any(held is one for held in self._held.values())

    def exhibits(self) -> Exhibits:
        """A lone series is the worst."""
        ends = dict(self._held)
        if ends and ends["best"] is ends["worst"]:
            del ends["best"]
        return Exhibits(ends={end: Exhibit.model_validate(found) for end, (_, found) in ends.items() if found})


class Sparing(TrialStore):
    """Drops the maps of series that will not be shown, which would fill the disk in a large study."""

    def __init__(self, folder: Path, options: Request, model: Model) -> None:
        super().__init__(folder, options, model)
        self._ends, self._count = Ends(), 0

    def put(self, name: str, outcome: Outcome, source: Snapshot) -> bool:
        if "standing" in outcome and not source.has_changed():
            self._count += 1
            if not self._ends.add(outcome["standing"]) and self._count > _ALL_KEPT:
                outcome = outcome | {"exhibit": None}
        return super().put(name, outcome, source)
