"""The correlation table as the paper lays it out, and the pair checks."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from semcont.metrics.continuity import Check, Continuity, Correlation
from semcont.metrics.correlations import SIGNIFICANCE
from semcont.report import style
from semcont.trace import Trace

DASH = "\u2013"


@dataclass(frozen=True)
class Cell:
    text: str
    best: bool
    detail: str


def lead_driver(trace: Trace) -> str:
    return "confidence" if trace.changes_class else "theta"


def _shown(row: Correlation) -> float | None:
    significant = row.p_value is not None and row.p_value < SIGNIFICANCE
    return round(row.value, 3) if significant and row.value is not None else None


def rows(scores: Continuity, driver: str) -> Iterator[tuple[str, str, list[Cell]]]:
    """Each row's correlation and distance, and a cell per explainer."""
    for correlation in style.CORRELATIONS:
        for distance in style.DISTANCES:
            found = [scores.correlation(name, correlation, distance, driver) for name in scores.distances]
            best = max((value for row in found if (value := _shown(row)) is not None and value > 0), default=None)
            cells = []
            for row in found:
                if row.value is None:
                    cells.append(Cell("undefined", False, row.note))
                else:
                    shown = _shown(row)
                    detail = f"{row.value:.3f}, p = {row.p_value:.2g}, {row.n} frames"
                    cells.append(
                        Cell(DASH if shown is None else f"{shown:.3f}", best is not None and shown == best, detail)
                    )
            yield correlation, distance, cells


def notes(scores: Continuity, driver: str) -> list[str]:
    by_note: dict[str, dict[str, None]] = {}
    for row in scores.correlations:
        if row.note and row.driver == driver:
            by_note.setdefault(row.note, {})[style.title(row.explainer)] = None
    return [
        f"{', '.join(names)}: {note.replace('undefined:', 'undefined because')}." for note, names in by_note.items()
    ]


def as_text(scores: Continuity, driver: str) -> str:
    lines = [f"{'':22}" + "".join(f"{style.title(name):>11} " for name in scores.distances)]
    for correlation, distance, cells in rows(scores, driver):
        values = "".join(f"{cell.text.replace(DASH, '-'):>11}{'*' if cell.best else ' '}" for cell in cells)
        lines.append(f"{style.CORRELATIONS[correlation]:10}{style.DISTANCES[distance]:12}{values}")
    return "\n".join([*lines, f"* best in its row; - means p >= {SIGNIFICANCE}", *notes(scores, driver)])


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


def _head(first: str, scores: Continuity) -> str:
    names = "".join(
        f'<th scope="col" style="border-color:{style.colour(name)}">{escape(style.title(name))}</th>'
        for name in scores.distances
    )
    return f"<thead><tr>{first}{names}</tr></thead>"


def _term(key: str, name: str) -> str:
    return f'<abbr title="{escape(style.HELP[key])}">{name}</abbr>'


def as_html(scores: Continuity, driver: str) -> str:
    body = []
    for correlation, distance, cells in rows(scores, driver):
        opens = distance == next(iter(style.DISTANCES))
        name = f'<th rowspan="{len(style.DISTANCES)}">{_term(correlation, style.CORRELATIONS[correlation])}</th>'
        values = "".join(
            f'<td class="{"best" * cell.best}" title="{escape(cell.detail)}">{cell.text}</td>' for cell in cells
        )
        measure = f"<th>{_term(distance, style.DISTANCES[distance])}</th>"
        body.append(f'<tr class="{"opens" * opens}">{name * opens}{measure}{values}</tr>')
    legend = (
        f"1 is perfectly continuous. The best in each row is marked; {DASH} means p \u2265 {SIGNIFICANCE} (point at it "
        f"for the value). Over {scores.used.sum()} frames, the reference left out. Frames are not independent, so "
        "p-values are only a guide."
    )
    return (
        f'<div class="semcont"><div class="scroll"><table class="scores" aria-label="Correlations">'
        f"{_head('<th>Correlation</th><th>Distance</th>', scores)}<tbody>{''.join(body)}</tbody></table></div>"
        + "".join(f'<p class="note">{escape(note)}</p>' for note in [*notes(scores, driver), legend])
        + "</div>"
    )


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
    return (
        f'<div class="semcont"><div class="scroll"><table class="scores" aria-label="Pair checks">'
        f"{_head(f'<th>By {style.DISTANCES[distance]}</th>', scores)}<tbody>{''.join(body)}</tbody></table></div></div>"
    )
