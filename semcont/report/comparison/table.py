"""A comparison in figures: for its report, the terminal and a paper."""

from collections.abc import Iterator

from semcont.questions.compare.record import Comparison, Overall, Standing
from semcont.questions.compare.standing import points
from semcont.report.tabular import DASH, Cell, Table, headings
from semcont.verdict.merit import CONFIDENCE

Row = tuple[str, object, object, object, object]  # the measure, before, after, the difference, and of how many
_TRUST = {True: "yes", False: "no", None: "unknown"}


def table(comparison: Comparison) -> Table:
    rows = [*_counts(comparison), *(row for one in comparison.explainers.values() for row in _of(one, comparison.kind))]
    cells = [[Cell(DASH if one is None else str(one)) for one in row] for row in rows]
    note = f"In brackets: {CONFIDENCE:.0%} intervals. A difference is after less before, paired by input."
    has_intervals = any("(" in cell.text for row in cells for cell in row[1:])
    columns = headings("Before", "After", "Difference", "Of")
    return Table("Before and after", ["Measure"], columns, cells, [note] if has_intervals else [])


def _counts(comparison: Comparison) -> Iterator[Row]:
    changes = comparison.changes
    if told := [one for one in changes if one.prediction_changed is not None]:
        yield "Predictions that changed", None, None, sum(bool(one.prediction_changed) for one in told), len(told)
    if told := [one for one in changes if one.map_changed is not None and not one.prediction_changed]:
        yield "Maps that changed alone", None, None, sum(bool(one.map_changed) for one in told), len(told)
    if told := [one for one in changes if None not in (one.before.is_right, one.after.is_right)]:
        before, after = sum(not one.before.is_right for one in told), sum(not one.after.is_right for one in told)
        yield "Mistakes, by the folders' names", before, after, after - before, len(told)


def _of(standing: Standing, kind: str) -> Iterator[Row]:
    title, before, after = standing.title, standing.before or Overall(), standing.after or Overall()
    if standing.before or standing.after:
        yield f"{title}: trusted", _TRUST[before.trusted], _TRUST[after.trusted], None, None
    if shares := standing.holding:
        what = "maps that hold" if kind == "gallery" else "series on which it is trusted"
        yield (
            f"{title}: {what}",
            f"{shares.before:.0%}",
            f"{shares.after:.0%}",
            points(shares.difference),
            shares.inputs,
        )
    if merit := standing.merit:
        yield f"{title}: merit", f"{merit.before:z.2f}", f"{merit.after:z.2f}", merit.difference, merit.inputs
    elif before.merit or after.merit:
        yield f"{title}: merit", before.merit, after.merit, None, None
