"""A study in sentences, and as a table for the terminal."""

from statistics import fmean
from typing import get_args

from semcont.core.errors import count
from semcont.core.folders import some
from semcont.engine.catalogue import catalogue
from semcont.questions.study.bootstrap import FEWEST_REFERENCES
from semcont.questions.study.ranking import Pair, Ranking, RankingRow
from semcont.questions.study.results import ALL, Group, Measure, Results
from semcont.questions.study.summary import findings
from semcont.questions.study.trust import Share, choice, contenders, shares
from semcont.report import style
from semcont.report.summary import doing, inputs, with_model
from semcont.report.tabular import Cell, Table
from semcont.verdict.label import FAVOURABLE, Label
from semcont.verdict.merit import Mean
from semcont.verdict.recommendation import among_the_trusted

VERDICTS = get_args(Label)
TRUST = {True: "trusted", False: "not trusted", None: "undecided"}
_MOST_NOTES = 8


def headline(results: Results) -> str:
    model, total = with_model(results.options.model), len(results.finished) + len(results.failed) + results.pending
    if results.pending:
        return f"An unfinished study, at {len(results.finished)} of {total} series, {model}"
    if variations := [group.variation for group in results.variations()]:
        what = inputs(results.options, len({entry.reference for entry in results.finished}))
        return f"{doing(variations, what, results.options.modality)}, {model}"
    return f"Following {len(results.finished)} ready-made series, {model}"


def group_name(group: Group) -> str:
    return next((part for part in group if part != ALL), "all series").capitalize()


def measure_name(results: Results, measure: Measure) -> str:
    correlation = style.ALL_CORRELATIONS.get(measure.correlation, measure.correlation)
    distance = style.ALL_DISTANCES.get(measure.distance, measure.distance)
    if measure.correlation != "dcor":  # whose name says it already
        correlation += " correlation"
    return f"{correlation} of {distance} with {results.terms.drivers[measure.driver]}"


def number(value: float | None) -> str:
    return "undefined" if value is None else f"{value:z.3f}"


def interval(low: float | None, high: float | None) -> str:
    return "no interval" if low is None else f"{number(low)} to {number(high)}"


def share(part: float) -> str:
    """Never 0% or 100% unless it is so."""
    if 0 < part < 1:
        part = min(max(part, 0.01), 0.99)
    return f"{part:.0%}"


def places(one: RankingRow) -> str:
    if one.rank is None:
        return "none"
    return f"{one.best_rank}" if one.best_rank == one.worst_rank else f"{one.best_rank} to {one.worst_rank}"


def trusted_on(one: Share) -> tuple[str, str]:
    """The share, and its interval with how much it leaves out."""
    if one.trusted is None or one.low is None or one.high is None:
        return "unknown", "no series could tell"
    untold = f"; {share(one.unknown)} could not tell" if one.unknown else ""
    return share(one.trusted), f"{share(one.low)} to {share(one.high)}{untold}"


def merits(results: Results, group: Group) -> dict[str, Mean]:
    return {name: one.merit for name, one in findings(results, group).items() if one.merit}


def most_trusted(results: Results, group: Group, reasons: bool = False) -> str:
    """What a study leads with. With `reasons`, it says why if there is no winner."""
    field = contenders(results, group)
    if not field:
        return "This study has no merits, so go by its verdicts, or run it again with the tests of trust."
    found = choice(results, group)
    to_go = f" {results.pending} series are still to go." if results.pending else ""
    if found:
        winner, (steady, told) = found.winner, found.winner.evidence.steady_on
        words = (
            f"Use {winner.title}. Its merit is {winner.evidence.merit}, and it was steady on {steady} of {told} series."
        )
        return words + among_the_trusted(found) + to_go
    if results.pending:
        return f"No answer yet: none is trusted so far, with {results.pending} series to go."
    is_open = any(one.evidence.trusted is None for one in field)
    opening = "No explainer could be confirmed on these series." if is_open else "Use none of these."
    return " ".join([opening, *(f"{one.title}: {one.evidence.reason}." for one in field if reasons)])


def _has_highest_correlation(results: Results, group: Group, name: str) -> str:
    counts = results.verdicts(group, name)
    favourable = sum(counts[label] for label in FAVOURABLE) / max(1, counts.total())
    caveat = f", but a favourable verdict on only {share(favourable)} of the series" if favourable < 0.9 else ""
    return f"{style.title(name)} has the highest correlation{caveat}."


def _wins(names: list[str], pairs: list[Pair]) -> list[str]:
    """Those that beat the same others share a sentence."""
    winners: dict[tuple[str, ...], list[str]] = {}
    for name in names:
        opponents = {one for pair in pairs if pair.better == name for one in (pair.first, pair.second)} - {name}
        if beaten := tuple(other for other in names if other in opponents):
            winners.setdefault(beaten, []).append(name)
    return [
        f"{style.listed(better)} {'score' if better[1:] else 'scores'} higher than {style.listed(worse)}."
        for worse, better in winners.items()
    ]


def conclusion(results: Results, group: Group, ranking: Ranking) -> list[str]:
    ranked = {one.explainer: one for one in ranking.rows if one.rank}
    pairs = [pair for pair in ranking.pairs if {pair.first, pair.second} <= ranked.keys()]
    ties = [pair for pair in pairs if not pair.better]
    sentences = []
    if ranked and all(one.low is None for one in ranked.values()):
        sentences.append(f"Too few to judge: an interval needs scores from {FEWEST_REFERENCES} inputs or series.")
    elif pairs and len(ties) == len(pairs):
        sentences.append("These series cannot tell the correlations apart.")
    elif pairs:
        sentences += [
            _has_highest_correlation(results, group, name) for name, one in ranked.items() if one.worst_rank == 1
        ]
        sentences += _wins(list(ranked), pairs)
        sentences.append("No other difference is clear." if ties else "Every difference is clear.")
    unranked = (style.title(one.explainer) for one in ranking.rows if not one.rank)
    return [*sentences, *(f"{title} is not ranked: it has no score for most series." for title in unranked)]


def control(results: Results, group: Group, measure: Measure) -> list[str]:
    """What a map scores that never asks the model."""
    found = [results.finished[row].edges.get(measure.driver) for row in results.rows(group)]
    if (measure.distance, measure.correlation) != ("msd", "kendall") or found.count(None) > len(found) / 2:
        return []
    mean = number(fmean(value for value in found if value is not None))
    first = style.title(next(iter(catalogue(results.options.modality).modality.controls)))
    return [f"For scale, the control {first}, which never asks the model, scores {mean}."]


def positive(results: Results) -> str:
    meaning = "the class that is explained" if results.positive is None else results.label(results.positive)
    return f"Positive means {meaning}. The case compares the model's prediction for the last frame with the truth."


def notes(results: Results) -> list[str]:
    """What was left out, and the series' own warnings, each said once."""
    series_by_note: dict[str, list[str]] = {}
    for entry in results.finished:
        for note in (*entry.failures.values(), *entry.warnings):
            series_by_note.setdefault(note, []).append(entry.name)
    commonest = sorted(series_by_note.items(), key=lambda item: len(item[1]), reverse=True)
    found = list(results.notes)
    for note, names in commonest[:_MOST_NOTES]:
        found.append(note if len(names) == len(results.finished) else f"{some(names)}: {note}")
    if left_out := commonest[_MOST_NOTES:]:
        found.append(f"study.json has {count(len(left_out), 'more note')} on single series.")
    return found


def as_text(results: Results, group: Group, ranking: Ranking) -> str:
    trust = {one.explainer: one for one in shares(results, group)}
    verdict_rows, merit = [], merits(results, group)
    for name in trust or results.explainers:
        counts = results.verdicts(group, name)
        labels = ", ".join(f"{share(counts[label] / counts.total())} {label}" for label in VERDICTS if counts[label])
        trusted = trusted_on(trust[name]) if trust else ("unknown", "")
        verdict_rows.append([Cell(text) for text in (style.title(name), str(merit.get(name, "")), *trusted, labels)])
    columns = [Cell("Merit"), Cell("Trusted"), Cell("95% interval", "words"), Cell("Verdicts", "words")]
    verdicts = Table("Verdicts", ["Explainer"], columns, verdict_rows)

    rows = []
    for one in ranking.rows:
        values = number(one.mean), interval(one.low, one.high), share(one.undefined)
        rows.append([Cell(text) for text in (places(one), style.title(one.explainer), *values)])
    columns = [Cell("Mean"), Cell("95% interval", "words"), Cell("Undefined")]
    sentences = [*conclusion(results, group, ranking), *control(results, group, results.lead)]
    table = Table("Ranking", ("Rank", "Explainer"), columns, rows, sentences)
    heading = f"{group_name(group)} ({len(results.rows(group))})\n{most_trusted(results, group, reasons=True)}"
    return f"{heading}\n{verdicts.text()}\n{measure_name(results, results.lead)}:\n{table.text()}"
