"""A study's paragraph to cite. Each sentence is read from its record, and is left out where that has nothing."""

from semcont.engine.catalogue import catalogue, file_keys
from semcont.questions.choose.words import listed
from semcont.questions.study.ranking import Ranking
from semcont.questions.study.results import Entry, Group, Measure, Results
from semcont.questions.study.summary import Finding, findings
from semcont.questions.study.trust import choice, contenders, shares
from semcont.report import citing, style
from semcont.report.study import words
from semcont.report.summary import inputs


def methods(results: Results, group: Group, measure: Measure, ranking: Ranking) -> str:
    options, entries = results.options, [results.finished[row] for row in results.rows(group)]
    found, modality = findings(results, group), catalogue(options.modality).modality
    tried = {name: one for name, one in found.items() if one.series}
    named = listed(citing.explainer(name, options.settings, modality, one.samples) for name, one in tried.items())
    where = citing.where(options, results.versions, results.fingerprints.get("model"))
    trusted = {one.explainer: one.trusted for one in shares(results, group)}
    sentences = [
        f"We {'compared' if len(tried) > 1 else 'tested'} {named} on {where}.",
        citing.without_maps([name for name in found if name not in tried]),
        _series(results, group, entries),
        f"{len(results.failed)} more series could not be run." if results.failed else "",
        f"The study was stopped with {results.pending} series to go." if results.pending else "",
        _tests(entries),
        *(
            [citing.merit(results.terms), citing.intervals("Its intervals")]
            if any(one.merit for one in tried.values())
            else []
        ),
        *(_outcome(name, one, results, trusted.get(name)) for name, one in tried.items()),
        _choice(results, group),
        _correlations(results, measure, ranking),
    ]
    return " ".join(filter(None, sentences))


def _series(results: Results, group: Group, entries: list[Entry]) -> str:
    settings = {key: value for key, value in results.options.settings.items() if key not in file_keys()}
    counts = [entry.frames for entry in entries if entry.frames]
    length = f" of {citing.frames(counts)}" if counts else ""
    only = "" if group == Group() else f" These are the study's series of the group {words.group_name(group).lower()}."
    if not (variations := list(dict.fromkeys(entry.variation for entry in entries if entry.variation))):
        return f"We used {len(entries)} ready-made series{length}.{only}"
    given = [f"{key}={value}" for key, value in settings.items() if key.partition(".")[0] in variations]
    by = listed(variations) + (f" ({', '.join(given)})" if given else "")
    what = inputs(results.options, len({entry.reference for entry in entries}))
    return f"We varied {what} by {by}, which gave {len(entries)} series{length}.{only}"


def _tests(entries: list[Entry]) -> str:
    bisected = sum(entry.bisected for entry in entries)
    some = "" if bisected == len(entries) else f" in {bisected} series"
    seeds = any(not style.is_exact(name) for entry in entries for name in entry.agreements)
    return f"We tested {citing.continuity(f'large steps were bisected{some}' if bisected else '', seeds)}."


def _outcome(name: str, one: Finding, results: Results, share: float | None) -> str:
    if not one.merit:
        return ""
    facts = [f"had a merit of {one.merit} on {inputs(results.options, one.marks)}"]
    if share is not None:
        facts.append(f"passed every test on {words.share(share)} of the series that could tell")
    return f"{style.title(name)} {listed([*facts, citing.OUTCOMES[one.trusted]])}."


def _choice(results: Results, group: Group) -> str:
    if not contenders(results, group):
        return ""
    if not (found := choice(results, group)):
        return "None was chosen."
    why = f": a paired test could not tell it from {listed(one.title for one in found.ties)}" if found.ties else ""
    return f"{found.winner.title} was chosen{why}."


def _correlations(results: Results, measure: Measure, ranking: Ranking) -> str:
    def mean(name: str, value: float | None, low: float | None, high: float | None) -> str:
        return (
            f"{words.number(value)}{'' if low is None else f' ({words.interval(low, high)})'} for {style.title(name)}"
        )

    rows = [one for one in ranking.rows if one.mean is not None]
    if not rows:
        return ""
    means = listed(mean(one.explainer, one.mean, one.low, one.high) for one in rows)
    how = (
        " These intervals are at 95%, from a bootstrap over whole inputs."
        if any(one.low is not None for one in rows)
        else ""
    )
    return f"The mean {words.measure_name(results, measure)} was {means}.{how}"
