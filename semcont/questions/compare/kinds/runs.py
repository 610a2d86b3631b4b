"""A run: a prediction and a map for each frame of one series."""

from dataclasses import replace
from pathlib import PureWindowsPath

from semcont.core.digests import digest
from semcont.core.task import Target
from semcont.core.trace import Trace
from semcont.engine.scoring import score
from semcont.questions.choose.record import Panel
from semcont.questions.compare.classes import Outputs
from semcont.questions.compare.record import Overall, Reading
from semcont.questions.compare.result import Item, Result, is_signed, own_settings
from semcont.verdict.merit import Mean


def read(trace: Trace, other: Trace, shown: str | None) -> Result:
    scores, by_content = score(trace), trace.frames.shape[1:] == other.frames.shape[1:]
    overall = {
        name: Overall(
            trusted=one.trusted,
            merit=Mean(one.merit, *one.merit_interval) if one.merit is not None and one.merit_interval else None,
        )
        for name, one in scores.verdicts.items()
    }
    return Result(
        options=trace.request,
        network=trace.fingerprints.get("model"),
        outputs=Outputs(trace.labels, trace.log_odds.shape[1]),
        items=[_item(trace, number, by_content, shown) for number in range(len(trace.frames))],
        winner=scores.answer.use,
        shown=shown,
        settings={name: own_settings(name, trace.request.settings) for name in trace.maps},
        overall=overall,
    )


def _item(trace: Trace, number: int, by_content: bool, explainer: str | None) -> Item:
    frame, scores, theta = trace.frames[number], trace.log_odds[number], trace.thetas[number]
    predicted = int(trace.task.predicted(scores[None], trace.target)[0])
    reading = Reading(
        name=f"frame {number}, \u03b8 = {theta:.4g}",
        label=trace.label(predicted),
        score=float(trace.terms.shown(scores)[predicted]),
    )
    item = Item(digest(frame) if by_content else f"{_series(trace)}\n{theta:.6g}", "", reading, predicted)
    if explainer not in trace.maps:
        return item
    values, target = trace.maps[explainer][number], Target(trace.explained(scores))
    reading.explained, reading.explainer = trace.label(target), explainer
    reading.is_signed = is_signed(explainer, values.min(), values.max())
    return replace(item, target=target, panel=lambda: Panel.of(trace.drawing(frame, values), ""))


def _series(trace: Trace) -> str:
    """Its input and its variation, wherever its files lie now."""
    request = trace.request
    given = request.input if request.series is None else request.series
    sources = map(str, given if isinstance(given, list | tuple) else [given])
    names = [PureWindowsPath(one).name if trace.modality.inputs_are_files else one for one in sources]
    return f"{names}\n{request.variation}"
