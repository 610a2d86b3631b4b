"""Each explainer's merit, as a study and an answer plot it."""

from collections.abc import Mapping

from semcont.report import style
from semcont.report.charts.chart import Axis, Chart, Layer, Stroke
from semcont.verdict.merit import CONFIDENCE, Mean

_SYMBOLS = {True: ("trusted", "circle"), None: ("undecided", style.EXCUSED), False: ("not trusted", "x")}


def merits(rows: Mapping[str, tuple[Mean | None, bool | None]], impostors: float | None, use: str | None) -> Chart:
    """`rows` has each one's merit and whether it is trusted. `impostors` is the merit of maps that ignore the model."""
    layers = []
    for place, (name, (merit, trusted)) in enumerate(rows.items()):
        if merit:
            interval = Stroke([merit.low, merit.high], [place] * 2, "solid", 3, opacity=0.55)
            point = Stroke([merit.value], [place], symbol=_SYMBOLS[trusted][1], size=11)
            layers.append(Layer("", style.colour(name), [interval, point]))
    used = {trusted for merit, trusted in rows.values() if merit}
    for words, symbol in (_SYMBOLS[trusted] for trusted in _SYMBOLS if trusted in used):
        layers.append(Layer(words, "#444", [Stroke([], [], symbol=symbol, size=10)]))
    if impostors is not None:
        line = Stroke([impostors] * 2, [-0.5, len(rows) - 0.5], "dash", 1.5)
        layers.append(Layer("maps that ignore the model", style.NEUTRAL, [line]))
    lowest = min([0, *(merit.low for merit, _ in rows.values() if merit)])
    return Chart(
        Axis.over(f"Merit, with its {CONFIDENCE:.0%} interval", lowest, 1),
        Axis.of_rows([style.title(name) + (" (chosen)" if name == use else "") for name in rows]),
        layers,
        remarks={place: "not measured" for place, (merit, _) in enumerate(rows.values()) if not merit},
    )
