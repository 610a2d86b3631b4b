"""The parts of an answer that its report and the dashboard share."""

from markupsafe import Markup

from semcont.core.drawing import unpacked
from semcont.questions.choose import words
from semcont.questions.choose.record import TESTS, Answer, Finding, Panel, TrialResult
from semcont.report import drawings
from semcont.report.pictures import ColourScale
from semcont.report.tabular import DASH, Cell, Table, headings
from semcont.report.templating import part, render
from semcont.verdict.terms import Terms

_NOTE = (
    "A series is one {0}, changed in small steps. An explainer is trusted on a series if it passes all four tests, "
    "and overall if it is on two thirds of them. A series where a test cannot decide counts neither way. The "
    "interval is for its share on {0}s like these. Held back are the series after those that picked it."
)


def _tests(terms: Terms) -> dict[str, tuple[str, str]]:
    return {
        "continuous": ("Continuous", "Similar inputs get similar maps."),
        "faithful": ("Faithful", f"Hiding what the map marks lowers the {terms.score}."),
        "about_class": (f"About the {terms.subject}", f"{terms.rival.capitalize()} gets another map."),
        "repeatable": ("Repeatable", "Another seed gives much the same map."),
    }


def _of(passed: int, tried: int) -> str:
    return f"{passed} of {tried}" if tried else DASH


def _row(name: str, one: Finding) -> list[Cell]:
    low, high = one.interval
    settings = words.with_settings(one.settings).strip()
    return [
        Cell(one.title, "wraps", rich=part("explainer", name, one.title), small=[settings]),
        Cell(rich=part("trust_badge", one.trusted)),
        Cell(_of(one.passed, one.tried - one.unknown), small=[f"{low:.0%} to {high:.0%}"] if one.tried else []),
        *(Cell(_of(*one.tests[test])) for test in TESTS),
        Cell(_of(*one.confirmed) if one.trusted else DASH),
        Cell(DASH if one.seconds_per_input is None else words.seconds(one.seconds_per_input)),
    ]


def table(answer: Answer) -> Table:
    named = _tests(answer.terms)
    tests = [Cell(named[test][0], "plain", rich=part("term", *named[test])) for test in TESTS]
    columns = [*headings("Verdict", "Trusted on"), *tests, *headings("Held back", "One map")]
    rows = [_row(name, one) for name, one in answer.explainers.items()]
    return Table("Explainers", ["Explainer"], columns, rows, [_NOTE.format(answer.noun)], kind="study")


def reasons(answer: Answer) -> Markup:
    return render("answer/reasons.html", answer=answer)


def _drawn(name: str, one: Panel, of_input: str, of_map: str) -> dict[str, str]:
    seen = unpacked(vars(one))
    assert seen.values is not None
    heatmap = drawings.html(seen, of_map, ColourScale.of(name, seen.values))
    return {"caption": one.caption, "frame": drawings.html(seen, of_input), "map": heatmap}


def maps(answer: Answer) -> Markup:
    """The winner's, or the leader's."""
    name = answer.use or answer.leader or ""
    title, shown = answer.explainers[name].title, []
    for trial in answer.exhibits.maps:
        given = trial.case.picture
        shown += [(given, _drawn(name, one, given, f"{title} on {given}")) for one in trial.panels]
    return render("answer/maps.html", shown=shown, terms=answer.terms, noun=answer.noun)


def maps_title(answer: Answer) -> str:
    return f"What {answer.explainers[answer.use or answer.leader or ''].title} shows, where it was trusted"


def witness(answer: Answer, name: str, trial: TrialResult) -> Markup:
    title = answer.explainers[name].title
    panels = [
        _drawn(name, one, f"{title}, witness input {number}", f"{title}, witness map {number}")
        for number, one in enumerate(trial.panels, 1)
    ]
    return render(
        "answer/witness.html",
        name=name,
        trial=trial,
        panels=panels,
        title=title,
        settings=words.with_settings(trial.settings),
    )
