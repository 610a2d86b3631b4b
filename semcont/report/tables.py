"""The correlation table as the paper lays it out, and the pair checks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import product
from unicodedata import east_asian_width

from semcont.core.trace import Trace
from semcont.metrics.continuity import Check, Continuity, Correlation
from semcont.metrics.correlations import SIGNIFICANCE
from semcont.report import style

DASH = "\u2013"


@dataclass(frozen=True)
class Cell:
    text: str
    best: bool
    detail: str
    control: bool = False

    @property
    def kind(self) -> str:
        if self.control:
            return "control"
        return "best" if self.best else ""


def if_significant(row: Correlation) -> float | None:
    significant = row.p_value is not None and row.p_value < SIGNIFICANCE
    return round(row.value, 3) if significant and row.value is not None else None


def columns(scores: Continuity, controls: bool) -> list[tuple[str, Continuity]]:
    """Each explainer, and each control if wanted, with the scores that hold it."""
    return [(name, part) for part in (scores, scores.controls if controls else None) if part for name in part.distances]


def rows(
    scores: Continuity, driver: str, *, every: bool = False, controls: bool = False
) -> Iterator[tuple[str, str, list[Cell]]]:
    """Each row's correlation and distance, and a cell per column."""
    measures = (style.ALL_CORRELATIONS, style.ALL_DISTANCES) if every else (style.CORRELATIONS, style.DISTANCES)
    for correlation, distance in product(*measures):
        found = [part.correlation(name, correlation, distance, driver) for name, part in columns(scores, controls)]
        best = max((if_significant(row) or 0 for row in found[: len(scores.distances)]), default=0)
        cells = []
        for place, row in enumerate(found):
            shown, control = if_significant(row), place >= len(scores.distances)
            if row.value is None:
                cells.append(Cell("undefined", False, row.note, control))
            else:
                text = DASH if shown is None else f"{shown:.3f}"
                detail = f"{row.value:.3f}, p = {row.p_value:.2g}, {row.n} frames"
                cells.append(Cell(text, shown == best > 0 and not control, detail, control))
        yield correlation, distance, cells


def notes(scores: Continuity, driver: str) -> list[str]:
    by_note: dict[str, dict[str, None]] = {}
    for row in scores.correlations:
        if row.note and row.driver == driver:
            by_note.setdefault(row.note, {})[style.title(row.explainer)] = None
    return [
        f"{', '.join(names)}: {note.replace('undefined:', 'undefined because')}." for note, names in by_note.items()
    ]


def _width(text: str) -> int:
    """In a terminal, where a Chinese character takes two columns."""
    return sum(2 if east_asian_width(char) in "WF" else 1 for char in text)


def as_text(scores: Continuity, driver: str) -> str:
    titles = [style.title(name) for name, _ in columns(scores, controls=True)]
    titles = [" " * (10 - _width(title)) + title for title in titles]
    lines = [f"{'':22}" + "  ".join(titles)]
    for correlation, distance, cells in rows(scores, driver, controls=True):
        values = " ".join(
            cell.text.replace(DASH, "-").rjust(_width(title)) + ("*" if cell.best else " ")
            for cell, title in zip(cells, titles, strict=True)
        )
        lines.append(f"{style.CORRELATIONS[correlation]:10}{style.DISTANCES[distance]:12}{values}")
    return "\n".join(
        [*lines, f"* best in its row; - means p >= {SIGNIFICANCE}. {style.CONTROLS_NOTE}", *notes(scores, driver)]
    )


def as_latex(scores: Continuity, driver: str) -> str:
    names = [style.title(name).replace("_", r"\_") for name in scores.distances]
    lines = [rf"\begin{{tabular}}{{ll{'r' * len(names)}}}", r"\hline"]
    lines += [" & ".join(["Correlation", "Distance", *names]) + r" \\", r"\hline"]
    for correlation, distance, cells in rows(scores, driver):
        values = [rf"\textbf{{{cell.text}}}" if cell.best else cell.text.replace(DASH, "--") for cell in cells]
        lines.append(" & ".join([style.CORRELATIONS[correlation], style.DISTANCES[distance], *values]) + r" \\")
    return "\n".join(
        [*lines, r"\hline", r"\end{tabular}", f"% Against {style.DRIVERS[driver]}; -- means p >= 0.05", ""]
    )


def head(first: str, scores: Continuity, controls: bool = False) -> str:
    names = "".join(
        f'<th scope="col" class="{"" if part is scores else "control"}" style="border-color:{style.colour(name)}">'
        f"{escape(style.title(name))}</th>"
        for name, part in columns(scores, controls)
    )
    return f"<thead><tr>{first}{names}</tr></thead>"


def framed(label: str, heading: str, body: str, footnotes: Sequence[str] = ()) -> str:
    return (
        f'<div class="semcont"><div class="scroll"><table class="scores" aria-label="{label}">'
        f"{heading}<tbody>{body}</tbody></table></div>"
        + "".join(f'<p class="note">{escape(note)}</p>' for note in footnotes)
        + "</div>"
    )


def _term(key: str, name: str) -> str:
    return f'<abbr title="{escape(style.HELP[key])}">{name}</abbr>'


def as_html(scores: Continuity, driver: str, every: bool = False) -> str:
    """The paper's measures, or `every` one, with the controls beside the explainers."""
    body = []
    distances = style.ALL_DISTANCES if every else style.DISTANCES
    for correlation, distance, cells in rows(scores, driver, every=every, controls=True):
        opens = distance == next(iter(distances))
        name = f'<th rowspan="{len(distances)}">{_term(correlation, style.ALL_CORRELATIONS[correlation])}</th>'
        values = "".join(
            f'<td class="{cell.kind}" title="{escape(cell.detail)}">'
            f"{'n/a' if cell.control and cell.text == 'undefined' else cell.text}</td>"
            for cell in cells
        )
        measure = f"<th>{_term(distance, distances[distance])}</th>"
        start = f'<tr class="opens">{name}' if opens else '<tr class="">'
        body.append(f"{start}{measure}{values}</tr>")
    legend = (
        f"1 is a steady climb. The best in each row is marked; {DASH} means p \u2265 {SIGNIFICANCE} (point at it "
        f"for the value). Over {scores.used.sum()} frames, the reference left out. Frames are not independent, so "
        f"p-values are only a guide. {style.CONTROLS_NOTE if scores.controls else ''}"
    )
    heading = head('<th colspan="2"></th>', scores, controls=True)
    return framed("All measures" if every else "Correlations", heading, "".join(body), [*notes(scores, driver), legend])


def checks_html(trace: Trace, scores: Continuity, distance: str) -> str:
    def cell(check: Check, span: int = 1) -> str:
        if check.share is None:
            return f'<td colspan="{span}">{escape(check.note or "undefined")}</td>'
        worst = "; ".join(f"{trace.thetas[i]:.4g} and {trace.thetas[j]:.4g}" for i, j in check.worst)
        offenders = f"<small>worst at &theta; {worst}</small>" if worst else ""
        return f'<td colspan="{span}">{check.share:.1%} of {check.count} pairs{offenders}</td>'

    meanings = {
        1: "More variation, a more distant explanation",
        3: "More variation, a more confident model",
        4: "More confidence, a more distant explanation"
        if trace.changes_class
        else "More change in confidence, a more distant explanation",
    }
    body = []
    for definition, meaning in meanings.items():
        found = [c for c in scores.checks if c.definition == definition and c.distance in (distance, None)]
        if found:
            cells = "".join(cell(check, 1 if check.explainer else len(scores.distances)) for check in found)
            body.append(f'<tr class="opens"><th>Definition {definition}<small>{meaning}</small></th>{cells}</tr>')
    return framed("Pair checks", head(f"<th>By {style.ALL_DISTANCES[distance]}</th>", scores), "".join(body))
