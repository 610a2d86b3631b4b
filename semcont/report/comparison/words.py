"""What is said of a comparison. Each sentence is read from its record."""

from semcont.core.folders import some
from semcont.questions.compare.comparing import several
from semcont.questions.compare.record import Change, Comparison, Reading, Side
from semcont.report.gallery.words import named
from semcont.verdict.merit import CONFIDENCE

CHANGES = {
    "prediction": "The prediction changed",
    "map": "Only the map changed",
    "nothing": "Nothing changed",
    "not the prediction": "The same prediction",
    "unknown": "Not compared",
}


def _name(side: Side) -> str:
    return named(side.model, side.settings)


def headline(comparison: Comparison) -> str:
    before, after = _name(comparison.before), _name(comparison.after)
    return (
        "What changed from the first model to the second"
        if before == after
        else f"What changed from {before} to {after}"
    )


def prediction(comparison: Comparison, one: Reading) -> str:
    score = "" if one.score is None else f": {comparison.terms.text(one.score)}"
    return "" if one.label is None else f"{one.label}{score}"


def in_a_line(comparison: Comparison, change: Change) -> str:
    if change.prediction_changed:
        return f"{change.name}: {prediction(comparison, change.before)} -> {prediction(comparison, change.after)}"
    return f"{change.name}: only the map, likeness {change.likeness:z.2f}"


def notes(comparison: Comparison) -> list[str]:
    lone = {"first": comparison.only_before, "second": comparison.only_after}
    return [*(f"Only in the {which}: {some(names)}." for which, names in lone.items() if names), *comparison.notes]


def _model(side: Side) -> str:
    revision = side.settings.get("model.revision")
    version = f"commit {revision}" if revision else side.network and f"semcont's digest: {side.network}"
    return f"{_name(side)} ({version})" if version else _name(side)


def _maps(side: Side, explainer: str) -> str:
    given = [f"{key.partition('.')[2]} {value}" for key, value in side.explainer_settings.items() if value is not None]
    return f"{side.explainers.get(explainer, explainer)} ({', '.join([*given, f'seed {side.seed}'])})"


def methods(comparison: Comparison) -> str:
    before, after = comparison.before, comparison.after
    ours, theirs = (side.shown and _maps(side, side.shown) for side in (before, after))
    has_intervals = any(one.holding or one.merit for one in comparison.explainers.values())
    sentences = [
        f"We compared the model {_model(before)} with {_model(after)} on "
        f"{several(len(comparison.changes), comparison.noun)}, in semcont {comparison.versions.get('semcont', '')}.",
        f"The maps are by {ours if ours == theirs else f'{ours} before, and by {theirs} after'}." if ours else "",
        *comparison.rules,
        f"Differences are paired by input, with {CONFIDENCE:.0%} t intervals; for a share, one input that was lost and "
        "one that was gained are added."
        if has_intervals
        else "",
        comparison.summary,
        comparison.sentence,
    ]
    return " ".join(filter(None, sentences))
