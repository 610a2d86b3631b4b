"""Verdicts, and the evidence behind them, as HTML and as text."""

import textwrap
from collections.abc import Callable

from markupsafe import Markup

from semcont.core.trace import Trace
from semcont.metrics import faithfulness, verdict
from semcont.metrics.continuity import Continuity
from semcont.metrics.verdict import Verdict
from semcont.modalities.image.aligning import can_align, following
from semcont.report import style, tables
from semcont.report.tabular import Cell, Table
from semcont.report.templating import part, render

_UNTESTED = Cell("not tested")
_UNDEFINED = Cell("undefined")


def cautions(scores: Continuity) -> list[str]:
    """What the controls and the other measures say against taking the scores at face value."""
    found = []
    edges = scores.controls.verdicts["control_edges"].tau if scores.controls else None
    if edges is not None and edges >= verdict.STEADY:
        found.append(f"The picture's edges alone score {edges:.2f} here, so a high score is easy to get.")
    if scores.sensitivity.swaps:
        found.append("The ranking of the explainers depends on the distance and the normalisation.")
    return found


def as_text(scores: Continuity) -> str:
    lines = [scores.model.sentence]
    lines += [f"{style.title(name)}: {one.label}. {one.sentence}" for name, one in scores.verdicts.items()]
    return "\n".join(textwrap.fill(line, 100, subsequent_indent="    ") for line in [*lines, *cautions(scores)])


def cards(scores: Continuity) -> Markup:
    doubted = [name for name, one in scores.verdicts.items() if one.unfaithful and one.label in verdict.FAVOURABLE]
    return render("verdicts.html", scores=scores, doubted=doubted, cautions=cautions(scores))


def evidence(trace: Trace, scores: Continuity, maps: dict) -> Table:
    """A row per test and a column per explainer and control. `maps` holds the maps of both."""
    holders = dict(tables.with_controls(scores))

    def steadiness(name: str, one: Verdict) -> Cell:
        return _UNDEFINED if one.tau is None else Cell(f"{one.tau:.2f}")

    def jump(name: str, one: Verdict) -> Cell:
        if one.jump is None or one.jump_frame is None:
            return Cell("none")
        return Cell(f"{one.jump:.0%}", small=[part("frame_button", one.jump_frame, trace.thetas[one.jump_frame])])

    def noise(name: str, one: Verdict) -> Cell:
        if one.over_noise is None:
            return Cell("no noise") if name in trace.repeats or style.is_exact(name) else _UNTESTED
        remarks = ["in the noise"] if one.over_noise < verdict.CLEAR_OF_NOISE else []
        return Cell(f"{one.over_noise:.1f}\u00d7", small=remarks)

    def sensitivity(name: str, one: Verdict) -> Cell:
        taus = holders[name].sensitivity.ranges.get(name)
        return _UNDEFINED if taus is None else Cell(f"{taus[0]:.2f} to {taus[1]:.2f}")

    def deletion(name: str, one: Verdict) -> Cell:
        if one.faithfulness is None:
            return _UNTESTED
        beaten = round(one.faithfulness * faithfulness.RIVALS)
        return Cell("fails" if one.unfaithful else "passes", small=[f"beats {beaten} of {faithfulness.RIVALS}"])

    def follows(name: str, one: Verdict) -> Cell:
        found = following(trace, maps[name], scores.used)
        return _UNDEFINED if found is None else Cell(f"{found[0]:.2f}", small=[f"{found[1]:.2f} unaligned"])

    frame = "the last frame" if trace.checked_frame else "the reference"
    driver = style.DRIVERS[scores.model.driver]
    tests: list[tuple[str, str, Callable[[str, Verdict], Cell]]] = [
        ("Verdict", "", lambda name, one: Cell(one.label, rich=part("badge", one.label))),
        ("Steadiness", f"Kendall's tau of the MSD with {driver}; {verdict.STEADY} is steady", steadiness),
        ("Largest step", "between neighbouring frames, as a share of the map's whole way", jump),
        ("Change over noise", f"the largest MSD over that from reseeding; {verdict.CLEAR_OF_NOISE} clears it", noise),
        ("Sensitivity", "tau's range over four distances and both normalisations", sensitivity),
        ("Deletion check", f"on {frame}: does hiding what the map marks hurt more than hiding elsewhere?", deletion),
    ]
    if can_align(trace):
        tests.append(("Follows the object", "correlation with the reference's map, once moved back", follows))
    rows = []
    for title, meaning, test in tests:
        cells = [test(name, holder.verdicts[name]) for name, holder in holders.items()]
        rows.append([Cell(title, small=[meaning]), *cells])
    notes = [style.CONTROLS_NOTE]
    if swaps := scores.sensitivity.swaps:
        pairs = "; ".join(" and ".join(map(style.title, pair)) for pair in swaps)
        notes.append(f"These change places under another distance or normalisation: {pairs}.")
    return Table("Evidence", [""], tables.columns(scores), rows, notes)
