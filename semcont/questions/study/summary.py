"""A study's conclusion for each explainer, for its tables and for programs."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from semcont.questions.study.ranking import rank
from semcont.questions.study.results import Group, Results
from semcont.questions.study.trust import choice, contenders, shares
from semcont.verdict.merit import Mean
from semcont.verdict.notebook import DrawsItself

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Finding:
    trusted: bool | None
    reason: str  # a clause
    merit: Mean | None
    marks: int  # one for each input that told anything
    series: int  # that it gave maps for
    samples: list[int]  # for one map: each count that it used, where it draws any


def findings(results: Results, group: Group) -> dict[str, Finding]:
    """The most often trusted first."""
    entries = [results.finished[row] for row in results.rows(group)]
    marked = {one.name: one.evidence for one in contenders(results, group)}

    def finding(name: str) -> Finding:
        series = sum(name in entry.verdicts for entry in entries)
        samples = sorted({entry.samples[name] for entry in entries if name in entry.samples})
        if not (evidence := marked.get(name)):
            reason = "its merit was not measured" if series else "it gave no maps"
            return Finding(None, reason, None, 0, series, samples)
        marks = sum(mark.fidelity is not None for mark in evidence.marks)
        merit = evidence.merit if evidence.specificity else None
        return Finding(evidence.trusted, evidence.reason, merit, marks, series, samples)

    return {name: finding(name) for name in [one.explainer for one in shares(results, group)] or results.explainers}


def chosen(results: Results, group: Group) -> str | None:
    found = choice(results, group)
    return found.winner.name if found else None


class StudyResults(Results, DrawsItself):
    """What `semcont.study` gives."""

    @property
    def use(self) -> str | None:
        """The explainer to use."""
        return chosen(self, Group())

    def to_dataframe(self) -> "DataFrame":
        """A row per explainer. `correlation` is the mean of the leading measure."""
        from pandas import DataFrame

        ranking = rank(self, Group(), [self.lead])[self.lead] if self.finished else None
        rows = {
            name: asdict(one)
            | dict(zip(("merit", "merit_low", "merit_high"), one.merit or [None] * 3, strict=True))
            | {"correlation": ranking and ranking.of(name).mean}
            for name, one in findings(self, Group()).items()
        }
        return DataFrame.from_dict(rows, orient="index").rename_axis("explainer")

    def __repr__(self) -> str:
        return f"<Study of {len(self.finished)} series, with {', '.join(self.explainers)}>"
