"""Verdicts, and the evidence behind them, as HTML and as text."""

import textwrap
from collections.abc import Callable
from html import escape

from semcont.core.trace import Trace
from semcont.metrics import faithfulness, verdict
from semcont.metrics.continuity import Continuity
from semcont.metrics.verdict import Verdict
from semcont.modalities.image.aligning import can_align, following
from semcont.report import style, tables

_KINDS = {"continuous": "yes", "partly continuous": "partly", "not continuous": "no", "cannot tell": "unknown"}
_UNTESTED = "not tested"


def badge(found: Verdict) -> str:
    return f'<span class="verdict {_KINDS[found.label]}">{found.label}</span>'


def cautions(scores: Continuity) -> list[str]:
    """What the controls and the other measures say against taking the scores at face value."""
    found = []
    edges = scores.controls.verdicts["control_edges"].tau if scores.controls else None
    if edges is not None and edges >= verdict.STEADY:
        found.append(f"The picture's edges alone score {edges:.2f} here, so a high score is easy to get.")
    if scores.sensitivity.swaps:
        found.append("The ranking of the explainers depends on the distance and the normalisation.")
    return found


def as_text(scores: Continuity) -> str:
    lines = [scores.model.sentence]
    lines += [f"{style.title(name)}: {one.label}. {one.sentence}" for name, one in scores.verdicts.items()]
    return "\n".join(textwrap.fill(line, 100, subsequent_indent="    ") for line in [*lines, *cautions(scores)])


def cards(scores: Continuity) -> str:
    def doubt(one: Verdict) -> str:
        return "<span class=doubt>may mean little</span>" if one.unfaithful and one.label in verdict.FAVOURABLE else ""

    items = "".join(
        f'<li style="border-color:{style.colour(name)}"><b>{escape(style.title(name))}</b> {badge(one)}'
        f"{doubt(one)}<p>{escape(one.sentence)}</p></li>"
        for name, one in scores.verdicts.items()
    )
    return (
        f'<div class="semcont verdicts"><p>{escape(scores.model.sentence)}</p><ul aria-label="Verdicts">{items}</ul>'
        f'<p class="note">{escape(" ".join(cautions(scores)))}</p></div>'
    )


def evidence(trace: Trace, scores: Continuity, maps: dict) -> str:
    """A row per test and a column per explainer and control. `maps` holds the maps of both."""
    ranges = scores.sensitivity.ranges | (scores.controls.sensitivity.ranges if scores.controls else {})

    def jump(name: str, one: Verdict) -> str:
        if one.jump is None or one.jump_frame is None:
            return "none"
        place = f"&theta; = {trace.thetas[one.jump_frame]:.4g}"
        return f'{one.jump:.0%}<small><button class="go" data-frame="{one.jump_frame}">{place}</button></small>'

    def noise(name: str, one: Verdict) -> str:
        if one.over_noise is None:
            return "no noise" if name in trace.repeats or style.is_exact(name) else _UNTESTED
        remark = "in the noise" if one.over_noise < verdict.CLEAR_OF_NOISE else ""
        return f"{one.over_noise:.1f}&times;<small>{remark}</small>"

    def deletion(name: str, one: Verdict) -> str:
        if one.faithfulness is None:
            return _UNTESTED
        beaten = round(one.faithfulness * faithfulness.RIVALS)
        return f"{'fails' if one.unfaithful else 'passes'}<small>beats {beaten} of {faithfulness.RIVALS}</small>"

    def follows(name: str, one: Verdict) -> str:
        found = following(trace, maps[name], scores.used)
        return "undefined" if found is None else f"{found[0]:.2f}<small>{found[1]:.2f} unaligned</small>"

    frame = "the last frame" if trace.deletion_frame else "the reference"
    rows: list[tuple[str, str, Callable[[str, Verdict], str]]] = [
        ("Verdict", "", lambda name, one: badge(one)),
        (
            "Steadiness",
            f"Kendall's tau of the MSD with {style.DRIVERS[scores.model.driver]}; {verdict.STEADY} is steady",
            lambda name, one: "undefined" if one.tau is None else f"{one.tau:.2f}",
        ),
        ("Largest step", "between neighbouring frames, as a share of the map's whole way", jump),
        ("Change over noise", f"the largest MSD over that from reseeding; {verdict.CLEAR_OF_NOISE} clears it", noise),
        (
            "Sensitivity",
            "tau's range over four distances and both normalisations",
            lambda name, one: "{:.2f} to {:.2f}".format(*ranges[name]) if name in ranges else "undefined",
        ),
        ("Deletion check", f"on {frame}: does hiding what the map marks hurt more than hiding elsewhere?", deletion),
    ]
    if can_align(trace):
        rows.append(("Follows the object", "correlation with the reference's map, once moved back", follows))
    body = "".join(
        f'<tr class="opens"><th>{title}<small>{escape(meaning)}</small></th>'
        + "".join(f"<td>{cell(name, part.verdicts[name])}</td>" for name, part in tables.columns(scores, True))
        + "</tr>"
        for title, meaning, cell in rows
    )
    notes = [style.CONTROLS_NOTE]
    if swaps := scores.sensitivity.swaps:
        pairs = "; ".join(" and ".join(map(style.title, pair)) for pair in swaps)
        notes.append(f"These change places under another distance or normalisation: {pairs}.")
    return tables.framed("Evidence", tables.head("<th></th>", scores, True), body, notes)
