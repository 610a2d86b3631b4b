"""A study's tables, for the dashboard and report.html alike."""

from collections.abc import Iterator, Mapping

from markupsafe import Markup

from semcont.core.errors import count
from semcont.questions.choose.words import listed
from semcont.questions.study import trust
from semcont.questions.study.ranking import Pair, Ranking, RankingRow
from semcont.questions.study.results import Group, Measure, Results
from semcont.questions.study.summary import Finding, findings
from semcont.report import citing, style
from semcont.report.study import words
from semcont.report.tabular import DASH, Cell, Table, explainer_heading, headings
from semcont.report.templating import part, render


def standings(ranking: Ranking, *notes: str) -> Table:
    def row(one: RankingRow) -> list[Cell]:
        name = Cell(style.title(one.explainer), rich=part("explainer", one.explainer))
        mean = Cell(words.number(one.mean), rich=part("bold", words.number(one.mean)))
        others = words.interval(one.low, one.high), words.number(one.median), words.share(one.undefined)
        return [Cell(words.places(one)), name, mean, *map(Cell, others)]

    legend = (
        "1 means that the distance only ever rises, which a map with jumps can reach too. A range of ranks is what the "
        "comparisons leave open. Series without a score, as with flat maps, are left out of the mean."
    )
    columns, rows = headings("Mean", "95% interval", "Median", "Undefined"), [row(one) for one in ranking.rows]
    return Table("Ranking", ("Rank", "Explainer"), columns, rows, [*notes, legend], kind="study")


def to_export(results: Results, group: Group, measure: Measure, ranking: Ranking) -> Table:
    trusted = {one.explainer: one.trusted for one in trust.shares(results, group)}

    def row(name: str, one: Finding) -> list[Cell]:
        share, ranked = trusted.get(name), ranking.of(name)
        numbers = [DASH if value is None else f"{value:z.2f}" for value in (*(one.merit or [None] * 3), share)]
        counts = str(one.marks), str(one.series), citing.samples(one.samples).replace(",", "") or DASH
        correlation = [
            DASH if value is None else words.number(value) for value in (ranked.mean, ranked.low, ranked.high)
        ]
        texts = style.title(name), words.TRUST[one.trusted], *numbers, *counts, *correlation, words.places(ranked)
        return list(map(Cell, texts))

    notes = [
        f"{words.group_name(group)}. Low and High bound the merit's 90% interval, from one mark for each input.",
        "Passed is the share of the series that could tell on which it passed every test. Samples are for one map.",
        f"Correlation is the mean {words.measure_name(results, measure)}. From and To bound its 95% interval.",
        "Rank is by that correlation. A range of ranks is what the paired comparisons leave open.",
    ]
    columns = headings(
        "Merit", "Low", "High", "Passed", "Marks", "Series", "Samples", "Correlation", "From", "To", "Rank"
    )
    rows = [row(*one) for one in findings(results, group).items()]
    return Table("Study", ["Explainer", "Verdict"], columns, rows, notes)


def reasons(results: Results, group: Group) -> Markup:
    """Why each explainer is trusted or not, and on how much that rests."""

    def line(name: str, one: Finding) -> tuple[str, str, str]:
        counts = [f"{one.series} series", *([count(one.marks, "mark")] if one.marks else [])]
        counts += [f"{citing.samples(one.samples)} samples a map"] if one.samples else []
        opening = f"{words.TRUST[one.trusted]}, since " if one.marks else ""
        basis = f" From {listed(counts)}." if one.series else ""
        return style.colour(name), style.title(name), f"{opening}{one.reason}.{basis}"

    found = findings(results, group)
    if not any(one.marks or one.samples for one in found.values()):
        return Markup()
    return render("answer/reasons.html", lines=[line(*one) for one in found.items()], label="Reasons")


def pairs(ranking: Ranking) -> Table:
    def row(pair: Pair) -> list[Cell]:
        finding = Cell("too few series" if pair.low is None else "cannot be told apart", "wraps")
        if pair.better:
            better = style.title(pair.better)
            finding = Cell(f"{better} scores higher", "wraps", rich=part("bold", better, " scores higher"))
        names = f"{style.title(pair.first)} \u2212 {style.title(pair.second)}"
        return [Cell(names), Cell(words.number(pair.difference)), Cell(words.interval(pair.low, pair.high)), finding]

    legend = "Each pair is compared series by series. The intervals are widened to hold together at about 95%."
    columns, rows = headings("Difference", "Interval", "Finding"), [row(pair) for pair in ranking.pairs]
    return Table("Paired comparisons", ["Pair"], columns, rows, [legend], kind="study")


def overviews(results: Results, rankings: Mapping[Group, Ranking]) -> Iterator[Table]:
    """By variation and by case, where the study has them."""
    if len(results.variations()) > 1:
        yield _overview("By variation", results, rankings, results.variations())
    if results.cases():
        yield _overview("By case", results, rankings, results.cases(), words.positive(results))


def _overview(label: str, results: Results, ranked: Mapping[Group, Ranking], groups: list[Group], *notes: str) -> Table:
    def cell(explainer: str, ranking: Ranking) -> Cell:
        one = ranking.of(explainer)
        any_beaten = any(other.best_rank not in (None, 1) for other in ranking.rows)
        details = [] if one.mean is None else [words.interval(one.low, one.high)]
        if 0 < one.undefined < 1:
            details.append(f"{words.share(one.undefined)} undefined")
        return Cell(words.number(one.mean), "best" if one.best_rank == 1 and any_beaten else "", small=details)

    rows = []
    for group in groups:
        name = Cell(words.group_name(group), small=[f"{len(results.rows(group))} series"])
        rows.append([name, *(cell(explainer, ranked[group]) for explainer in results.explainers)])
    legend = "Means with 95% intervals. Where a row has a clear difference, those that nothing beats are marked."
    columns = [explainer_heading(explainer) for explainer in results.explainers]
    return Table(label, [""], columns, rows, [legend, *notes], kind="study")


def verdicts(results: Results, group: Group) -> Table:
    trusted = {one.explainer: one for one in trust.shares(results, group)}
    rows, merits = [], words.merits(results, group)
    for explainer in trusted or results.explainers:
        counts = results.verdicts(group, explainer)
        shares = [counts[label] / counts.total() for label in words.VERDICTS] if counts else []
        texts = [words.share(share) for share in shares] if counts else [DASH] * len(words.VERDICTS)
        lead = Cell("unknown")
        if one := trusted.get(explainer):
            text, interval = words.trusted_on(one)
            lead = Cell(text, rich=part("bold", text), small=[interval])
        name = Cell(style.title(explainer), rich=part("verdict_shares", explainer, shares))
        merit = Cell(DASH)
        if mean := merits.get(explainer):
            merit = Cell(f"{mean.value:z.2f}", small=[f"{mean.low:z.2f} to {mean.high:z.2f}"])
        rows.append([name, merit, lead, *map(Cell, texts)])
    titles = [label.capitalize() for label in words.VERDICTS]
    columns = [Cell(title, "plain", rich=part("verdict_key", place, title)) for place, title in enumerate(titles)]
    note = (
        "Merit, with its 90% interval, is how true a map is to the model. The rest are shares of the series. Trusted, "
        "with its 95% interval, counts only those that could tell. It means a favourable verdict and a map that is "
        f"faithful, about its {results.terms.subject} and repeatable."
    )
    return Table("Verdicts", ["Explainer"], [Cell("Merit"), Cell("Trusted"), *columns], rows, [note], kind="study")
