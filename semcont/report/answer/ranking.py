"""The picture that an answer leads with: the candidates in order, and then two inputs side by side."""

from typing import Any

from markupsafe import Markup

from semcont.core.drawing import unpacked
from semcont.core.errors import count
from semcont.core.locating import Locating
from semcont.questions.choose import words
from semcont.questions.choose.record import Answer, Finding, Marked, Panel
from semcont.report import drawings
from semcont.report.pictures import ColourScale
from semcont.report.tabular import DASH, Cell, Table, headings
from semcont.report.templating import render
from semcont.tasks.known import task_of

_RIGHT = 0.5  # the specificity from which each class lies plainly on its own side


def frame(panel: Panel, alt: str) -> Markup:
    return drawings.html(unpacked(vars(panel)), alt)


def heatmap(name: str, panel: Panel, alt: str) -> Markup:
    seen = unpacked(vars(panel))
    assert seen.values is not None
    return drawings.html(seen, alt, ColourScale.of(name, seen.values))


def ranked(answer: Answer) -> dict[str, Finding]:
    return {name: one for name, one in answer.explainers.items() if one.merit is not None or one.tried}


def _steadiness(one: Finding) -> str:
    steady, told = one.tests.get("continuous", (0, 0))
    return f"steady on {steady} of {told}" if told else "no series gave a verdict" if one.tried else "no series"


def status(answer: Answer, name: str) -> tuple[str, str]:
    one = answer.explainers[name]
    if one.trusted is None:
        return "unknown", "not confirmed" if one.is_settled else "not pursued" if answer.firm else "open"
    return ("yes", "use this" if name == answer.use else "trusted") if one.trusted else ("no", "not trusted")


def picture(answer: Answer) -> Markup:
    found, exhibits = ranked(answer), answer.exhibits
    lowest = min([0, *(one.merit_interval[0] for one in found.values() if one.merit_interval)])
    start = 0 if lowest >= 0 else -0.5 if lowest >= -0.5 else -1
    shown = [
        next((panel for each in exhibits.marked.values() if (panel := _at(each, place).map)), None)
        for place in range(len(exhibits.inputs))
    ]
    is_wide = any(panel and panel.is_wide for panel in shown)
    columns = list(enumerate(zip(exhibits.inputs, shown, strict=True)))[: 1 if is_wide else None]

    def row(name: str, one: Finding) -> dict[str, Any]:
        panels = [(given, _at(exhibits.marked.get(name, []), place).map) for place, (given, _) in columns]
        return {
            "name": name,
            "finding": one,
            "settings": words.with_settings(one.settings).strip(),
            "inputs": count(min(one.marked, len(answer.pictures)), answer.noun),
            "status": status(answer, name),
            "steadiness": _steadiness(one),
            "cost": DASH if one.seconds_per_input is None else words.seconds(one.seconds_per_input),
            "maps": [panel and heatmap(name, panel, f"{one.title} on {given}") for given, panel in panels],
        }

    return render(
        "answer/ranking.html",
        answer=answer,
        rows=[row(*one) for one in found.items()],
        inputs=[panel and (frame(panel, given), panel.caption) for _, (given, panel) in columns],
        is_wide=is_wide,
        marks=[tick / 2 for tick in range(int(2 * start), 3)],
        at=lambda value: f"{100 * (value - start) / (1 - start):.1f}%",
    )


def _at(marked: list[Marked], place: int) -> Marked:
    return marked[place] if place < len(marked) else Marked()


def side_by_side(answer: Answer) -> Markup | None:
    """Of the first input that made a valid pair."""
    exhibits = answer.exhibits
    for place in range(len(exhibits.inputs)):
        found = {name: _at(each, place) for name, each in exhibits.marked.items() if name in answer.explainers}
        cards = [_card(answer, name, one) for name, one in found.items() if len(one.pair) == 2 and one.mark]
        if cards:
            first, second = next(one.pair for one in found.values() if len(one.pair) == 2)
            both = frame(first, f"{first.caption} beside {second.caption}")
            classes, have_places = (
                (first.caption, second.caption),
                isinstance(task_of(answer.request.settings), Locating),
            )
            return render("answer/pair.html", both=both, classes=classes, have_places=have_places, cards=cards)
    return None


def _card(answer: Answer, name: str, one: Marked) -> dict[str, Any]:
    title, figure = answer.explainers[name].title, (one.mark and one.mark.specificity) or 0
    outcome = (
        ("yes", "right") if figure >= _RIGHT else ("no", "swapped") if figure <= -_RIGHT else ("unknown", "unclear")
    )
    maps = [(heatmap(name, panel, f"{title} for {panel.caption}"), panel.caption) for panel in one.pair]
    return {"name": name, "title": title, "maps": maps, "figure": f"{figure:z.2f}", "outcome": outcome}


def as_text(answer: Answer) -> str:
    """For a terminal. Empty before the first marks."""

    def row(name: str, one: Finding) -> list[Cell]:
        merit = (
            (f"{one.merit:z.2f}", "{:z.2f} to {:z.2f}".format(*one.merit_interval)) if one.merit_interval else ("", "")
        )
        cost = "" if one.seconds_per_input is None else words.seconds(one.seconds_per_input)
        steady, told = one.tests["continuous"]
        texts = (
            one.title,
            *merit,
            str(one.marked),
            f"{steady} of {told}" if told else "",
            cost,
            status(answer, name)[1],
        )
        return list(map(Cell, texts))

    if answer.impostors is None:
        return ""
    columns = [*headings("Merit", "90% interval", "Marks", "Steady on", "One map"), Cell("Verdict", "words")]
    rows = [row(*one) for one in ranked(answer).items()]
    return Table(
        "Ranking", ["Explainer"], columns, rows, [f"A map that ignores the model gets {answer.impostors:.2f}."]
    ).text()
