"""The parts of an answer that its report and the dashboard share."""

from collections.abc import Iterator

from markupsafe import Markup

from semcont.answer import words
from semcont.answer.panels import arrays
from semcont.answer.record import TESTS, Answer, Finding, Panel, Trial
from semcont.metrics.terms import Terms
from semcont.report.pictures import Scale, data_url, overlay, picture
from semcont.report.tabular import DASH, Cell, Table, headings
from semcont.report.templating import part, render

_NOTE = (
    "A series is one picture, changed in small steps. An explainer is trusted on a series if it passes all four tests, "
    "and overall if it is on two thirds of them. A series where a test cannot decide counts neither way. The "
    "interval is for its share on pictures like these. Held back are the series after those that picked it."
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
    return Table("Explainers", ["Explainer"], columns, rows, [_NOTE], kind="study")


def reasons(answer: Answer) -> Markup:
    return render("answer/reasons.html", answer=answer)


def _drawn(name: str, panels: list[Panel]) -> Iterator[dict[str, str]]:
    for one in panels:
        frame, values = arrays(one)
        heatmap = overlay(frame, values, Scale.of(name, values), 0.7)
        yield {"caption": one.caption, "frame": data_url(picture(frame)), "map": data_url(heatmap)}


def maps(answer: Answer) -> Markup:
    """The winner's, or the leader's."""
    name = answer.use or answer.leader or ""
    shown = [(trial.case.picture, one) for trial in answer.exhibits.maps for one in _drawn(name, trial.panels)]
    return render("answer/maps.html", title=answer.explainers[name].title, shown=shown, terms=answer.terms)


def maps_title(answer: Answer) -> str:
    return f"What {answer.explainers[answer.use or answer.leader or ''].title} shows, where it was trusted"


def witness(answer: Answer, name: str, trial: Trial) -> Markup:
    values = {"title": answer.explainers[name].title, "settings": words.with_settings(trial.settings)}
    return render("answer/witness.html", name=name, trial=trial, panels=list(_drawn(name, trial.panels)), **values)
