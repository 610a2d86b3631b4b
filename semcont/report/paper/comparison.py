"""Where our values agree with the published ones, by a rule that does not look at either."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from semcont.paper.figures import SETTINGS, Figure
from semcont.paper.published import FACES_ORDER, ROWS
from semcont.questions.study.ranking import Ranking
from semcont.report import style
from semcont.report.tables import if_significant
from semcont.verdict.continuity import Correlation

TOLERANCE = 0.1
RULE = f"A value agrees if it lies within {TOLERANCE} of the paper's, or if neither shows a significant correlation."
_LEAD = ROWS.index(("kendall", "msd"))


@dataclass(frozen=True)
class Compared:
    ours: Correlation
    in_paper: bool = False
    published: float | None = None  # None for a dash
    agrees: bool | None = None  # None where there is nothing to compare with


def compare(figure: Figure) -> dict[str, list[Compared]]:
    """By explainer, in the order of ROWS."""

    def compared(explainer: str, index: int, ours: Correlation) -> Compared:
        if explainer not in figure.published.values:
            return Compared(ours)
        theirs = figure.published.values[explainer][index]
        return Compared(ours, True, theirs, _agree(theirs, if_significant(ours)) if figure.is_comparable else None)

    return {name: [compared(name, *one) for one in enumerate(rows)] for name, rows in figure.values.items()}


def _agree(theirs: float | None, ours: float | None) -> bool:
    if theirs is None or ours is None:
        return theirs is None and ours is None
    return round(abs(theirs - ours), 3) <= TOLERANCE


def _order(values: dict[str, float | None]) -> str:
    """A dash counts as no correlation."""
    by_value: dict[float, list[str]] = {}
    for name, value in values.items():
        by_value.setdefault(0 if value is None else value, []).append(style.title(name))
    return " > ".join(" = ".join(by_value[value]) for value in sorted(by_value, reverse=True))


def _names(explainers: Sequence[str]) -> str:
    return ", ".join(map(style.title, explainers))


def findings(figure: Figure) -> str:
    judged = {name: found for name, found in compare(figure).items() if found[0].agrees is not None}
    if not judged:
        return f"{SETTINGS[figure.setting]}: the paper gives no values for these explainers."
    counts = {name: [one.agrees for one in found].count(True) for name, found in judged.items()}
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
    ours = [one.explainer for one in ranking.rows if one.rank]
    sentences = [f"The paper ranks {_names(FACES_ORDER)}. By their means, ours rank {_names(ours) or 'nothing'}."]
    same, other, open_ = "We find, as the paper does", "We find, against the paper", "We cannot tell apart"
    kinds: dict[str, list[str]] = {same: [], other: [], open_: []}
    for pair in ranking.pairs:
        if {pair.first, pair.second} <= set(FACES_ORDER):
            higher, lower = sorted((pair.first, pair.second), key=FACES_ORDER.index)
            if not (pair.better and higher in ours and lower in ours):
                kinds[open_].append(style.listed([higher, lower]))
            elif pair.better == higher:
                kinds[same].append(f"{style.title(higher)} above {style.title(lower)}")
            else:
                kinds[other].append(f"{style.title(lower)} above {style.title(higher)}")
    return sentences + [f"{kind}: {'; '.join(claims)}." for kind, claims in kinds.items() if claims]


COLUMNS = (
    *("figure", "series", "setting", "explainer", "driver", "distance", "correlation"),
    *("published", "value", "p_value", "agrees", "note"),
)


def rows(figures: Sequence[Figure]) -> Iterator[list[object]]:
    """For comparison.csv."""
    for figure in figures:
        for one in chain.from_iterable(compare(figure).values()):
            ours, agrees = one.ours, {True: "yes", False: "no", None: None}[one.agrees]
            where = [figure.published.figure, figure.name, figure.setting, ours.explainer, ours.driver, ours.distance]
            yield [*where, ours.correlation, one.published, ours.value, ours.p_value, agrees, ours.note]
