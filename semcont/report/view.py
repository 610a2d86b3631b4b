"""How a run is looked at. These choices call no model, and a page and its exports share them."""

from dataclasses import dataclass

from semcont.core.trace import Trace
from semcont.engine.catalogue import catalogue
from semcont.engine.scoring import scoring_for
from semcont.engine.settings import Scoring
from semcont.report.aligning import aligned, can_align
from semcont.verdict.continuity import Continuity
from semcont.verdict.edits import HOW_JUDGED
from semcont.verdict.trajectory import within


@dataclass(frozen=True)
class View:
    distance: str = "msd"
    # None leaves each of the next three to the run.
    driver: str | None = None
    normalisation: str | None = None
    window: float | None = None
    opacity: float = 0.7
    shared: bool = False
    align: bool = False

    def scoring(self, trace: Trace) -> Scoring:
        return scoring_for(trace, self.normalisation, self.window)

    def driver_for(self, scores: Continuity) -> str:
        return self.driver or scores.model.driver

    def on_the_model(self, scores: Continuity) -> str:
        """What it does along the series, and what the table correlates with."""
        if (driver := self.driver_for(scores)) == scores.model.driver:
            return scores.model.sentence
        return f"{scores.model.does}. As you chose, the table correlates with {scores.terms.drivers[driver]}."

    def aligns(self, trace: Trace) -> bool:
        return self.align and can_align(trace)

    def shown(self, trace: Trace) -> Trace:
        return aligned(trace) if self.aligns(trace) else trace

    def turns_back(self, trace: Trace) -> bool:
        """Whether the window is the variation's own."""
        request = trace.request
        kind = catalogue(request.modality).variations.get(request.variation or "")
        shape = request.input if isinstance(request.input, str) else None
        return kind is not None and kind.parse(request.settings).window(shape) == self.scoring(trace).window

    def caveats(self, trace: Trace) -> list[str]:
        """What a reader must know of how the numbers were reached."""
        scoring, found = self.scoring(trace), [f"{HOW_JUDGED}."] if trace.by_edits else []
        if scoring.normalisation == "raw":
            found.append("The maps are compared raw, not scaled to 0..1 first.")
        if not within(trace.thetas, scoring.window).all():
            why = "the input comes back towards how it began" if self.turns_back(trace) else "the window was set there"
            found.append(f"Frames more than {scoring.window:g} along are not scored, since {why}.")
        return found

    def on_colours(self, trace: Trace) -> str:
        return on_colours(self.shared, self.aligns(trace))


USUAL = View()


def on_colours(shared: bool, is_aligned: bool) -> str:
    scale = "Colours span the whole series." if shared else "Each map has its own colour scale."
    return f"{scale} Each frame is moved back to where the first one is." if is_aligned else scale
