"""The heatmap strips: the input row, then a row per explainer."""

from html import escape

import numpy as np

from semcont.core.trace import Trace
from semcont.metrics.distances import is_flat
from semcont.modalities.image.aligning import moved_back
from semcont.report import style
from semcont.report.pictures import Scale, data_url, overlay, picture


def spread(count: int, most: int) -> list[int]:
    """Up to `most` evenly spaced frame numbers, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int).tolist()


def strips(
    trace: Trace,
    *,
    most: int = 11,
    opacity: float = 0.7,
    shared: bool = False,
    aligned: bool = False,
    move_back: bool = False,
) -> str:
    """`aligned` says that the trace is. `move_back` aligns just the frames that are shown, to save a whole copy."""
    shown = spread(len(trace.frames), most)
    predicted = trace.log_odds.argmax(axis=1)
    confidence = trace.probabilities[:, trace.target]
    scales = {name: Scale.of(name, maps) for name, maps in trace.maps.items()}
    heads, inputs = [], []
    cells: dict[str, list[str]] = {name: [] for name in trace.maps}
    for index in shown:
        frame, maps = trace.frames[index], {name: stack[index] for name, stack in trace.maps.items()}
        if move_back:
            frame, maps = moved_back(trace, index)
        kind = "flipped" if predicted[index] != predicted[0] else ""
        seen = escape(f"The model sees {trace.label(predicted[index])}")
        heads.append(
            f'<th scope="col" class="{kind}" title="{seen}">{trace.thetas[index]:.4g}'
            f"<small>{escape(style.percent(confidence[index]))}</small></th>"
        )
        inputs.append(f'<td><img alt="Frame {index}" src="{data_url(picture(frame))}"></td>')
        for name, values in maps.items():
            scale = scales[name] if shared else scales[name].refit(values)
            cells[name].append(_cell(f"{style.title(name)}, frame {index}", frame, values, scale, opacity))
    rows = [
        f'<tr><th class="side">&theta;<small>confidence</small></th>{"".join(heads)}</tr>',
        f'<tr><th class="side" scope="row">Input</th>{"".join(inputs)}</tr>',
    ]
    for name, scale in scales.items():
        rows.append(
            f'<tr><th class="side" scope="row"><i style="background:{style.colour(name)}"></i>'
            f"{escape(style.title(name))}{_legend(scale, shared)}</th>{''.join(cells[name])}</tr>"
        )
    notes = ["Colours span the whole series." if shared else "Each map has its own colour scale."]
    if aligned or move_back:
        notes.append("Each frame is moved back to where the reference is.")
    if len(shown) < len(trace.frames):
        notes.append(f"{len(shown)} of {len(trace.frames)} frames are shown.")
    if (predicted[shown] != predicted[0]).any():
        notes.append("Underlined: the model sees another class than in the reference.")
    size = f"min-width:{7 + 2.8 * len(shown)}rem;max-width:{7 + 4.2 * len(shown)}rem"
    return (
        f'<div class="semcont"><div class="scroll"><table class="strips" style="{size}">{"".join(rows)}</table></div>'
        f'<p class="note">{" ".join(notes)}</p></div>'
    )


def _cell(label: str, frame: np.ndarray, values: np.ndarray, scale: Scale, opacity: float) -> str:
    source = data_url(overlay(frame, values, scale, opacity))
    span = " to ".join(Scale(values.min(), values.max(), False).ends())
    flag = '<span class="flat">flat</span>' if is_flat(values) else ""
    return f'<td><img alt="{escape(label)}" title="Values from {span}" src="{source}">{flag}</td>'


def _legend(scale: Scale, shared: bool) -> str:
    stops = ",".join(f"rgb({r:.0f} {g:.0f} {b:.0f})" for r, g, b in 255 * scale.colours(np.linspace(0, 1, 11)))
    ends = "".join(f"<span>{text}</span>" for text in scale.legend(shared))
    return (
        f'<span class="bar" style="background:linear-gradient(90deg,{stops})"></span><span class="ends">{ends}</span>'
    )
