"""The parts of an answer that its report and the dashboard share."""

from markupsafe import Markup

from semcont.questions.choose import words
from semcont.questions.choose.record import Answer, Panel, TrialResult
from semcont.report.answer import prose
from semcont.report.answer.ranking import frame, heatmap
from semcont.report.templating import render


def reasons(answer: Answer) -> Markup:
    return render("answer/reasons.html", lines=prose.reasons(answer))


def _drawn(name: str, one: Panel, of_input: str, of_map: str) -> dict[str, str]:
    return {"caption": one.caption, "frame": frame(one, of_input), "map": heatmap(name, one, of_map)}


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
