"""Where our values agree with the published ones, by a rule that does not look at either."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from semcont.metrics.continuity import Correlation
from semcont.paper.figures import SETTINGS, Figure
from semcont.paper.published import FACES_ORDER, ROWS, SHAPES
from semcont.report import style
from semcont.report.tables import if_significant
from semcont.study.ranking import Ranking

TOLERANCE = 0.1
RULE = f"A value agrees if it lies within {TOLERANCE} of the paper's, or if neither shows a significant correlation."
_LEAD = ROWS.index(("kendall", "msd"))


@dataclass(frozen=True)
class Cell:
    ours: Correlation
    in_paper: bool
    published: float | None
    agrees: bool | None  # None where there is nothing to compare with

    @property
    def text(self) -> str:
        return "undefined" if self.ours.value is None else text(if_significant(self.ours))


def text(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def cells(figure: Figure) -> dict[str, list[Cell]]:
    """By explainer, in the order of ROWS. The paper's faces are not ours, so their values are not judged."""

    def cell(explainer: str, index: int, ours: Correlation) -> Cell:
        if explainer not in figure.published.values:
            return Cell(ours, False, None, None)
        theirs, shown = figure.published.values[explainer][index], if_significant(ours)
        agrees = theirs is shown if theirs is None or shown is None else round(abs(theirs - shown), 3) <= TOLERANCE
        return Cell(ours, True, theirs, agrees if figure.name in SHAPES else None)

    return {name: [cell(name, *one) for one in enumerate(rows)] for name, rows in figure.values.items()}


def _order(values: dict[str, float | None]) -> str:
    """A dash counts as no correlation."""
    levels = sorted({value or 0 for value in values.values()}, reverse=True)
    return " > ".join(" = ".join(style.title(name) for name in values if (values[name] or 0) == at) for at in levels)


def _names(explainers: Sequence[str]) -> str:
    return ", ".join(map(style.title, explainers))


def findings(figure: Figure) -> str:
    judged = {name: found for name, found in cells(figure).items() if found[0].agrees is not None}
    if not judged:
        return f"{SETTINGS[figure.setting]}: the paper gives no values for these explainers."
    counts = {name: sum(bool(cell.agrees) for cell in found) for name, found in judged.items()}
    each = ", ".join(f"{style.title(name)} {count}" for name, count in counts.items())
    sentence = f"{SETTINGS[figure.setting]}: {sum(counts.values())} of {len(ROWS) * len(judged)} values agree ({each})."
    if len(judged) == 1:
        return sentence
    theirs = _order({name: found[_LEAD].published for name, found in judged.items()})
    ours = _order({name: if_significant(found[_LEAD].ours) for name, found in judged.items()})
    outcome = "as in the paper" if ours == theirs else f"not the paper's {theirs}"
    return f"{sentence} By Kendall on MSD the order is {ours}, {outcome}."


def ranking_findings(ranking: Ranking) -> list[str]:
    """Our paired comparisons against the paper's order."""
    ours = [one.explainer for one in ranking.standings if one.rank]
    sentences = [f"The paper ranks {_names(FACES_ORDER)}. By their means, ours rank {_names(ours) or 'nothing'}."]
    kinds: dict[str, list[str]] = {"Confirmed": [], "Reversed here": [], "Not settled here": []}
    for pair in ranking.pairs:
        if {pair.first, pair.second} <= set(FACES_ORDER):
            higher, lower = sorted((pair.first, pair.second), key=FACES_ORDER.index)
            clear = pair.better and higher in ours and lower in ours
            kind = "Not settled here" if not clear else "Confirmed" if pair.better == higher else "Reversed here"
            kinds[kind].append(f"{style.title(higher)} above {style.title(lower)}")
    return sentences + [f"{kind}: {'; '.join(claims)}." for kind, claims in kinds.items() if claims]


COLUMNS = (
    *("figure", "series", "setting", "explainer", "driver", "distance", "correlation"),
    *("published", "value", "p_value", "agrees", "note"),
)


def rows(figures: Sequence[Figure]) -> Iterator[list[object]]:
    """For comparison.csv."""
    for figure in figures:
        for cell in (cell for found in cells(figure).values() for cell in found):
            ours, agrees = cell.ours, {True: "yes", False: "no", None: None}[cell.agrees]
            where = [figure.published.figure, figure.name, figure.setting, ours.explainer, ours.driver, ours.distance]
            yield [*where, ours.correlation, cell.published, ours.value, ours.p_value, agrees, ours.note]
