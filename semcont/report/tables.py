"""A run's tables: the correlations as the paper lays them out, and the pair checks."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from semcont.core.trace import Trace
from semcont.report import style
from semcont.report.tabular import DASH, Cell, Table, explainer_heading
from semcont.report.templating import part
from semcont.verdict.continuity import Check, Continuity, Correlation
from semcont.verdict.correlations import SIGNIFICANCE

_GOOD = 0.5  # a correlation that a reader would take for a success


def if_significant(row: Correlation) -> float | None:
    significant = row.p_value is not None and row.p_value < SIGNIFICANCE
    return round(row.value, 3) if significant and row.value is not None else None


def value_cell(row: Correlation, kind: str = "") -> Cell:
    if row.value is None:
        return Cell("undefined", kind, rich=part("term", "n/a", row.note))
    text = DASH if if_significant(row) is None else f"{row.value:.3f}"
    hint = f"{row.value:.3f}, p = {row.p_value:.2g}, {row.n} frames"
    return Cell(text, kind, rich=part("term", DASH, hint)) if text == DASH else Cell(text, kind, hint=hint)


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


def controls_note(scores: Continuity) -> str:
    return f"{style.listed(scores.controls)} are controls: maps that never ask the model." if scores.controls else ""


def lucky_controls(scores: Continuity, driver: str, distances: Sequence[str]) -> list[str]:
    """A note on controls that score well, which a reader might take for a fault of the table."""
    notes = []
    for name, holder in with_controls(scores):
        rows = (holder.correlation(name, *measure, driver) for measure in product(style.CORRELATIONS, distances))
        if holder is not scores and (best := max(if_significant(row) or 0 for row in rows)) >= _GOOD:
            how = "just by following the input" if style.is_exact(name) else "by chance"
            notes.append(f"{style.title(name)} scores {best:.2f} {how}, so a high number alone proves nothing.")
    return notes


def _term(key: str) -> Cell:
    name = (style.ALL_CORRELATIONS | style.ALL_DISTANCES)[key]
    return Cell(name, rich=part("term", name, style.HELP[key]))


def _legend(scores: Continuity, line: str) -> str:
    return (
        f"1 is a steady climb. The best in each {line} is bold; {DASH} means too weak to tell from chance (p \u2265 "
        f"{SIGNIFICANCE}). Over {scores.used.sum()} frames, without the first and any repeats. Frames are not "
        f"independent, so p-values are only a guide. {controls_note(scores)}"
    )


def correlations(scores: Continuity, driver: str, every: bool = False, distance: str = "msd") -> Table:
    """As the paper lays them out: its measures and `distance`, or `every` one. The controls stand beside."""
    coefficients = style.ALL_CORRELATIONS if every else style.CORRELATIONS
    distances = list(style.ALL_DISTANCES if every else dict.fromkeys([*style.DISTANCES, distance]))
    rows = [[*map(_term, measure), *_values(scores, *measure, driver)] for measure in product(coefficients, distances)]
    remarks = [*lucky_controls(scores, driver, distances), *notes(scores, driver), _legend(scores, "row")]
    return Table(
        "All measures" if every else "Correlations", ("", ""), columns(scores), rows, remarks, block=len(distances)
    )


def by_explainer(scores: Continuity, driver: str, distance: str) -> Table:
    """A row per explainer, so that it fits beside the strips however many there are. `distance` comes first."""
    distances = [distance, "wasserstein" if distance == "msd" else "msd"]
    measures = [(coefficient, one) for one in distances for coefficient in style.CORRELATIONS]
    names = [
        Cell(style.title(name), "" if holder is scores else "control", rich=part("explainer", name))
        for name, holder in with_controls(scores)
    ]
    rows = list(zip(names, *(_values(scores, *measure, driver) for measure in measures), strict=True))
    heads = [replace(_term(coefficient), kind="plain") for coefficient, _ in measures]
    groups = [replace(_term(one), span=len(style.CORRELATIONS)) for one in distances]
    remarks = [*lucky_controls(scores, driver, distances), *notes(scores, driver), _legend(scores, "column")]
    return Table("Correlations", [""], heads, rows, remarks, groups, kind="compact")


def question(scores: Continuity, driver: str) -> str:
    return f"Does the map move further with {scores.terms.drivers[driver]}?"


def as_text(scores: Continuity, driver: str) -> str:
    legend = f"* best in its row; - means p >= {SIGNIFICANCE}. {controls_note(scores)}"
    table = correlations(scores, driver)
    return replace(table, notes=[legend, *table.notes[:-1]]).text()


def to_export(scores: Continuity, driver: str, distance: str, caveats: Sequence[str]) -> Table:
    table = correlations(scores, driver, distance=distance)
    remarks = [f"Correlation with {scores.terms.drivers[driver]}.", *caveats, *table.notes]
    return replace(table, stubs=("Correlation", "Distance"), notes=remarks)


def checks(trace: Trace, scores: Continuity, distance: str) -> Table:
    def cell(check: Check) -> Cell:
        span = 1 if check.explainer else len(scores.distances)
        if check.share is None:
            return Cell(check.note or "undefined", span=span)
        worst = "; ".join(f"{trace.thetas[i]:.4g} and {trace.thetas[j]:.4g}" for i, j in check.worst)
        offenders = [f"worst at \u03b8 {worst}"] if worst else []
        return Cell(f"{check.share:.1%} of {check.count} pairs", span=span, small=offenders)

    cause = "confidence" if trace.changes_class and trace.task.has_classes else f"change in {trace.terms.output}"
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
