"""The witness of a jump: two nearly equal inputs, with their two different maps."""

from collections.abc import Iterator

from markupsafe import Markup

from semcont.core.trace import Trace
from semcont.engine.bisecting import drawing_at, points_of
from semcont.report import drawings, style
from semcont.report.pictures import ColourScale
from semcont.report.templating import render
from semcont.verdict.continuity import Continuity
from semcont.verdict.findings import Findings
from semcont.verdict.jumps import Step

_MOST = 3  # for each explainer


def _sides(trace: Trace, name: str, jump: Step) -> Iterator[dict[str, object]]:
    points = points_of(trace, trace.maps[name], findings := trace.findings.get(name, Findings()))
    if jump["bisected"]:
        pair = [point for point in points if point.theta in jump["thetas"]]
    else:  # the thetas of ready-made frames may repeat
        pair = [point for point in points if point.number in (jump["frame"] - 1, jump["frame"])]
    whole = ColourScale.of(name, trace.maps[name])
    for number, point in enumerate(pair, 1):
        seen, alt = drawing_at(trace, findings, point), f"{style.title(name)}, witness"
        heatmap = drawings.html(seen, f"{alt} map {number}", whole.refit(point.map))
        yield {"theta": point.theta, "input": drawings.html(seen, f"{alt} input {number}"), "map": heatmap}


def marked(trace: Trace, scores: Continuity) -> Iterator[tuple[str, Step, int]]:
    """Each explainer's largest jumps, with the first frame after each."""
    for name, verdict in scores.verdicts.items():
        for jump in verdict.jumps[:_MOST]:
            yield name, jump, min(jump["frame"], len(trace.thetas) - 1)


def witnesses(trace: Trace, scores: Continuity) -> Markup:
    """Empty if no map jumps."""
    found = [
        {"name": name, "jump": jump, "frame": frame, "sides": list(_sides(trace, name, jump))}
        for name, jump, frame in marked(trace, scores)
    ]
    return render("witnesses.html", witnesses=found) if found else Markup()
