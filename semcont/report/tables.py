"""A run's tables: the correlations as the paper lays them out, and the pair checks."""

from dataclasses import replace
from itertools import product

from semcont.core.trace import Trace
from semcont.metrics.continuity import Check, Continuity, Correlation
from semcont.metrics.correlations import SIGNIFICANCE
from semcont.report import style
from semcont.report.tabular import DASH, Cell, Table, explainer_heading
from semcont.report.templating import part


def if_significant(row: Correlation) -> float | None:
    significant = row.p_value is not None and row.p_value < SIGNIFICANCE
    return round(row.value, 3) if significant and row.value is not None else None


def value_cell(row: Correlation, kind: str = "") -> Cell:
    if row.value is None:
        return Cell("undefined", kind, hint=row.note, rich="n/a" if kind == "control" else "")
    text = DASH if if_significant(row) is None else f"{row.value:.3f}"
    return Cell(text, kind, hint=f"{row.value:.3f}, p = {row.p_value:.2g}, {row.n} frames")


def with_controls(scores: Continuity) -> list[tuple[str, Continuity]]:
    """Each explainer and each control, with the scores that hold it."""
    holders = [scores, scores.controls] if scores.controls else [scores]
    return [(name, holder) for holder in holders for name in holder.distances]


def columns(scores: Continuity) -> list[Cell]:
    return [explainer_heading(name, "" if holder is scores else "control") for name, holder in with_controls(scores)]


def notes(scores: Continuity, driver: str) -> list[str]:
    titles_by_note: dict[str, dict[str, None]] = {}
    for row in scores.correlations:
        if row.note and row.driver == driver:
            note = row.note.replace(":", " because", 1) if row.value is None else row.note
            titles_by_note.setdefault(note, {})[style.title(row.explainer)] = None
    return [f"{', '.join(titles)}: {note}." for note, titles in titles_by_note.items()]


def _values(scores: Continuity, *measure: str) -> list[Cell]:
    found = [scores.correlation(name, *measure) for name in scores.distances]
    significant = [value for value in map(if_significant, found) if value is not None]
    best = max(significant, default=0)
    cells = [value_cell(row, "best" if best > 0 and if_significant(row) == best else "") for row in found]
    if controls := scores.controls:
        cells += [value_cell(controls.correlation(name, *measure), "control") for name in controls.distances]
    return cells


def correlations(scores: Continuity, driver: str, every: bool = False) -> Table:
    """The paper's measures, or `every` one, with the controls beside the explainers."""
    coefficients = style.ALL_CORRELATIONS if every else style.CORRELATIONS
    distances = style.ALL_DISTANCES if every else style.DISTANCES
    names = coefficients | distances
    terms = {key: Cell(name, rich=part("term", name, style.HELP[key])) for key, name in names.items()}
    rows = [
        [terms[coefficient], terms[distance], *_values(scores, coefficient, distance, driver)]
        for coefficient, distance in product(coefficients, distances)
    ]
    legend = (
        f"1 is a steady climb. The best in each row is marked; {DASH} means p \u2265 {SIGNIFICANCE} (point at it "
        f"for the value). Over {scores.used.sum()} frames, the reference left out. Frames are not independent, so "
        f"p-values are only a guide. {style.CONTROLS_NOTE if scores.controls else ''}"
    )
    label = "All measures" if every else "Correlations"
    return Table(label, ("", ""), columns(scores), rows, [*notes(scores, driver), legend], block=len(distances))


def for_print(scores: Continuity, driver: str) -> Table:
    """As in the paper: without the controls, and with a heading over every column."""
    table = correlations(replace(scores, controls=None), driver)
    return replace(table, stubs=("Correlation", "Distance"))


def as_text(scores: Continuity, driver: str) -> str:
    legend = f"* best in its row; - means p >= {SIGNIFICANCE}. {style.CONTROLS_NOTE}"
    return replace(correlations(scores, driver), notes=[legend, *notes(scores, driver)]).text()


def as_latex(scores: Continuity, driver: str) -> str:
    legend = f"Against {scores.terms.drivers[driver]}; -- means p >= {SIGNIFICANCE}"
    return replace(for_print(scores, driver), notes=[legend]).latex()


def checks(trace: Trace, scores: Continuity, distance: str) -> Table:
    def cell(check: Check) -> Cell:
        span = 1 if check.explainer else len(scores.distances)
        if check.share is None:
            return Cell(check.note or "undefined", span=span)
        worst = "; ".join(f"{trace.thetas[i]:.4g} and {trace.thetas[j]:.4g}" for i, j in check.worst)
        offenders = [f"worst at \u03b8 {worst}"] if worst else []
        return Cell(f"{check.share:.1%} of {check.count} pairs", span=span, small=offenders)

    cause = "confidence" if trace.changes_class and not trace.of_values else f"change in {trace.terms.output}"
    meanings = {
        1: "More variation, a more distant explanation",
        3: "More variation, a more confident model",
        4: f"More {cause}, a more distant explanation",
    }
    relevant = [check for check in scores.checks if check.distance in (distance, None)]
    rows = []
    for definition, meaning in meanings.items():
        if cells := [cell(check) for check in relevant if check.definition == definition]:
            rows.append([Cell(f"Definition {definition}", small=[meaning]), *cells])
    explainers = [explainer_heading(name) for name in scores.distances]
    return Table("Pair checks", [f"By {style.ALL_DISTANCES[distance]}"], explainers, rows)
