"""A study's tables as HTML, for the dashboard and report.html alike."""

from collections.abc import Iterable, Mapping
from html import escape

from semcont.report import style
from semcont.report.study import words
from semcont.study.ranking import Pair, Ranking, Standing
from semcont.study.results import Group, Results


def table(label: str, head: str, rows: Iterable[str], *notes: str) -> str:
    body = "".join(f'<tr class="opens">{row}</tr>' for row in rows)
    return (
        f'<div class="semcont"><div class="scroll"><table class="scores study" aria-label="{escape(label)}">'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
        + "".join(f'<p class="note">{escape(note)}</p>' for note in notes)
        + "</div>"
    )


def name(explainer: str) -> str:
    return f'<i class="dot" style="background:{style.colour(explainer)}"></i>{escape(style.title(explainer))}'


def columns(*titles: str) -> str:
    return "".join(f'<th scope="col" class="plain">{title}</th>' for title in titles)


def explainer_columns(explainers: Iterable[str]) -> str:
    return "".join(
        f'<th scope="col" style="border-color:{style.colour(one)}">{escape(style.title(one))}</th>'
        for one in explainers
    )


def standings(ranking: Ranking, *notes: str) -> str:
    rows = (
        f"<th>{words.places(one)}</th><th>{name(one.explainer)}</th><td><b>{words.number(one.mean)}</b></td>"
        f"<td>{words.interval(one.low, one.high)}</td><td>{words.number(one.median)}</td>"
        f"<td>{words.share(one.undefined)}</td>"
        for one in ranking.standings
    )
    return table(
        "Ranking",
        "<th>Rank</th><th>Explainer</th>" + columns("Mean", "95% interval", "Median", "Undefined"),
        rows,
        *notes,
        "1 is perfectly continuous, which does not show that a map is right. A range of ranks is what the "
        "comparisons leave open. Series without a score, as with flat maps, are left out of the mean.",
    )


def pairs(ranking: Ranking) -> str:
    def row(pair: Pair) -> str:
        unsure = "too few series" if pair.low is None else "cannot be told apart"
        finding = f"<b>{escape(style.title(pair.better))}</b> scores higher" if pair.better else unsure
        return (
            f"<th>{escape(style.title(pair.first))} &minus; {escape(style.title(pair.second))}</th>"
            f"<td>{words.number(pair.difference)}</td><td>{words.interval(pair.low, pair.high)}</td><td>{finding}</td>"
        )

    return table(
        "Paired comparisons",
        "<th>Pair</th>" + columns("Difference", "Interval", "Finding"),
        map(row, ranking.pairs),
        "Each pair is compared series by series. The intervals are widened to hold together at about 95%.",
    )


def overview(results: Results, rankings: Mapping[Group, Ranking], label: str, *notes: str) -> str:
    """A row per group, a column per explainer."""

    def cell(one: Standing, ranking: Ranking) -> str:
        best = one.best_rank == 1 and any((other.best_rank or 0) > 1 for other in ranking.standings)
        details = [] if one.mean is None else [words.interval(one.low, one.high)]
        if 0 < one.undefined < 1:
            details.append(f"{words.share(one.undefined)} undefined")
        small = "".join(f"<small>{detail}</small>" for detail in details)
        return f'<td class="{"best" if best else ""}">{words.number(one.mean)}{small}</td>'

    rows = (
        f"<th>{escape(words.group_name(group))}<small>{len(results.rows(group))} series</small></th>"
        + "".join(cell(ranking.of(explainer), ranking) for explainer in results.explainers)
        for group, ranking in rankings.items()
    )
    legend = "Means with 95% intervals. Where a row has a clear difference, those that nothing beats are marked."
    return table(label, f"<th></th>{explainer_columns(results.explainers)}", rows, legend, *notes)


def verdicts(results: Results, group: Group) -> str:
    def row(explainer: str) -> str:
        counts = results.verdicts(group, explainer)
        shares = [counts[label] / (counts.total() or 1) for label in words.VERDICTS]
        bar = "".join(f'<i class="verdict-{kind}" style="flex:{part}"></i>' for kind, part in enumerate(shares))
        cells = "".join(f"<td>{words.share(part) if counts else '&ndash;'}</td>" for part in shares)
        return f'<th>{name(explainer)}<span class="shares">{bar}</span></th>{cells}'

    titles = (f'<i class="dot verdict-{kind}"></i>{label.capitalize()}' for kind, label in enumerate(words.VERDICTS))
    note = "The share of series with each verdict. A verdict also weighs noise and jumps, which a correlation does not."
    return table("Verdicts", f"<th>Explainer</th>{columns(*titles)}", map(row, results.explainers), note)


def failures(results: Results) -> str:
    items = [f"<li><b>{escape(entry.name)}</b>: {escape(str(entry.error))}</li>" for entry in results.failed[:50]]
    more = f"<li>and {len(results.failed) - 50} more, listed in study.json</li>" if results.failed[50:] else ""
    return f"<ul>{''.join(items)}{more}</ul>"
